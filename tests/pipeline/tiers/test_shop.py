import json
from datetime import timedelta
from functools import cache

import numpy as np
import polars as pl
import pytest

from regulars.errors import InputError, NotEnoughData
from regulars.options.reading import InterestOptions, ReadingOptions
from regulars.options.tiers import TierOptions, TierShopOptions
from regulars.pipeline.reading import load_shop
from regulars.pipeline.tiers import (
    present_rewards,
    read_present,
    score_shop,
    shop_standing,
    tier_shop,
    tiering,
)
from regulars.simulation.shop import ShopDesign, simulate_shop

PRESENT = {
    "tier": [
        {"name": "Basic"},
        {"name": "Plus", "reward": 0.03, "requires": {"purchases": 3}},
        {"name": "VIP", "reward": 0.05, "requires": {"purchases": 6, "spend": 500}},
    ]
}


@cache
def simulated(size, seed=0):
    return simulate_shop(ShopDesign(size=size, seed=seed))


def shop_of(orders, **others):
    return load_shop(orders, ReadingOptions(**others)).shop


def fit(shop, tiers=3, **asked):
    options = TierOptions(tiers=tiers, bootstrap=0)
    asked = TierShopOptions(**asked)
    stage = tier_shop(shop, asked, options, InterestOptions(), seed=0, present=read_present(asked))
    json.dumps(stage.summary, allow_nan=False)
    return stage


@pytest.fixture(scope="module")
def orders():
    return simulated(2000).tables["orders"]


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_the_planted_ladder_is_recovered_and_everyone_is_in_their_true_tier(seed):
    truth = simulated(20_000, seed)
    shop = shop_of(**truth.tables)
    stage = fit(shop)
    found = [{key: rung[key] for key in ("name", "requires")} for rung in stage.summary["ladder"]]
    assert found == truth.truth["ladder"]
    assert tiering(stage.model, shop).on(shop.today).tolist() == truth.customers["tier"].to_list()


def test_without_activity_the_ladder_asks_for_purchases_or_spend(orders):
    summary = fit(shop_of(orders)).summary
    assert set(summary["measures"]) <= {"purchases", "spend"}
    assert np.diff([rung["buying_rate"] for rung in summary["ladder"]]).min() > 0.1


def test_without_amounts_the_ladder_asks_for_purchases(orders):
    assert fit(shop_of(orders.select("customer_id", "date"))).summary["measures"] == ["purchases"]


def test_buying_rates_are_of_the_days_after_the_cutoff(orders):
    summary = fit(shop_of(orders), tiers=1).summary
    cutoff = orders["date"].max() - timedelta(days=120)
    before, after = (
        set(orders.filter(w)["customer_id"])
        for w in (pl.col("date") <= cutoff, pl.col("date") > cutoff)
    )
    assert (summary["window_days"], summary["fitted_customers"]) == (365, len(before))
    assert summary["ladder"][0]["buying_rate"] == len(before & after) / len(before)


def test_features_do_not_see_the_future(orders):
    """Later orders are dealt to random customers, so nothing in the past can foretell them."""
    is_later = pl.col("date") > orders["date"].max() - timedelta(days=120)
    everyone = orders["customer_id"].unique().sort()
    later = orders.filter(is_later)
    later = later.with_columns(everyone.sample(len(later), with_replacement=True, seed=0))
    summary = fit(shop_of(pl.concat([orders.filter(~is_later), later]))).summary
    assert summary["evidence"]["auc"] == pytest.approx(0.5, abs=0.07)


def test_fitting_on_interested_customers_still_gives_everyone_a_tier():
    shop = shop_of(**simulated(2000).tables)
    stage = fit(shop, interested_only=True)
    assert 60 <= stage.summary["fitted_customers"] < 600
    assert stage.columns["tier"].count() == len(shop.ids)


def test_the_next_category_can_be_the_outcome(orders):
    items = simulated(2000).tables["items"]
    summary = fit(shop_of(orders, items=items), tiers=2, next_category=True).summary
    assert summary["categories"] == sorted(set(items["category"]))
    counts = np.array(summary["evidence"]["choices"]["actual_by_likeliest"])[1:, 1:]
    assert np.trace(counts) > 0.4 * counts.sum()


def test_a_customers_standing_does_not_depend_on_the_others(orders):
    shop, present = shop_of(orders), read_present(TierShopOptions(current_ladder=PRESENT))
    stage = fit(shop, current_ladder=PRESENT)
    assert score_shop(stage.model, shop, present).columns.equals(stage.columns)
    newest = shop.ids.tail(300).implode()
    part = shop_of(orders.filter(pl.col("customer_id").is_in(newest)))
    assert shop_standing(stage.model, part, present).equals(stage.columns.tail(300))


def test_the_present_ladder_is_applied_as_written_and_set_beside_the_proposal(orders):
    shop, present = shop_of(orders), read_present(TierShopOptions(current_ladder=PRESENT))
    recent = pl.col("date") > orders["date"].max() - timedelta(days=365)
    year = orders.group_by("customer_id").agg(
        days=pl.col("date").filter(recent).n_unique(), spend=pl.col("amount").filter(recent).sum()
    )
    _, days, spend = (column.to_numpy() for column in year.sort("customer_id"))
    expected = np.select([(days >= 6) & (spend >= 500), days >= 3], [0.05, 0.03])
    assert present_rewards(present, shop).tolist() == expected.tolist()

    stage = fit(shop, current_ladder=PRESENT)
    moved = stage.columns.filter(present_tier="Plus", tier="Gold").height
    assert stage.summary["present"]["moves"][1][2] == moved
    assert "present_ladder" in [model["model"] for model in stage.summary["evidence"]["models"]]


def test_customers_too_alike_for_three_tiers_get_fewer(orders):
    summary = fit(
        shop_of(
            orders.unique("customer_id", keep="first")
            .select("customer_id", "date")
            .vstack(orders.select("customer_id", pl.col("date").max()).head(30))
        )
    ).summary
    assert len(summary["ladder"]) == 2
    assert "so there are fewer" in " ".join(summary["notes"])


def test_a_shop_of_fifty_is_told_that_it_is_too_small():
    with pytest.raises(NotEnoughData, match="at least 60 customers"):
        fit(shop_of(simulated(50).tables["orders"]))


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"by": ("reviews",)}, "needs --activity"),
        ({"by": ("purchase",)}, "Did you mean purchases"),
        ({"by": ("days_since_purchase",)}, "does not grow with a customer's own activity"),
        ({"next_category": True}, "needs a category column"),
    ],
)
def test_what_the_files_cannot_give_is_named(orders, asked, message):
    with pytest.raises(InputError, match=message):
        fit(shop_of(orders), **asked)
