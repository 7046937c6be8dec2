"""The best plan when every price is continuous.

The objective need not be concave: a linear tier can be priced out, and strong influence makes
saddles. So dynamic programming over a fine grid finds the hills, and SQP climbs them.
"""

from collections.abc import Sequence

import numpy as np

from regulars.arrays import Floats
from regulars.rewards.chain import beam, look_ahead
from regulars.rewards.layers import cells, layers_of, points
from regulars.rewards.listed import prices_on
from regulars.rewards.multipliers import bounding_outlooks
from regulars.rewards.problem import Problem, Solution

_GRID = 120
_HILLS = 4


def solve_continuous(problem: Problem) -> Solution | None:
    ends = _ends(problem)
    if (ends[:, 0] > ends[:, 1] + problem.price_slack).any():
        return None
    # Shared points let tiers have equal prices. Cells meet rules that no point on the grid does.
    grid = np.union1d(problem.price_grid(_GRID), ends)
    grids = [np.unique(np.clip(grid, *pair)) for pair in ends]
    starts = [hill for kind in (points, cells) for hill in _hills(problem, [*map(kind, grids)])]
    plans = [*starts, *(_climb(problem, start, ends) for start in starts)]
    allowed = [plan for plan in plans if problem.allows(plan)]
    if not allowed:
        return None
    objectives = problem.programme.totals(np.transpose(allowed))[0]
    # The first plan within rounding of the best: a grid plan has the rounder, thriftier prices.
    best = np.argmax(objectives >= objectives.max() - 1e-13 * np.abs(objectives).max())
    return problem.scored(allowed[best])


def _ends(problem: Problem) -> Floats:
    """(tiers, 2): each tier's range, narrowed by the rules on it alone."""
    ends = np.array(problem.choices)
    for row, bound in zip(problem.rows, problem.bounds, strict=True):
        if len(tiers := np.flatnonzero(row)) == 1:
            if row[k := tiers[0]] > 0:
                ends[k, 1] = min(ends[k, 1], bound)
            else:
                ends[k, 0] = max(ends[k, 0], -bound)
    return ends


def _hills(problem: Problem, options: Sequence[Floats]) -> list[Floats]:
    """The best plans on a grid that lie well apart."""
    chain = layers_of(problem, options).chain
    free = look_ahead(chain, np.eye(len(chain[0].terms))[0])
    if free.ahead[0].max() == -np.inf:
        return []
    frontier = beam(chain, bounding_outlooks(chain, free), len(chain), 512)
    plans = prices_on(options, frontier.paths).T
    apart = 0.1 * np.ptp(problem.selling_range)
    hills: list[Floats] = []
    while len(plans) and len(hills) < _HILLS:
        hills.append(plans[0])
        plans = plans[np.abs(plans - plans[0]).max(axis=1) > apart]
    return hills


def _climb(problem: Problem, start: Floats, ends: Floats) -> Floats:
    from scipy.optimize import Bounds, LinearConstraint, NonlinearConstraint, minimize

    programme, unit = problem.programme, problem.selling_range[1] or 1.0
    size = programme.sold(start).sum() * unit or 1.0
    low, high = np.sort(ends / unit).T

    def totals(x: Floats) -> Floats:
        return np.array(programme.totals(x * unit)) / size

    def slopes(x: Floats) -> Floats:
        """(2, tiers), by central differences that stay within the range."""
        steps = 1e-6 * np.eye(len(x))
        up, down = (np.clip(x + side * steps, low, high).T for side in (1, -1))
        return np.asarray((totals(up) - totals(down)) / np.maximum(np.diag(up - down), 1e-300))

    def loss(x: Floats) -> float:
        return -float(totals(x)[0])

    def loss_slopes(x: Floats) -> Floats:
        return np.asarray(-slopes(x)[0])

    rules: list[LinearConstraint | NonlinearConstraint] = []
    if problem.limits:
        # Half the slack keeps the two sides of an equality from looking incompatible.
        most = (problem.bounds + problem.price_slack / 2) / unit
        rules.append(LinearConstraint(problem.rows, ub=most))
    if problem.budget is not None:
        cost, rise = lambda x: totals(x)[1:], lambda x: slopes(x)[1:]
        rules.append(NonlinearConstraint(cost, -np.inf, problem.budget / size, jac=rise))
    top = minimize(
        loss,
        start / unit,
        jac=loss_slopes,
        method="SLSQP",
        bounds=Bounds(low, high),
        constraints=rules,
        options={"ftol": 1e-15, "maxiter": 200},
    )
    return np.asarray(np.clip(top.x, low, high) * unit)
