"""Demand curves: an array of effective prices to the units bought at each."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from regulars.arrays import Floats
from regulars.errors import InputError
from regulars.numerics.logit import sigmoid
from regulars.rewards.scenario import Scenario, Tier

Curve: TypeAlias = Callable[[Floats], Floats]

SHAPES: dict[str, Callable[[float, Floats], Floats]] = {
    "linear": lambda base, fall: np.maximum(base - fall, 0.0),
    "exponential": lambda base, fall: base * np.exp(-fall),
    "logistic": lambda base, fall: sigmoid(base - fall),
}
"""One customer's demand, from `base` and sensitivity × price."""


def customer_curve(scenario: Scenario, tier: Tier) -> Curve:
    """One customer's demand, by the scenario's shape or the tier's own function."""
    if tier.curve is not None:
        return lambda price: _own_demand(tier, price)
    shape, base, sensitivity = SHAPES[str(scenario.demand)], tier.base or 0, tier.sensitivity or 0
    return lambda price: shape(base, sensitivity * price)


def _own_demand(tier: Tier, price: Floats) -> Floats:
    try:
        units = np.broadcast_to(np.asarray(tier.curve(price), dtype=float), np.shape(price))
    except (TypeError, ValueError):  # written for one price at a time, with `math` or `if`
        units = np.vectorize(tier.curve, otypes=[float])(price)
    if (wrong := ~np.isfinite(units) | (units < 0)).any():
        raise InputError(
            f'tier "{tier.name}": curve gives {units[wrong][0]:g} at a price of '
            f"{np.asarray(price)[wrong][0]:g}. Return a finite demand of 0 or more."
        )
    return units
