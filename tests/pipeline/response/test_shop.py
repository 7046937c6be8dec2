import json
from dataclasses import replace
from datetime import timedelta
from functools import cache

import numpy as np
import polars as pl
import pytest

import regulars
from regulars import history
from regulars.options.reading import ReadingOptions
from regulars.options.response import ResponseOptions, ResponseShopOptions
from regulars.pipeline.handover import Tiering
from regulars.pipeline.reading import load_shop
from regulars.pipeline.response import response_shop
from regulars.simulation.shop import ShopDesign, simulate_shop

QUIET = ShopDesign(size=6_000, coupon="none")
DAY = QUIET.end - QUIET.coupon_days_ago


@cache
def simulated(design=QUIET):
    """The shop as read, its tables, and the truth about its customers."""
    made = simulate_shop(design)
    sides = {name: made.tables.get(name) for name in ("activity", "offers")}
    shop = load_shop(made.tables["orders"], ReadingOptions(**sides)).shop
    return shop, made.tables, made.customers.sort("customer")


def respond(shop, tier=None, **options):
    tier = np.zeros(len(shop.ids), int) if tier is None else tier
    tiering = Tiering(("Member", "Silver", "Gold"), lambda _: tier)
    options = ResponseOptions(**{"randomised": True} | options)
    stage, demand = response_shop(shop, tiering, ResponseShopOptions(), options, seed=0)
    return json.loads(json.dumps(stage.summary, allow_nan=False)), demand


def holds(interval, truth):
    return interval["low"] <= truth <= interval["high"]


@cache
def eve():
    """The quiet shop's customers on the day before its offers, with what it could not know."""
    shop, _, truth = simulated()
    sales = pl.DataFrame({"day": shop.purchases.day, "amount": shop.purchases.amount})
    sales = sales.with_columns(customer=shop.purchases.customer).filter(pl.col("day") < DAY)
    habits = sales.group_by("customer").agg(
        basket=pl.last("amount"), last_june=pl.col("day").is_between(DAY - 365, DAY - 336).sum()
    )
    return (
        history.features(shop, DAY - 1, 365)
        .with_columns(truth.select(keen="expected_purchases", true_tier="tier"))
        .with_columns(customer=np.arange(len(shop.ids)))
        .join(habits.cast({"customer": pl.Int64}), on="customer", maintain_order="left")
    )


def idle_offers(chance, seed=0, day=DAY):
    """The quiet shop with a file of offers that did nothing."""
    offer = 0.1 * (np.random.default_rng(seed).random(len(eve())) < chance)
    offers = eve().select("customer").with_columns(day=day, offer=offer)
    return replace(simulated()[0], offers=offers)


def test_with_no_offers_or_discounts_the_response_is_unknown():
    section, demand = respond(simulated()[0])
    assert (section["verdict"], demand) == ("unknown", None)
    assert "no discounts" in section["reason"]


@pytest.mark.parametrize("brought_forward", [0.0, 0.7])
def test_the_planted_response_and_its_lasting_share_are_recovered(brought_forward):
    shop, *_ = simulated(ShopDesign(size=30_000, seed=1, brought_forward=brought_forward))
    section, demand = respond(shop)
    assert section["verdict"] == demand.verdict == "measured"
    # Three standard errors. Two orders on one day are one purchase, which also costs about 0.07.
    assert section["purchases"]["sensitivity"]["estimate"] == pytest.approx(4, abs=0.55)
    assert holds(section["purchases"]["lasting"], 1 - brought_forward)
    assert demand.lasting_is_measured
    assert demand.lasting == pytest.approx(1 - brought_forward, abs=0.15)
    assert demand.sensitivity_draws.shape == (len(demand.lasting_draws), 3)
    assert demand.sensitivity == pytest.approx([4, 4, 4], abs=0.55)


