"""The rewards stage, handed a response whose consequences can be worked out by hand."""

import itertools
import json
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from regulars import InputError, NotEnoughData, plan_rewards
from regulars.options.rewards import RewardOptions
from regulars.pipeline.handover import Demand
from regulars.pipeline.rewards import reward_shop, score_rewards

SIZE, MARGIN, NAMES = 3000, 0.4, ("Member", "Silver", 'Gold "\\ <b>')
_rng = np.random.default_rng(0)
TIER = _rng.choice(3, SIZE, p=[0.7, 0.2, 0.1])
LOG_ODDS = _rng.normal(-2 + TIER, 1)
SPEND = _rng.gamma(2, 50, SIZE) * np.logaddexp(0, LOG_ODDS)
IDS = pl.Series([f"C{number}" for number in range(SIZE)])
NONE = np.zeros(SIZE)


def response(sensitivity, error=0.1, lasting=1.0, **keys):
    """Counted in purchases unless `log_odds` is given. The interval is ± `error`."""
    sensitivity = np.broadcast_to(sensitivity, 3).astype(float)
    demand = Demand(
        verdict="measured",
        log_odds=None,
        sensitivity=sensitivity,
        lasting=lasting,
        sensitivity_draws=sensitivity + np.linspace(-error, error, 401)[:, None] / 0.95,
        lasting_draws=np.full(401, lasting),
        lasting_is_measured=True,
        offer_range=(0.0, 0.2),
        window=30,
    )
    return replace(demand, **keys)


def stage(demand, present=NONE, tier=TIER, **options):
    buying = 1 / (1 + np.exp(-LOG_ODDS))
    inputs = NAMES, tier, SPEND, present, buying, demand, MARGIN, RewardOptions(**options), 0
    return reward_shop(*inputs, ids=IDS, horizon=365, currency="EUR")


def rewards(summary, key="reward"):
    return [tier[key] for tier in summary["tiers"]]


def replanned(result, folder, old="", new=""):
    path = folder / "scenario.toml"
    path.write_text(result.files["scenario.toml"].replace(old, new, 1), encoding="utf-8")
    return plan_rewards(path, report=False).summary["rewards"]


def test_plan_is_the_best_for_each_customers_own_demand_and_present_reward():
    sensitivity, present = np.array([3, 6, 12]), np.where(LOG_ODDS > -1, 0.05, 0)

    def lift(reward):
        chance = 1 / (1 + np.exp(-LOG_ODDS - sensitivity[TIER] * reward))
        return 0.2 + 0.8 * np.log(1 - chance) / np.log(1 - 1 / (1 + np.exp(-LOG_ODDS)))

    sales = [np.bincount(TIER, SPEND * lift(r / 100) / lift(present)) for r in range(21)]
    profits = {
        plan: sum(sales[r][k] * (MARGIN - r / 100) for k, r in enumerate(plan))
        for plan in itertools.combinations_with_replacement(range(21), 3)
    }
    best = max(profits, key=profits.get)
    summary = stage(response(sensitivity, lasting=0.8, log_odds=LOG_ODDS), present).summary
    assert rewards(summary) == [r / 100 for r in best]
    assert summary["objective"] == pytest.approx(profits[best], rel=2e-4)
    assert summary["present_objective"] == pytest.approx(SPEND @ (MARGIN - present))
    none = summary["objective"] - summary["versus_none"]["added_profit"]["estimate"]
    assert none == pytest.approx(profits[0, 0, 0], rel=2e-4)


def test_counted_response_gives_margin_less_inverse_sensitivity_with_its_interval():
    summary = stage(response(4, error=0.5)).summary
    assert (summary["recommendation"], rewards(summary)) == ("change", [0.15] * 3)
    wanted = SPEND.sum() * (np.exp(np.array([4, 3.5, 4.5]) * 0.15) * 0.25 - MARGIN)
    assert list(summary["versus_present"]["added_profit"].values()) == pytest.approx(wanted, 1e-3)
    assert "everyone 15% off" in summary["answer"]
    assert " EUR " in summary["answer"]


def test_bent_response_is_given_a_smaller_reward():
    grid = np.arange(21) / 100
    profit = np.exp(4 * (grid + 0.6 * grid * (0.2 - grid) / 0.2)) * (MARGIN - grid)
    summary = stage(response(4, bend=0.6, bend_draws=0.6)).summary
    assert rewards(summary) == [grid[profit.argmax()]] * 3 < [0.15] * 3
    assert summary["objective"] == pytest.approx(SPEND.sum() * profit.max())


