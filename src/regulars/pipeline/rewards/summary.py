"""The rewards section of summary.json."""

from typing import Any

import numpy as np

from regulars.arrays import Floats
from regulars.pipeline.handover import Section
from regulars.pipeline.rewards import wording
from regulars.rewards.accounts import LEVEL, Accounts, Comparison, Trade, break_even_lift, interval
from regulars.rewards.advice import Advice
from regulars.rewards.evidence import assumptions
from regulars.rewards.programme import present_rewards
from regulars.rewards.scenario import Scenario
from regulars.rewards.what_if import what_ifs

_CURVE_POINTS = 26
_TRIAL_RISE = 0.05
"""The rise in reward whose break-even is quoted for a tier that the plan does not move."""


def reward_summary(accounts: Accounts, advice: Advice) -> Section:
    """`price`, `reward` and `objective` follow the recommendation. The `best_` keys and the
    comparisons describe the best plan, whether or not it is advised."""
    scenario, present = accounts.scenario, accounts.present
    best = None if advice.plan is None else accounts.trade(advice.plan.prices)
    advised = best if best and advice.change else present
    assumed, measured = assumptions(scenario), scenario.measured
    cost = scenario.cost_of_goods

    def objective(trade: Trade) -> float:
        return float(trade.earned(accounts.programme.unit_cost)[:, 0].sum())

    figures = {
        "recommendation": "change" if advice.change else "keep",
        "reason": advice.reason,
        "what_if": bool(assumed),
        "assumptions": assumed,
        "evidence": "assumed" if assumed else measured.verdict if measured else "none",
        "maximises": scenario.objective,
        "objective": objective(advised),
        "best_objective": best and objective(best),
        "present_objective": objective(present),
        "optimality": advice.plan and ("proved" if advice.plan.proved else "best found"),
        "structure": scenario.structure,
        "list_price": scenario.list_price,
        "margin": None if cost is None else _reward(scenario, cost),
        "horizon": scenario.horizon,
        "currency": scenario.currency,
        "budget": scenario.budget,
        "offer_range": measured and list(measured.offer_range),
        "lasting": scenario.lasting,
        "bend": measured and measured.bend,
        "level": LEVEL,
        "larger_test": advice.larger_test,
        "present_cost": float(0 - present.earned(scenario.list_price).sum()),
        "tiers": [_tier(accounts, k, advised, best) for k in range(len(scenario.tier))],
        "versus_present": best and _comparison(accounts.compare(best, present)),
        "versus_none": best and _comparison(accounts.compare(best, accounts.no_programme())),
        "what_if_grid": _what_if_grid(accounts, advice),
        "control": None,
    }
    return figures | wording.advice(figures, scenario, advice)


def _tier(accounts: Accounts, k: int, advised: Trade, best: Trade | None) -> Section:
    scenario, tier = accounts.scenario, accounts.scenario.tier[k]
    present = float(present_rewards(scenario)[k])
    levels = [group.present_reward for group in tier.groups] or [present]
    best_reward = None if best is None else _reward(scenario, best.prices[k, 0])
    margin = _reward(scenario, accounts.programme.unit_cost)
    trial = best_reward
    if trial is None or trial <= present:
        trial = round(present + np.clip((margin - present) / 2, 0, _TRIAL_RISE), 12)
    rewards = _curve_rewards(scenario, [] if best_reward is None else [best_reward])
    prices = scenario.list_price * (1 - rewards)
    gain, lift = accounts.move(best, k, prices) if best else (None, None)
    return {
        "name": tier.name,
        "customers": tier.customers,
        "price": float(f"{advised.prices[k, 0]:.13g}"),
        "reward": _reward(scenario, advised.prices[k, 0]),
        "best_reward": best_reward,
        "present_reward": present,
        "present_range": [min(levels), max(levels)],
        "present_sales": float(accounts.present.units[k, 0] * scenario.list_price),
        "sensitivity": tier.sensitivity,
        "influence": tier.influence,
        "break_even": {
            "reward": float(trial),
            "lift": break_even_lift(margin, present, float(trial)),
        },
        "curve": {
            "reward": rewards.tolist(),
            "gain": None if gain is None else _spread(gain),
            "lift": None if lift is None else _spread(lift),
            "break_even_lift": [break_even_lift(margin, present, r) for r in rewards.tolist()],
        },
    }


def _curve_rewards(scenario: Scenario, marked: list[float]) -> Floats:
    """The allowed rewards, thinned evenly if they are many, and the marked ones."""
    rewards = np.unique(scenario.rewards or [])
    if scenario.price_range is not None:
        prices = np.linspace(*scenario.price_range, _CURVE_POINTS)
        rewards = np.union1d(rewards, 1 - prices / scenario.list_price)
    thinned = rewards[:: -(-len(rewards) // _CURVE_POINTS)]
    return np.unique(np.r_[thinned, rewards[-1], marked].round(12) + 0.0)


def _what_if_grid(accounts: Accounts, advice: Advice) -> Section:
    scenario, plans = accounts.scenario, what_ifs(accounts, advice.plan)
    return {
        "sensitivity_is": scenario.sensitivity_is if scenario.demand == "fitted" else "factor",
        "sensitivities": list(dict.fromkeys(plan.sensitivity for plan in plans)),
        "influences": list(dict.fromkeys(plan.influence for plan in plans)),
        "plans": [
            {
                "sensitivity": plan.sensitivity,
                "influence": plan.influence,
                "label": wording.what_if_label(scenario, plan.sensitivity),
                "rewards": [_reward(scenario, price) for price in plan.prices],
                "added_sales": float(plan.versus_present.added_sales[0]),
                "reward_cost": float(plan.versus_present.reward_cost[0]),
                "gain": float(plan.versus_present.gain[0]),
            }
            for plan in plans
        ],
    }


def _comparison(comparison: Comparison) -> Section:
    return {key: None if v is None else _spread(v) for key, v in vars(comparison).items()}


def _spread(values: Floats) -> dict[str, Any]:
    """The estimate, and its interval where there are draws."""
    low, high = (interval(values) + 0.0).tolist() if values.shape[-1] > 1 else (None, None)
    return {"estimate": (values[..., 0] + 0.0).tolist(), "low": low, "high": high}


def _reward(scenario: Scenario, price: float) -> float:
    return round(float(1 - price / scenario.list_price), 12) + 0.0
