"""How the best plan would move with another sensitivity or influence."""

from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from regulars.arrays import Floats
from regulars.rewards.accounts import Accounts, Comparison
from regulars.rewards.demand import Curve, customer_curve
from regulars.rewards.listed import GaveUp
from regulars.rewards.optimise import solve
from regulars.rewards.problem import Solution, problem_of
from regulars.rewards.scenario import Scenario

SENSITIVITIES = (1.0, 2.0, 3.0, 4.0, 6.0, 8.0)
"""For fitted demand, per unit of reward."""
FACTORS = (0.5, 2.0)
"""For other demand: multiples of the sales that a price adds to those at list price."""
INFLUENCES = (0.0, 0.3, 0.6)
_LARGE = 4000
"""Tiers² × rewards, where a continuous price counts as 1,000 rewards."""


@dataclass(frozen=True)
class WhatIf:
    sensitivity: float | None  # or a factor; None for the scenario's own
    influence: float | None
    prices: Floats  # (tiers,)
    versus_present: Comparison


def what_ifs(accounts: Accounts, own_plan: Solution | None) -> list[WhatIf]:
    """The scenario's own plan, and one for each other pair under which the rules can be met."""
    scenario = accounts.scenario
    values = SENSITIVITIES if scenario.demand == "fitted" else FACTORS
    own = {tier.influence for tier in scenario.tier[:-1]}
    influences = [None, *(value for value in INFLUENCES if own - {value})]
    sensitivities = [None, *values] if own_plan else [*values]
    if len(scenario.tier) ** 2 * len(scenario.rewards or range(1000)) > _LARGE:
        # Each pair is a whole solve, so a large problem varies only the influence, and only once.
        sensitivities, influences = [None] if own_plan else [*values], [None, *influences[1:][-1:]]
    plans = [
        _what_if(accounts, own_plan, None, None)
        if s is None and i is None
        else _solved(scenario, s, i)
        for s in sensitivities
        for i in influences
    ]
    return [plan for plan in plans if plan is not None]


def assume(scenario: Scenario, sensitivity: float | None, influence: float | None) -> Scenario:
    """The scenario with these in every tier. An assumed response is taken to last."""
    tiers = list(scenario.tier)
    if influence is not None:
        tiers[:-1] = [replace(tier, influence=influence) for tier in tiers[:-1]]
    if sensitivity is None:
        return replace(scenario, tier=tuple(tiers))
    if scenario.demand == "fitted":
        tiers = [replace(tier, sensitivity=sensitivity) for tier in tiers]
    else:
        curves = [_stretch(customer_curve(scenario, t), scenario, sensitivity) for t in tiers]
        tiers = [replace(tier, curve=curve) for tier, curve in zip(tiers, curves, strict=True)]
    return replace(scenario, tier=tuple(tiers), lasting=None, measured=None)


def _stretch(curve: Curve, scenario: Scenario, factor: float) -> Curve:
    usual = curve(np.array([scenario.list_price]))[0]
    return lambda price: np.maximum(usual + factor * (curve(price) - usual), 0)


def _solved(
    scenario: Scenario, sensitivity: float | None, influence: float | None
) -> WhatIf | None:
    supposed = assume(scenario, sensitivity, influence)
    try:
        return _what_if(Accounts.of(supposed), solve(problem_of(supposed)), sensitivity, influence)
    except GaveUp:
        return None


def _what_if(
    accounts: Accounts, plan: Solution | None, sensitivity: float | None, influence: float | None
) -> WhatIf | None:
    if plan is None:
        return None
    comparison = accounts.compare(accounts.trade(plan.prices), accounts.present)
    return WhatIf(sensitivity, influence, plan.prices, comparison)