def test_plan_stays_within_the_offers_that_were_tested():
    summary = stage(response(10, offer_range=(0, 0.125))).summary
    assert rewards(summary) == [0.12] * 3
    assert any("largest offer" in note for note in summary["notes"])


@pytest.mark.parametrize(
    ("demand", "reason"),
    [
        (None, "no response known"),
        (response(6, verdict="model-dependent"), "no response known"),
        (response(2), "already best"),
        (response(-3), "already best"),
        (response(6, lasting=0.0), "already best"),
        (response(2, error=3), "inconclusive"),
        (response(4, error=2), "uncertain"),
        (response(6, lasting_is_measured=False), "too early"),
        (response(6, offer_range=(0.05, 0.2)), "untested"),
    ],
)
def test_without_a_likely_gain_rewards_are_kept_and_break_even_is_given(demand, reason):
    result = stage(demand)
    summary = result.summary
    assert (summary["recommendation"], summary["reason"]) == ("keep", reason)
    assert rewards(summary) == [0, 0, 0]
    assert result.columns.to_dict(as_series=False) == {"reward": [0] * SIZE}
    for point in rewards(summary, "break_even"):
        assert (1 + point["lift"]) * (MARGIN - point["reward"]) == pytest.approx(MARGIN)
    assert "To break even" in summary["answer"]
    assert json.dumps(summary, allow_nan=False)


def test_larger_test_said_to_settle_a_doubt_does_so():
    # The plan, 9% off, breaks even at a sensitivity of 2.82.
    times = stage(response(3.2, error=1)).summary["larger_test"]
    assert times == pytest.approx((2.8 / 1.96 * 1 / (3.2 - 2.82)) ** 2, rel=0.1)
    assert stage(response(3.2, error=times**-0.5)).summary["recommendation"] == "change"


def test_smaller_reward_is_advised_where_only_it_gains_across_the_interval():
    summary = stage(response(4.5, error=1.6)).summary
    assert summary["recommendation"] == "change"
    # The best, 18%, loses at the low end, 2.9, where 5% is best and nothing over 10% gains.
    assert 0.05 < rewards(summary)[0] <= 0.1
    assert summary["versus_present"]["gain"]["low"] > 0


def test_reward_that_does_not_pay_is_cut_even_before_it_is_known_what_lasts():
    summary = stage(response(1, lasting_is_measured=False), NONE + 0.1).summary
    assert (summary["recommendation"], rewards(summary)) == ("change", [0, 0, 0])


def test_present_reward_off_the_grid_is_kept_if_it_is_best():
    result = stage(response(4), NONE + 0.15, reward_step=0.04)
    assert (result.summary["reason"], rewards(result.summary)) == ("no gain", [0.15] * 3)
    assert (result.columns["reward"] == 0.15).all()


def test_model_dependent_response_is_used_only_on_request_and_then_with_a_warning():
    summary = stage(response(4, verdict="model-dependent"), accept_model_dependent=True).summary
    assert summary["recommendation"] == "change"
    assert "confidently wrong" in summary["trust"]


def test_options_bind_the_plan():
    steep = response([1, 4, 8])
    assert rewards(stage(steep).summary) == [0, 0.15, 0.2]
    assert rewards(stage(steep, max_reward=0.1).summary) == [0, 0.1, 0.1]
    assert max(np.diff(rewards(stage(steep, max_step=0.05).summary))) == pytest.approx(0.05)
    assert rewards(stage(response([8, 4, 1]), ordered_rewards=False).summary) == [0.2, 0.15, 0]
    assert 4500 < stage(steep, budget=5000).summary["versus_none"]["reward_cost"]["estimate"] < 5000


def test_present_rewards_that_break_the_budget_are_not_simply_left_alone():
    summary = stage(response(8), np.full(SIZE, 0.2), budget=0).summary
    assert (summary["reason"], rewards(summary, "best_reward")) == ("no gain", [0, 0, 0])
    assert summary["present_cost"] == pytest.approx(0.2 * SPEND.sum())
    assert summary["next"].startswith("Raise the budget")


