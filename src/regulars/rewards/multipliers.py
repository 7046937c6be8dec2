"""Prices on the shared resources (Lagrange multipliers) that make the recursion a tight bound."""

from math import prod

import numpy as np

from regulars.arrays import Floats
from regulars.rewards.chain import Chain, Outlook, best_path, look_ahead

_DEAREST = 1e4
_FEW_PATHS = 50_000
"""So few are followed in less time than it takes to load the linear solver."""


def bounding_outlooks(chain: Chain, free: Outlook) -> list[Outlook]:
    """Outlooks for `extend`, given the one that ignores the resources.

    Any prices give a valid bound. The best for the whole plan comes first; those around it are
    tighter for part-plans that have used much or little so far.
    """
    prices = _tightest(chain, free)
    each = np.eye(len(prices))
    nearby = [prices * factor for factor in (0.9, 1.1, 0.6, 1.6, 4) if prices.any()]
    if np.count_nonzero(prices) > 1:
        nearby += [prices * (1 + side * one) for one in each[prices > 0] for side in (-0.3, 0.3)]
    weights = [np.r_[1, -prices], *(np.r_[0, -one] for one in each)]
    return [look_ahead(chain, w) for w in weights + [np.r_[1, -p] for p in nearby]] + [free]


def _tightest(chain: Chain, outlook: Outlook) -> Floats:
    """Kelley's cutting planes: each path found is a plane under the bound, as the prices vary."""
    resources = len(outlook.weights) - 1
    planes = [best_path(chain, outlook)[1]]
    best, least = np.zeros(resources), outlook.ahead[0].max()
    if (planes[0][1:] <= 0).all() or prod(x.allowed.shape[2] for x in chain) <= _FEW_PATHS:
        return best

    from scipy.optimize import linprog

    for _ in range(20 + 10 * resources):
        # The unknowns are the bound, shifted by 3 to be positive, and the prices.
        gains, uses = 3 + np.array(planes)[:, 0], np.array(planes)[:, 1:]
        slopes = np.column_stack([np.ones(len(gains)), uses])
        lowest = linprog(np.eye(1 + resources)[0], -slopes, -gains, bounds=(0, _DEAREST))
        if lowest.x is None or 3 + least - lowest.x[0] < 1e-6:
            break
        prices = np.maximum(lowest.x[1:], 0)
        outlook = look_ahead(chain, np.r_[1, -prices])
        planes.append(best_path(chain, outlook)[1])
        if outlook.ahead[0].max() < least:
            best, least = prices, outlook.ahead[0].max()
    return best