@pytest.mark.parametrize("coupon", ["random", "aimed"])
def test_a_shop_too_large_to_hold_at_once_gets_the_same_answer(coupon, monkeypatch):
    shop, *_ = simulated(ShopDesign(size=10_000, coupon=coupon))
    whole, _ = respond(shop)
    monkeypatch.setattr("regulars.pipeline.response.eve.BLOCK", 2_500)
    in_blocks, _ = respond(shop)
    assert in_blocks["verdict"] == whole["verdict"]
    assert in_blocks["sensitivity"] == pytest.approx(whole["sensitivity"], abs=0.25)


def test_the_lasting_share_waits_for_three_windows():
    section, demand = respond(simulated(ShopDesign(size=4_000, coupon_days_ago=89))[0])
    assert section["verdict"] == "measured"
    assert section["purchases"]["lasting"] is None
    assert not demand.lasting_is_measured


def test_tiers_that_respond_differently_are_told_apart():
    shop, _, truth = simulated(ShopDesign(size=20_000, sensitivity=(7.0, 4.0, 0.0)))
    _, demand = respond(shop, truth["tier"].to_numpy())
    member, silver, gold = demand.sensitivity
    assert member > silver + 1 > gold + 2


def test_offers_not_declared_random_are_model_dependent():
    section, demand = respond(idle_offers(0.5), randomised=False)
    assert section["verdict"] == demand.verdict == "model-dependent"
    assert "--randomised" in section["next"]


def test_random_offers_are_nearly_always_measured_and_their_intervals_hold_the_truth():
    sections = [respond(idle_offers(0.7, seed))[0] for seed in range(150)]
    assert np.mean([each["verdict"] == "measured" for each in sections]) >= 0.98
    assert 0.92 <= np.mean([holds(each["sensitivity"], 0) for each in sections]) <= 0.98


@pytest.mark.parametrize("chances", [(0.65, 0.35), (1.0, 0.0)])
@pytest.mark.parametrize(
    "aimed",
    [
        pl.col("keen") > pl.col("keen").median(),
        pl.col("days_since_purchase") < 60,
        pl.col("days_since_purchase") > 270,
        pl.col("days_since_purchase").is_between(90, 270),
        pl.col("spend") > 100,
        pl.col("basket") > 60,
        pl.col("reviews") + pl.col("messages") > 1,
        pl.col("true_tier") > 0,
        pl.col("last_june") > 0,
    ],
    ids=str,
)
def test_aimed_offers_declared_random_are_not_measured(aimed, chances):
    section, _ = respond(idle_offers(np.where(eve().select(aimed).to_series(), *chances)))
    assert section["verdict"] != "measured"


def test_a_reward_fixed_by_tier_is_no_evidence():
    tier = simulated()[2]["tier"].to_numpy()
    section, demand = respond(idle_offers(tier[eve()["customer"]] > 0), tier)
    assert (section["verdict"], demand) == ("unknown", None)
    assert "follow their tier" in section["reason"]


def seasonal_offers(in_december, in_june, seed=0):
    """Idle offers, with these chances, to half the customers at the peak and half in summer."""
    early = eve().filter(pl.col("days_since_first_purchase") > 200).select("customer")
    season, luck = np.random.default_rng(seed).random((2, len(early)))
    offers = early.with_columns(
        day=np.where(season < 0.5, DAY - 190, DAY),
        offer=0.1 * (luck < np.where(season < 0.5, in_december, in_june)),
    )
    return replace(simulated()[0], offers=offers)


def test_more_offers_in_the_busy_season_do_not_pass_for_a_response():
    fits = [respond(seasonal_offers(0.85, 0.15, seed))[0] for seed in range(20)]
    assert abs(np.mean([each["sensitivity"]["estimate"] for each in fits])) < 0.8
    assert abs(np.mean([each["purchases"]["sensitivity"]["estimate"] for each in fits])) < 0.6


def test_offers_in_one_season_and_controls_in_another_are_no_comparison():
    section, _ = respond(seasonal_offers(1, 0))
    assert section["verdict"] == "unknown"
    assert "offer of 0" in section["next"]