def test_cap_below_every_offer_skips_the_stage():
    with pytest.raises(NotEnoughData, match="--max-reward"):
        stage(response(4, offer_range=(0.1, 0.2)), max_reward=0.05)


def test_tier_with_no_customers_leaves_the_others_their_plan(tmp_path):
    result = stage(response(4), tier=np.where(TIER == 1, 0, TIER))
    assert rewards(result.summary) == rewards(replanned(result, tmp_path)) == [0.15] * 3


@pytest.mark.parametrize(
    ("demand", "options"),
    [(None, {"assume_sensitivity": 6}), (response(4), {"assume_influence": 0.5})],
)
def test_assumption_is_labelled_and_never_reaches_the_reward_column(demand, options, tmp_path):
    result = stage(demand, **options)
    summary = result.summary
    assert (summary["recommendation"], summary["what_if"]) == ("keep", True)
    assert summary["answer"].startswith("What-if")
    assert "WHAT-IF" in result.files["scenario.toml"]
    assert result.columns["reward"].max() == 0 < result.columns["what_if_reward"].max()
    again = replanned(result, tmp_path)
    assert again["what_if"]
    assert rewards(again, "best_reward") == rewards(summary, "best_reward")


def test_influence_of_the_present_rewards_is_already_in_the_present_sales(tmp_path):
    present = np.take([0, 0.05, 0.1], TIER)
    result = stage(response([3, 4, 8]), present, assume_influence=0.6)
    rules = "".join(
        f"[[rule]]\ncoefficients = {row}\nrelation = '='\nbound = {price}\n"
        for row, price in zip(np.eye(3).tolist(), (1, 0.95, 0.9), strict=True)
    )
    summary = replanned(result, tmp_path, "[measured]\n", rules + "[measured]\n")
    assert summary["best_objective"] == pytest.approx(SPEND @ (MARGIN - present))


def test_change_comes_with_a_control_group_and_scores_the_same_again():
    result = stage(response([1, 4, 8]))
    columns = result.columns
    assert columns["reward"].to_list() == np.take([0, 0.15, 0.2], TIER).tolist()
    assert columns["reward_to_give"].equals(columns["reward"].set(columns["control"], 0))
    assert columns["control"].sum() == result.summary["control"]["customers"]
    assert columns["control"].mean() == pytest.approx(0.1, abs=0.02)
    assert score_rewards(result.model, TIER[5:9], NONE[5:9], ids=IDS[5:9]).columns.equals(
        columns[5:9]
    )


@pytest.mark.parametrize(
    "demand",
    [
        None,
        response([1, 4, 8], lasting=0.9, bend=0.3, bend_draws=np.linspace(0, 0.6, 401)),
        response(5, log_odds=LOG_ODDS),
        response(6, lasting_is_measured=False),
    ],
)
def test_written_scenario_gives_the_same_section(demand, tmp_path):
    result = stage(demand, np.where(LOG_ODDS > 0, 0.03, 0), budget=40_000, max_step=0.1)
    of_the_list = {"control": None, "next": None}
    assert replanned(result, tmp_path) | of_the_list == result.summary | of_the_list


@pytest.mark.parametrize(
    ("old", "new", "assumed", "plan"),
    [
        ("margin = 0.4", "margin = 0.35", [], [0.1, 0.1, 0.1]),
        ("sensitivity = 4.0", "sensitivity = 1.0", ["sensitivity"], [0, 0.15, 0.15]),
        ("lasting = 1.0", "lasting = 0.1", ["lasting"], [0, 0, 0]),
        ("rewards = [", "rewards = [0.3, ", ["range"], [0.15, 0.15, 0.15]),
    ],
)
def test_edited_scenario_is_a_what_if_only_beyond_the_evidence(old, new, assumed, plan, tmp_path):
    summary = replanned(stage(response(4)), tmp_path, old, new)
    assert (summary["assumptions"], rewards(summary)) == (assumed, plan)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("lasting = [1.0, ", "lasting = [", "measured is damaged"),
        ("sensitivity = 4.0\n", "", "sensitivity is missing"),
        ("[measured.draws]", "[measured.draws]\nbudget = 5", "budget is for the whole scenario"),
    ],
)
def test_broken_edit_is_explained(old, new, message, tmp_path):
    with pytest.raises(InputError, match=message):
        replanned(stage(response(4)), tmp_path, old, new)
