"""The best prices under linear demand, for any number of tiers, with no rules on the prices."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from regulars.arrays import Floats
from regulars.errors import InputError
from regulars.rewards.programme import leaders

_MOST_TIERS = 2000


@dataclass(frozen=True)
class LinearOptimum:
    prices: Floats  # (tiers,) lowest tier first
    demand: Floats  # (tiers,) of one customer
    objective: float
    ordered: bool  # no higher tier pays more; from four nested tiers on, usually False


def linear_optimum(
    tiers: int,
    influence: ArrayLike,
    structure: Literal["nested", "vip"] = "nested",
    *,
    base: ArrayLike = 1.0,
    sensitivity: ArrayLike = 1.0,
    customers: ArrayLike = 1.0,
    unit_cost: float = 0.0,
    sigma_power: float = 0.0,
) -> LinearOptimum:
    """The best plan that sells to every tier. Each parameter is one value, or one for each tier.

    Demand is d = a − Bp, so the objective (p − c)ᵀd peaks where (B + Bᵀ)p = a + cBᵀ1. The defaults
    are the symmetric model, with prices in units of base / sensitivity. Raises `InputError` unless
    the objective is concave and the peak has no negative price or demand.
    """
    if not isinstance(tiers, int | np.integer) or not 1 <= tiers <= _MOST_TIERS:
        raise InputError(f"tiers is {tiers!r}. Give a whole number from 1 to {_MOST_TIERS:,}.")
    if not (0 <= unit_cost < np.inf and 0 <= sigma_power <= 1):
        raise InputError("unit_cost must be 0 or more, and sigma_power from 0 to 1.")
    try:
        values = [np.asarray(v, dtype=float) for v in (influence, base, sensitivity, customers)]
        gamma, top, slope, size = (np.broadcast_to(v, tiers) for v in values)
    except ValueError:
        raise InputError(f"Give each parameter as one number, or as {tiers}.") from None
    if structure not in ("nested", "vip"):
        raise InputError(f'structure is {structure!r}. It must be "nested" or "vip".')
    positive = np.r_[top, slope, size]
    if not ((positive > 0) & (positive < np.inf)).all() or not ((gamma >= 0) & (gamma <= 1)).all():
        raise InputError(
            "base, sensitivity and customers must be above 0, and influence from 0 to 1."
        )
    leader, own = leaders(structure, tiers), np.eye(tiers)
    pull = gamma * (size[leader] / size.sum()) ** sigma_power
    falls = (size * slope)[:, None] * (own - pull[:, None] * (own - own[leader]))
    curvature = np.linalg.eigvalsh(falls + falls.T)
    if curvature[0] <= 1e-12 * curvature[-1]:
        raise _no_closed_form("the objective is not concave")
    prices = np.linalg.solve(falls + falls.T, size * top + unit_cost * falls.sum(axis=0))
    units, rounding = size * top - falls @ prices, 1e-9 * np.abs(prices).max()
    if (prices < -rounding).any():
        raise _no_closed_form(f"tier {prices.argmin() + 1} would have a negative price")
    if (units < -rounding * size * slope).any():
        raise _no_closed_form(f"tier {units.argmin() + 1} would have negative demand")
    ordered = bool((np.diff(prices) <= rounding).all())
    return LinearOptimum(prices, units / size, float(units @ (prices - unit_cost)), ordered)


def _no_closed_form(reason: str) -> InputError:
    return InputError(
        f"The closed form does not apply: {reason}. Use plan_rewards with a price_range."
    )
