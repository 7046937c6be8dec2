"""Whether small offers do more, point for point, than large ones.

The best reward depends on that as much as on the slope. The log of the lift is taken as
k·(r + bend·hump(r)), and the bend is estimated as k is, from the part of the hump that r does not
explain. Half of the prior is on no bend; with only two sizes of offer, the prior is all there is.
"""

from dataclasses import dataclass

import numpy as np

from regulars.arrays import Floats
from regulars.response.by_tier import DRAWS

_BENDS = np.linspace(0, 1, 41)
_PRIOR = np.r_[1, (1 - _BENDS[1:]) / (1 - _BENDS[1:]).sum()]


@dataclass(frozen=True)
class Bend:
    values: Floats  # (1 + DRAWS,) the estimate, then draws
    scale: Floats  # (1 + DRAWS,) turns the slope of the straight fit into the k of each


def fit_bend(
    straight: Floats,
    curved: Floats,
    information: Floats,
    residual: Floats,
    slope: float,
    clustering: float,
    rng: np.random.Generator,
) -> tuple[Bend, Floats]:
    """The bend and what it leaves of `residual`, given the straight fit.

    `straight` and `curved` are r and hump(r), less their means among comparable customers.
    `information` is w·μ and `residual` is w·(purchases·exp(−k·r) − μ). All are (rows,).
    """
    tilt = information @ (curved * straight) / (information @ straight**2)
    curved = curved - tilt * straight
    scores = curved * residual
    gap = scores.sum() - slope * _BENDS / (1 + tilt * _BENDS) * (information @ curved**2)
    log_chance = -(gap**2) / (2 * clustering * (scores @ scores) + 1e-12)
    chance = _PRIOR * np.exp(log_chance - log_chance.max())
    chance /= chance.sum()
    values = np.r_[chance @ _BENDS, rng.choice(_BENDS, DRAWS, p=chance)]
    scale = 1 / (1 + tilt * values)
    return Bend(values, scale), residual - slope * scale[0] * values[0] * information * curved
