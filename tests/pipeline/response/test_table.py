import json

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from scipy.special import expit

from regulars import InputError, fit_response

THIRDS = {0: 1 / 3, 0.1: 1 / 3, 0.2: 1 / 3}
ONLY_BUYERS = pl.when(pl.col("bought") == 1).then("offer").alias("offer")


def trial(size=9_000, response=lambda offer, tier: 4 * offer, aim=0.0):
    """Three offers in equal shares. With an `aim`, the larger go to those who bought more."""
    rng = np.random.default_rng(0)
    keen = rng.normal(size=size)
    offer = np.argsort(np.argsort(aim * keen + rng.normal(size=size))) * 3 // size / 10
    tier = rng.choice(["Member", "Gold"], size)
    bought = rng.random(size) < expit(-1.5 + keen + response(offer, tier))
    columns = {"bought": 1 * bought, "offer": offer, "past_orders": keen.round(1), "tier": tier}
    return pl.DataFrame(columns)


def respond(table, **options):
    options = {"outcome": "bought", "offer": "offer", "report": False} | options
    section = fit_response(table, **options).summary["response"]
    return json.loads(json.dumps(section, allow_nan=False))


def holds(interval, truth):
    return interval["low"] < truth < interval["high"]


def test_a_complete_random_trial_is_measured_with_the_plain_logits_coefficients():
    table = trial()
    design = sm.add_constant(table.select("past_orders", "offer").to_numpy())
    oracle = sm.Logit(table["bought"].to_numpy(), design).fit(disp=0).params
    section = respond(table, features="past_orders", randomised=True)
    found = [*section["intercepts"].values(), *section["coefficients"].values()]
    assert section["verdict"] == "measured"
    assert [*found, section["sensitivity"]["estimate"]] == pytest.approx(oracle, abs=1e-4)


def test_the_effect_is_told_as_a_shop_would_say_it():
    bought = [1] * 1000 + [0] * 4000 + [1] * 1125 + [0] * 3875
    table = pl.DataFrame({"bought": bought, "offer": [0.0] * 5000 + [0.1] * 5000})
    answer = respond(table, randomised=True)["answer"]
    assert answer == "10% off lifts buying from 20% to between 21% and 24%."


def test_the_told_rise_in_buying_covers_95_in_100_truths_where_the_response_is_steep():
    rng, offer = np.random.default_rng(0), np.resize([0, 0.1, 0.2], 1_500)
    chance, covered = expit(-3 + 15 * offer), []
    for _ in range(200):
        table = pl.DataFrame({"bought": rng.random(len(offer)) < chance, "offer": offer})
        none, middle, _ = respond(table, randomised=True)["effects"]
        covered.append(holds(middle, none["estimate"] + chance[1] - chance[0]))
    assert 0.92 <= np.mean(covered) <= 0.98


@pytest.mark.parametrize("recorded", ["offer", ONLY_BUYERS])
def test_a_response_that_is_not_steady_is_told_arm_by_arm(recorded):
    table = trial(20_000, lambda offer, _: 1.0 * (offer > 0.15)).with_columns(recorded)
    section = respond(table, offer_shares=THIRDS)
    assert section["answer"].startswith("Buying does not follow the size of the offer steadily")
    none, small, large = (level["rate"]["estimate"] for level in section["levels"])
    assert small == pytest.approx(none, abs=0.03)
    assert large > none + 0.15


@pytest.mark.parametrize("method", ["mle", "npm", "em"])
def test_known_shares_measure_what_only_buyers_recorded(method):
    table = trial().with_columns(ONLY_BUYERS)
    section = respond(table, features="past_orders", offer_shares=THIRDS, method=method)
    assert section["verdict"] == "measured"
    assert holds(section["sensitivity"], 4)


def test_a_random_sample_of_non_buyers_offers_measures_it_too():
    is_recorded = (pl.col("bought") == 1) | (pl.int_range(pl.len()) % 10 == 0)
    table = trial().with_columns(offer=pl.when(is_recorded).then("offer"))
    section = respond(table, features="past_orders", randomised=True)
    assert section["verdict"] == "measured"
    assert holds(section["sensitivity"], 4)


NOTHING = {"response": lambda offer, _: 0 * offer}
FEW_RECORDED = pl.when((pl.col("bought") == 1) | (pl.int_range(pl.len()) < 20)).then("offer")
BLANK_FOR_NONE = pl.when(pl.col("offer") > 0).then("offer")
BUYERS_DISCOUNTS = pl.when(pl.col("bought") == 1, pl.col("offer") > 0).then("offer")
QUARTERS = dict.fromkeys([0, 0.1, 0.2, 0.3], 0.25)
RANDOM = {"randomised": True}


