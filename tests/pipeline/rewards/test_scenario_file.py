import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from regulars import InputError, Rule, Scenario, Tier, best_prices, plan_rewards
from tests.rewards.enumeration import random_scenario

FILE = """\
demand = "logistic"
list_price = 80.0
unit_cost = 44.0
rewards = [0.0, 0.05, 0.1]

[[tier]]
name = "Member"
customers = 6000
base = 1.2
sensitivity = 0.035

[[tier]]
name = "Café"
customers = 1200
base = 4.8
sensitivity = 0.08
"""


def planned(scenario):
    return plan_rewards(scenario, report=False).summary["rewards"]


@pytest.fixture
def written(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "plan.toml").write_bytes(text.encode(encoding))
        return tmp_path / "plan.toml"

    return write


@pytest.mark.parametrize(
    ("budget", "rewards", "profit"),
    [(10_000, [0, 0.08, 0.08], 105_997.51), (None, [0, 0.1, 0.1], 106_399.16)],
)
def test_reference_scenario_has_its_enumerated_answer(budget, rewards, profit):
    scenario = Scenario(
        demand="logistic",
        list_price=100,
        unit_cost=55,
        rewards=np.array([0, 1, 2, 3, 5, 8, 10, 15, 20]) / 100,
        max_step=0.1,
        budget=budget,
        tier=[
            Tier(name="Member", customers=8000, base=1.5, sensitivity=0.03, influence=0.5),
            Tier(name="Silver", customers=1500, base=4.5, sensitivity=0.05, influence=0.4),
            Tier(name="Gold", customers=500, base=6, sensitivity=0.06),
        ],
    )
    summary = planned(scenario)
    assert [tier["reward"] for tier in summary["tiers"]] == rewards
    assert [tier["price"] for tier in summary["tiers"]] == [100 - 100 * r for r in rewards]
    assert summary["objective"] == pytest.approx(profit, abs=0.005)
    assert (summary["recommendation"], summary["optimality"]) == ("change", "proved")


def test_comparisons_are_those_worked_by_hand():
    # Sales are 400 units at list price, 500 at the present 10% off and 600 at 20% off.
    tier = {"name": "All", "customers": 100, "base": 14, "sensitivity": 1, "present_reward": 0.1}
    prices = {"list_price": 10, "margin": 0.8, "rewards": [0, 0.1, 0.2, 0.4]}
    summary = planned({"demand": "linear", "tier": [tier]} | prices)
    keys = ("added_sales", "reward_cost", "paid_anyway", "added_cost", "added_profit")
    present, none = (
        [summary[baseline][key]["estimate"] for key in keys]
        for baseline in ("versus_present", "versus_none")
    )
    assert present == pytest.approx([1000, 1200, 1000, 700, 100])
    assert none == pytest.approx([2000, 1200, 800, 1200, 400])
    (row,) = summary["tiers"]
    assert row["break_even"] == pytest.approx({"reward": 0.2, "lift": 1 / 6})
    assert row["curve"]["gain"]["estimate"] == pytest.approx([-300, 0, 100, -300])
    assert row["curve"]["lift"]["estimate"] == pytest.approx([-0.2, 0, 0.2, 0.6])


def test_written_demand_is_a_what_if_with_no_interval(written):
    summary = planned(written(FILE))
    assert summary["what_if"]
    assert summary["answer"].startswith("What-if")
    assert summary["versus_present"]["gain"]["low"] is None


def test_what_if_grid_holds_the_plan_of_the_scenario_so_edited(written):
    text = FILE.replace("[0.0, 0.05, 0.1]", str([k / 100 for k in range(40)]))
    plans = planned(written(text))["what_if_grid"]["plans"]
    own, swayed = (
        next(p for p in plans if (p["sensitivity"], p["influence"]) == (None, influence))
        for influence in (None, 0.6)
    )
    edited = planned(written(text.replace("base = 1.2", "base = 1.2\ninfluence = 0.6")))
    assert swayed["rewards"] == [tier["reward"] for tier in edited["tiers"]] != own["rewards"]
    assert swayed["gain"] == pytest.approx(edited["versus_present"]["gain"]["estimate"])


def test_gain_curve_of_a_leader_includes_its_pull_on_followers(written):
    text = FILE.replace("base = 1.2", "base = 1.2\ninfluence = 0.6\nfixed_reward = 0")
    member, curve = (tier["curve"] for tier in planned(written(text))["tiers"])
    profits = [planned(written(f"{text}fixed_reward = {r}"))["objective"] for r in curve["reward"]]
    assert curve["gain"]["estimate"] == pytest.approx(np.subtract(profits, profits[0]))
    assert [member[key]["estimate"][0] for key in ("gain", "lift")] == pytest.approx(
        [0, 0], abs=1e-9
    )


