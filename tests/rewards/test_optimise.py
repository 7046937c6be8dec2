import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from regulars.errors import InputError
from regulars.rewards import Scenario, listed, multipliers
from regulars.rewards.optimise import best_plan, solve
from regulars.rewards.problem import problem_of
from tests.rewards.enumeration import allowed, enumerated, outcomes, random_scenario

seeds = st.integers(0, 2**32)


def problem(scenario):
    return problem_of(msgspec.convert(scenario, Scenario))


def ladder(size=3, **keys):
    tiers = [
        {"name": f"T{k}", "customers": 900 - 80 * k, "base": 4.2 + 0.3 * k, "influence": 0.4}
        | {"sensitivity": 0.05 + 0.004 * k}
        for k in range(size)
    ]
    plain = {"demand": "logistic", "list_price": 100, "unit_cost": 45, "tier": tiers}
    return plain | {"rewards": [0, 0.05, 0.1, 0.15, 0.2]} | keys


def with_tier(scenario, k, **keys):
    scenario["tier"][k] |= keys
    return scenario


def assert_equals_enumeration(scenario):
    plan, best = solve(problem(scenario)), enumerated(scenario)
    assert (plan is None) == (best is None)
    if plan:
        assert allowed(scenario, plan.prices[:, None])
        assert plan.objective == pytest.approx(best, rel=1e-9, abs=1e-9)
        assert outcomes(scenario, plan.prices)[0] == pytest.approx(best, rel=1e-9, abs=1e-9)
        assert plan.proved


@settings(max_examples=300)
@given(seeds)
def test_listed_rewards_match_enumeration_under_any_rules(seed):
    assert_equals_enumeration(random_scenario(seed))


@settings(max_examples=150)
@given(seeds)
def test_bounds_and_batches_meant_for_large_problems_lose_no_plan(seed):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(multipliers, "_FEW_PATHS", 0)
        patch.setattr(listed, "_ROOM", 200)
        patch.setattr(listed, "_BEAM", 1)
        assert_equals_enumeration(random_scenario(seed))


@pytest.mark.parametrize("structure", ["nested", "vip"])
@pytest.mark.parametrize("budget", [3_000, 11_000])
def test_budget_on_a_fine_grid_matches_enumeration(structure, budget):
    rewards = [k / 100 for k in range(25)]
    scenario = ladder(4, structure=structure, rewards=rewards, budget=budget, ordered=False)
    assert enumerated(scenario) < enumerated(scenario | {"budget": 1e9})
    assert_equals_enumeration(scenario)


@pytest.mark.parametrize(
    ("prices", "most_tiers", "steps"), [("mixed", 4, 301), ("continuous", 3, 41)]
)
@settings(max_examples=50)
@given(seed=seeds)
def test_continuous_prices_obey_the_rules_and_beat_a_fine_grid(prices, most_tiers, steps, seed):
    scenario = random_scenario(seed, prices, most_tiers)
    plan, best = solve(problem(scenario)), enumerated(scenario, steps)
    if best is not None:
        assert outcomes(scenario, plan.prices)[0] >= best - 1e-8 * abs(best) - 1e-9
    if plan:
        assert allowed(scenario, plan.prices[:, None])


@pytest.mark.parametrize("highest", [200, 1e4, 1e12])
@pytest.mark.parametrize("size", [1, 3])
def test_price_is_cost_plus_inverse_sensitivity_however_wide_the_range(highest, size):
    scenario = ladder(size, demand="exponential", price_range=[0, highest], rewards=None)
    for tier in scenario["tier"]:
        tier["influence"] = 0
    wanted = [45 + 1 / tier["sensitivity"] for tier in scenario["tier"]]
    assert best_plan(problem(scenario)).prices == pytest.approx(wanted, rel=1e-5)


def test_continuous_prices_spend_a_binding_budget_exactly():
    scenario = ladder(rewards=None, price_range=[60, 100], budget=2_000)
    assert outcomes(scenario, best_plan(problem(scenario)).prices)[1] == pytest.approx(2_000)


def test_fixed_reward_need_not_be_listed():
    assert best_plan(problem(with_tier(ladder(), 1, fixed_reward=0.125))).prices[1] == 87.5


def test_step_equal_to_max_step_is_allowed_despite_rounding():
    scenario = ladder(2, rewards=[0.2, 0.3], max_step=0.1)
    with_tier(with_tier(scenario, 0, max_reward=0.2), 1, min_reward=0.3)
    assert best_plan(problem(scenario)).prices == pytest.approx([80, 70])


def test_tier_that_buys_nothing_gets_no_reward():
    scenario = with_tier(ladder(ordered=False), 0, customers=0)
    assert best_plan(problem(scenario)).prices[0] == 100


TOTAL = {"coefficients": [1, 1, 1]}


@pytest.mark.parametrize(
    ("scenario", "opening"),
    [
        (
            with_tier(ladder(budget=10, max_step=0.2), 2, min_reward=0.1),
            'min_reward = 0.1 in tier "T2" and budget = 10 cannot be met together',
        ),
        (
            with_tier(with_tier(ladder(budget=1e9), 0, fixed_reward=0.1), 2, max_reward=0.05),
            'ordered (a higher tier never pays more), fixed_reward = 0.1 in tier "T0" and '
            'max_reward = 0.05 in tier "T2" cannot',
        ),
        (
            ladder(rule=[TOTAL | {"bound": 260}, TOTAL | {"bound": 270, "relation": ">="}]),
            "rule 1 and rule 2 cannot be met together",
        ),
        (
            ladder(rule=[TOTAL | {"bound": 271, "relation": "=", "name": "odd"}]),
            'rule "odd" cannot be met with the allowed rewards',
        ),
        (
            ladder(rewards=None, price_range=[80, 90], budget=1),
            "budget = 1 cannot be met with the allowed prices",
        ),
    ],
)
def test_conflict_names_just_the_rules_at_fault(scenario, opening):
    with pytest.raises(InputError) as error:
        best_plan(problem(scenario))
    assert str(error.value).startswith(opening)


def test_search_that_is_cut_short_claims_no_proof(monkeypatch):
    monkeypatch.setattr(listed, "_EFFORT", 1)
    monkeypatch.setattr(listed, "_BEAM", 2)
    scenario = ladder(6, rewards=np.linspace(0, 0.3, 31).tolist(), budget=9_000)
    plan = best_plan(problem(scenario))
    assert allowed(scenario, plan.prices[:, None])
    assert not plan.proved
