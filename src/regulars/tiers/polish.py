"""Exact improvement of a ladder: thresholds for the fitted logits, then logits for the thresholds.

Neither half can lower the objective. This is what places a threshold exactly among many candidates,
and where tiers differ so much that the screen's quadratic is a poor guide.
"""

import numpy as np

from regulars.arrays import Floats, Ints
from regulars.numerics.logit import row_derivatives
from regulars.tiers.grid import Grid
from regulars.tiers.problem import Problem, Solution, evaluate

_BLOCK = 16_384
_ROUNDS = 12


def polish(problem: Problem, grid: Grid, solution: Solution) -> Solution:
    for _ in range(_ROUNDS):
        gains = _promotion_gains(problem, solution.coefficients)
        chain = solution.chain
        for measure in range(len(grid.shape)):
            moved = move_measure(problem, grid, chain, measure, gains)
            chain = chain if moved is None else moved
        if np.array_equal(chain, solution.chain):
            break
        reached = evaluate(problem, grid, chain, solution.coefficients)
        if reached.value <= solution.value:
            break
        solution = reached
    return solution


def move_measure(
    problem: Problem, grid: Grid, chain: Ints, measure: int, gains: Floats
) -> Ints | None:
    """The chain with the best feasible thresholds on one measure, for all tiers at once.

    `gains` (tiers − 1, customers) is what each customer adds by reaching each corner.
    """
    chain, level, size = chain.copy(), grid.levels[measure], grid.shape[measure]
    chain[:, measure] = 0
    otherwise = grid.tier_of(chain)
    levels = np.arange(size)
    best = np.where(levels == 0, 0.0, -np.inf)
    below = np.full(size, len(level))
    choices = []
    for k, gain in enumerate(gains):
        eligible = np.flatnonzero(otherwise > k)
        above, added = (
            np.bincount(level[eligible], weights, size)[::-1].cumsum()[::-1]
            for weights in (None, gain[eligible])
        )
        # The tier below is large enough if its own threshold is no higher than `limit`.
        limit = np.searchsorted(-below, -(above + problem.least), "right") - 1
        record = np.maximum.accumulate(best)
        holder = np.maximum.accumulate(levels * (best > np.append(-np.inf, record[:-1])))
        lower = np.minimum(limit, levels - 1)
        raising = np.where(lower >= 0, record[lower] - problem.cost, -np.inf)
        keeping = np.where(limit >= levels, best, -np.inf)
        choices.append(np.where(keeping >= raising, levels, holder[lower]))
        best = np.where(above >= problem.least, np.maximum(keeping, raising) + added, -np.inf)
        below = above
    if best.max() == -np.inf:
        return None
    chosen = best.argmax()
    for k in reversed(range(len(chain))):
        chain[k, measure], chosen = chosen, choices[k][chosen]
    return chain


def _promotion_gains(problem: Problem, coefficients: Floats) -> Floats:
    """Each customer's log-likelihood in tier k + 1 less that in tier k, (tiers − 1, customers)."""
    gains = np.empty((len(coefficients) - 1, len(problem.y)))
    for first in range(0, len(problem.y), _BLOCK):
        rows = slice(first, first + _BLOCK)
        x, chosen = np.asarray(problem.x[rows].T, dtype=np.float64), problem.y[rows].T
        values = [row_derivatives(beta @ x, chosen)[0] for beta in coefficients]
        gains[:, rows] = np.diff(values, axis=0)
    return gains