def test_offers_handed_out_with_a_purchase_did_not_cause_it():
    is_offered = np.arange(len(eve())) % 2 == 0
    last_purchase = DAY - 1 - eve()["days_since_purchase"].to_numpy()
    section, _ = respond(idle_offers(is_offered, day=last_purchase + ~is_offered))
    assert section["verdict"] == "unknown"
    assert "on the day of a purchase" in section["reason"]


def test_offers_to_a_handful_of_buyers_are_not_measured():
    shop = idle_offers(0.5)
    section, _ = respond(replace(shop, offers=shop.offers.head(60)))
    assert section["verdict"] == "unknown"
    assert "it takes 30" in section["reason"]


def test_a_tier_is_asked_for_as_of_the_eve_of_its_offer_or_earlier():
    days = DAY + np.arange(len(eve())) % 2 * 40
    shop, asked = idle_offers(0.5, day=days), []

    def on(day):
        asked.append(day)
        return np.zeros(len(shop.ids), int)

    response_shop(shop, Tiering(("a", "b"), on), ResponseShopOptions(), ResponseOptions(), 0)
    assert asked == [DAY - 1, DAY + 39]


def with_discount(rate):
    orders = simulated()[1]["orders"]
    off = (pl.col("amount") * rate).round(2)
    orders = orders.with_columns(discount=off, amount=pl.col("amount") - off)
    return load_shop(orders, ReadingOptions()).shop


@pytest.mark.parametrize(
    ("rate", "reason"),
    [
        (0.1 * (pl.col("amount") > 60), "the size of the basket"),
        (0.05 * (pl.col("customer_id").rank("dense") % 3), "a standing reward"),
        (0.2 * (pl.col("date").dt.day() > 20), "the date"),
        (0.1, "the same discount"),
    ],
)
def test_discounts_that_follow_a_rule_are_no_evidence(rate, reason):
    section, demand = respond(with_discount(rate))
    assert (section["verdict"], demand) == ("unknown", None)
    assert reason in section["reason"]


@pytest.mark.parametrize("shares", [None, dict.fromkeys((0, 0.05, 0.1, 0.2), 0.25)])
def test_discounts_on_orders_give_the_levels_but_never_a_measurement(shares):
    shop = replace(simulated(ShopDesign(size=20_000, coupon_days_ago=30))[0], offers=None)
    section, _ = respond(shop, offer_shares=shares)
    assert [level["offer"] for level in section["levels"]] == [0, 0.05, 0.1, 0.2]
    assert section["verdict"] == "model-dependent"
    assert holds(section["sensitivity"], 4.4)


def test_run_gives_no_reward_for_idle_offers_aimed_at_keen_customers():
    made = simulate_shop(ShopDesign(size=3_000, coupon="aimed", sensitivity=0.0))
    result = regulars.run(**made.tables, margin=0.4, randomised=True, report=False)
    assert result.summary["response"]["verdict"] != "measured"
    assert result.summary["rewards"]["recommendation"] == "keep"
    assert result.customers["reward"].max() == 0
    assert result.summary["experiment"]["too_small"]


def test_a_planned_test_is_read_back_as_random_and_leads_to_a_reward_that_pays(tmp_path):
    design = ShopDesign(size=8_000, coupon="none", sensitivity=6.0)
    orders, until = simulate_shop(design).tables["orders"], design.last_day - timedelta(120)
    regulars.plan_experiment(orders, until=until, margin=0.4).save(tmp_path)
    offers = tmp_path / "offers.csv"
    after = simulate_shop(design, pl.read_csv(offers, try_parse_dates=True))

    result = regulars.run(after.tables["orders"], offers=offers, margin=0.4, report=False)
    assert result.summary["response"]["verdict"] == "measured"
    assert holds(result.summary["response"]["purchases"]["sensitivity"], 6)
    assert result.summary["rewards"]["recommendation"] == "change"
    nothing = result.customers.with_columns(reward=0.0)
    assert after.profit(result.customers) > 1.3 * after.profit(nothing)
