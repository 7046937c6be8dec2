"""Demand curves: an array of effective prices to the units bought at each."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from regulars.arrays import Floats
from regulars.errors import InputError
from regulars.numerics.logit import sigmoid
from regulars.rewards.scenario import Measured, Scenario, Tier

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


@dataclass(frozen=True)
class FittedCurve:
    """A tier's demand as Σ sales × lift(reward) / lift(present reward), over its groups.

    A chance p of buying in the window is a purchase rate of −log(1 − p). The lift is that of the
    rate, of which only the `lasting` share counts. With (draws,) values of `sensitivity` and
    `lasting`, the last axis of the prices and of the result is the draws.
    """

    units: Floats  # (groups,) bought under the present reward
    log_odds: Floats  # (groups,) with no reward
    present: Floats  # (groups,) effective reward
    sensitivity: Floats
    lasting: Floats
    list_price: float

    def __call__(self, price: Floats) -> Floats:
        shift = (self.sensitivity * (1 - price / self.list_price))[..., None]
        total = np.zeros(shift.shape[:-1])
        block = max(1, 100_000 // max(shift.size, 1))  # groups at a time, to bound the memory
        for start in range(0, len(self.units), block):
            groups = slice(start, start + block)
            total += np.vecdot(self._lift(shift, groups), self._unrewarded[..., groups])
        return total

    @cached_property
    def _unrewarded(self) -> Floats:
        return self.units / self._lift(self.sensitivity[..., None] * self.present, slice(None))

    def _lift(self, shift: Floats, groups: slice) -> Floats:
        odds, lasting = np.exp(self.log_odds[groups]), self.lasting[..., None]
        rate = np.log1p(odds * np.exp(np.clip(shift, -500, 500)))
        lift: Floats = 1 - lasting + rate * (lasting / np.log1p(odds))
        return lift


def read_draws(measured: Measured) -> Floats:
    """(1 + tiers, draws): the lasting share, then each tier's sensitivity."""
    draws = np.array([line.split() for line in measured.draws], dtype=float)
    if not (draws.size and np.isfinite(draws).all() and 0 <= min(draws[0]) <= max(draws[0]) <= 1):
        raise ValueError("not draws of a share and of sensitivities")
    return draws


def write_draws(draws: Floats) -> tuple[str, ...]:
    return tuple(" ".join(f"{value:.4g}" for value in line) for line in draws)