@pytest.mark.parametrize(
    ("design", "offer", "options", "reason"),
    [
        ({}, "offer", {}, "not declared random"),
        ({}, ONLY_BUYERS, RANDOM | {"features": "past_orders"}, "Only buyers' offers"),
        ({}, ONLY_BUYERS, {"offer_shares": THIRDS, "method": "naive"}, "biased by design"),
        ({}, ONLY_BUYERS, {"offer_shares": {0: 0.9, 0.1: 0.05, 0.2: 0.05}}, "impossible"),
        ({}, ONLY_BUYERS, {"offer_shares": {0: 0.5, 0.1: 0.5}}, "more customers got 20% off"),
        ({}, "offer", {"offer_shares": {0: 0.5, 0.1: 0.25, 0.2: 0.25}}, "impossible"),
        ({}, BUYERS_DISCOUNTS, {"offer_shares": THIRDS}, "some got no offer, but no row"),
        ({}, ONLY_BUYERS, {"offer_shares": QUARTERS}, "some got 30% off, but no row"),
        ({}, FEW_RECORDED, RANDOM, "at least 30"),
        ({}, BLANK_FOR_NONE, RANDOM, "rows with no offer are missing"),
        ({}, ONLY_BUYERS.fill_null(0), RANDOM, "everyone bought or nobody did"),
        ({}, pl.lit(0.1), RANDOM, "do not vary"),
        ({}, 0.1 * (pl.col("tier") == "Gold"), RANDOM | {"tier_column": "tier"}, 'follow "tier"'),
        (NOTHING | {"aim": 0.2}, "offer", RANDOM, 'differed in "past_orders"'),
        (NOTHING | {"aim": -0.2}, "offer", RANDOM, 'differed in "past_orders"'),
        (NOTHING | {"aim": 0.5}, ONLY_BUYERS, {"offer_shares": THIRDS}, "look aimed"),
        (
            NOTHING | {"aim": 0.5},
            "offer",
            RANDOM | {"offer_depends_on": "past_orders"},
            "vary with",
        ),
    ],
)
def test_measured_is_withheld_with_the_reason(design, offer, options, reason):
    section = respond(trial(**design).with_columns(offer=offer), **options)
    assert section["verdict"] != "measured"
    assert reason in section["reason"]


def test_zeros_written_for_non_buyers_offers_are_named_before_the_unlike_arms_that_follow():
    table = trial().with_columns(ONLY_BUYERS.fill_null(0))
    section = respond(table, features="past_orders", randomised=True)
    assert section["next"].startswith("Check the offers of those who did not buy")


@pytest.mark.parametrize(("aim", "is_named"), [(0.0, False), (0.5, True)])
def test_a_column_of_unknown_date_on_which_the_arms_differ_is_named(aim, is_named):
    table = trial(aim=aim).rename({"past_orders": "orders"})
    table = table.with_columns(spend="bought", arm=pl.format("arm {}", "offer"))
    notes = [note.split(".")[0] for note in respond(table, randomised=True)["notes"]]
    assert notes == ['The groups differ in "orders"'] * is_named


def test_each_tier_has_its_own_sensitivity_and_a_tiny_one_leans_on_the_rest():
    table = trial(40_000, lambda offer, tier: np.where(tier == "Gold", 1, 7) * offer)
    table = table.with_columns(
        tier=pl.when(pl.int_range(pl.len()) < 6).then(pl.lit("Tiny")).otherwise("tier")
    )
    section = respond(table, features="past_orders", tier_column="tier", randomised=True)
    gold, member, tiny = section["tiers"]
    assert holds(gold["sensitivity"], 1)
    assert holds(member["sensitivity"], 7)
    assert holds(tiny["sensitivity"], section["sensitivity"]["estimate"])
    rates = table.filter(tier="Member").group_by("offer").agg(pl.mean("bought")).sort("offer")
    effects = [point["estimate"] for point in member["effects"]]
    assert effects == pytest.approx(rates["bought"].to_list(), abs=0.015)


@pytest.mark.parametrize("method", ["mle", "npm", "em", "naive"])
def test_row_order_does_not_change_a_digit(method):
    table = trial(3_000).with_columns(ONLY_BUYERS)
    options = {"features": "past_orders", "offer_depends_on": "tier", "method": method}
    assert respond(table.reverse(), **options) == respond(table, **options)


def test_row_order_does_not_change_the_checks_of_a_complete_trial():
    table, options = trial(3_000), {"features": "past_orders", "tier_column": "tier"} | RANDOM
    assert respond(table.reverse(), **options) == respond(table, **options)


def test_row_order_does_not_matter_beside_a_huge_value():
    stray = pl.when(pl.col("past_orders") > 3).then(1e15).otherwise("past_orders")
    table, options = trial(3_000).with_columns(x=stray), {"features": "x"}
    assert respond(table.reverse(), **options) == respond(table, **options)


def test_a_spreadsheets_spelling_gives_the_same_answer(tmp_path):
    table = trial(2_000).with_columns(ONLY_BUYERS)
    table.select(
        bought=pl.when(pl.col("bought") == 1).then(pl.lit("Yes")).otherwise(pl.lit("No")),
        offer=pl.format("{}%", (100 * pl.col("offer")).round().cast(int)),
    ).write_csv(tmp_path / "typed.csv", separator=";")
    typed, clean = (respond(each, offer_shares=THIRDS) for each in (tmp_path / "typed.csv", table))
    assert typed["sensitivity"] == clean["sensitivity"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"outcome": "tier"}, "must say who bought"),
        ({"offer": "tier"}, "Write offers as numbers"),
        ({"offer": "bought"}, "is the outcome"),
        ({"features": "bought"}, "is the outcome or the offer"),
        ({"features": "past_order"}, "Did you mean .?past_orders"),
        ({"offer_shares": "0=0.5,0.1=0.2"}, "add up to 1, not 0.7"),
    ],
)
def test_a_wrong_option_is_refused_with_its_remedy(options, message):
    with pytest.raises(InputError, match=message):
        respond(trial(100), **options)