@given(st.integers(0, 2**32), st.sampled_from(["listed", "mixed"]))
def test_any_scenario_gives_finite_figures_or_names_its_conflict(seed, prices):
    try:
        summary = planned(random_scenario(seed, prices))
    except InputError as error:
        assert "cannot be met" in str(error)
    else:
        assert json.loads(json.dumps(summary, allow_nan=False)) == summary
        assert summary["objective"] == pytest.approx(summary["best_objective"])


def own_demand(curve, **keys):
    tiers = [Tier(name=name, customers=10, curve=curve) for name in ("Member", "Gold")]
    return Scenario(list_price=100, unit_cost=40, price_range=(45, 100), tier=tiers, **keys)


@pytest.mark.parametrize("curve", [lambda p: (p / 100) ** -3, lambda p: math.pow(p / 100, -3)])
def test_any_function_serves_as_demand(curve):
    # With a constant elasticity e, the best price is cost × e / (e − 1).
    prices = [tier["price"] for tier in planned(own_demand(curve))["tiers"]]
    assert prices == pytest.approx([60, 60], rel=1e-5)


def test_rule_holds_on_a_function_demand():
    rule = Rule(coefficients=(1, -1), relation=">=", bound=10)
    low, high = best_prices(own_demand(lambda p: (p / 100) ** -3, rule=[rule])).prices
    assert low - high == pytest.approx(10)


def test_function_that_gives_negative_demand_is_refused():
    with pytest.raises(InputError, match=r'tier "Member": curve gives -.* 0 or more'):
        planned(own_demand(lambda price: 80 - price))


def test_file_saved_on_windows_gives_the_same_plan(written):
    assert planned(written(FILE.replace("\n", "\r\n"), "utf-8-sig")) == planned(written(FILE))


REWARDS = "rewards = [0.0, 0.05, 0.1]"
LAST = "sensitivity = 0.08"
RULE = "\n[[rule]]\nbound = 1\ncoefficients = "
TIER = '\n[[tier]]\nname = "x"\ncustomers = 1'


@pytest.mark.parametrize(
    ("old", "new", "key", "remedy"),
    [
        ("unit_cost", "unit_cots", "unit_cots", "Did you mean unit_cost?"),
        ("base = 1.2", "bsae = 1.2", "bsae", "Did you mean base?"),
        ("base = 1.2", "", 'tier "Member": base', "Add a line"),
        ('demand = "logistic"', "", "demand", "Add demand"),
        ("logistic", "cubic", "demand", '"linear"'),
        ("80.0", '"80"', "list_price", "must be a number"),
        ("80.0", "nan", "list_price", "must be a number"),
        ("6000", "-1", "customers", "must be a number"),
        ("0.05,", "5,", "rewards", "Write 5% as 0.05"),
        ("0.035", "-0.035", "sensitivity", "drop the minus sign"),
        ("unit_cost = 44.0", "", "margin", "Add unit_cost"),
        ("44.0", "44.0\nmargin = 0.45", "unit_cost and margin", "Remove one"),
        ("44.0", "95.0", "unit_cost", "Correct"),
        ("Café", "Member", "Member", "Give each its own"),
        (REWARDS, "", "rewards", "Add rewards"),
        (REWARDS, "price_range = [90, 60]", "price_range", "lower price first"),
        (REWARDS, "price_range = [0, 0.2]", "price_range", "in money"),
        (LAST, f"{LAST}\nbudget = 500", "budget", "above the first [[tier]]"),
        (LAST, f"{LAST}\n[rule]\nbound = 1", "[rule]", "double brackets"),
        (LAST, f"{LAST}{RULE}[1]", "coefficients", "one for each tier"),
        (LAST, f"{LAST}{RULE}[0, 1e-320]", "coefficients", "Change one"),
        (LAST, LAST + f"{RULE}[1, 1]" * 21, "21 [[rule]]", "at most 20"),
        (LAST, LAST + TIER * 19, "21 tiers", "1 to 20"),
        (REWARDS, f"rewards = {[0] * 502}", "rewards has 502", "1 to 501"),
        (REWARDS, f"structure = 'vip'\nrewards = {[0] * 202}", "rewards has 202", "1 to 201"),
    ],
    ids=lambda text: text[:20],
)
def test_fault_is_reported_with_its_file_key_and_remedy(written, old, new, key, remedy):
    with pytest.raises(InputError) as error:
        planned(written(FILE.replace(old, new)))
    assert [part for part in ("plan.toml", key, remedy) if part not in str(error.value)] == []
