"""What any tier would gain, with no pass over the customers for each: the score test.

The logit's gradient g and information H at the centre are summed by corner. A tier is the
difference of two corners, and ½ gᵀ(H + ridge)⁻¹g estimates what a logit of its own would gain.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from regulars.arrays import Floats, Ints
from regulars.numerics.logit import row_derivatives
from regulars.tiers.customers import rows_of
from regulars.tiers.demand import Demand, block_diagonal
from regulars.tiers.grid import Grid, at_or_above
from regulars.tiers.problem import Problem

_BLOCK = 32_768
_SOLVED_AT_ONCE = 512


@dataclass(frozen=True)
class Screen:
    """Sums over the customers who reach each corner. The last row, of zeros, is the ceiling."""

    shape: tuple[int, ...]
    above: Ints  # (corners + 1,)
    gradient: Floats  # (corners + 1, coefficients)
    information: Floats  # (corners + 1, coefficients, coefficients)
    ridge: Floats  # (coefficients, coefficients)

    def gain(self, lower: Ints, upper: Ints) -> Floats:
        """Of the tiers from each `lower` corner up to each `upper` one."""
        parts = [slice(i, i + _SOLVED_AT_ONCE) for i in range(0, len(lower) or 1, _SOLVED_AT_ONCE)]
        return np.concatenate([self._gain(lower[part], upper[part]) for part in parts])

    def _gain(self, lower: Ints, upper: Ints) -> Floats:
        size = len(self.ridge)
        # With g as its last row, the Cholesky factor L of H + ridge has L⁻¹g as its own.
        bordered = np.full((len(lower), size + 1, size + 1), 1e200)
        bordered[:, :-1, :-1] = self.information[lower] - self.information[upper] + self.ridge
        bordered[:, -1, :-1] = self.gradient[lower] - self.gradient[upper]
        factor = np.linalg.cholesky(bordered)
        return np.asarray((factor[:, -1, :-1] ** 2).sum(axis=1) / 2)

    def demand(self, chain: Ints, problem: Problem) -> Demand:
        """The quadratic of a ladder's likelihood, counted from its value at the centre."""
        at = np.concatenate([[0], self.position(chain), [-1]])
        return Demand(
            coefficients=np.array([problem.centre] * (len(chain) + 1)),
            information=block_diagonal(-np.diff(self.information[at], axis=0)),
            slope=-np.diff(self.gradient[at], axis=0).ravel(),
            log_likelihood=0.0,
            shrinkage=problem.shrinkage,
        )

    def corners(self) -> Ints:
        """(corners, measures), in the order of the sums."""
        return np.indices(self.shape).reshape(len(self.shape), -1).T

    def position(self, corners: Ints) -> Ints:
        return np.asarray(np.ravel_multi_index(tuple(corners.T), self.shape))


def screen_of(problem: Problem, grid: Grid) -> Screen:
    corners, (choices, terms) = int(np.prod(grid.shape)), problem.centre.shape
    cell = np.ravel_multi_index(tuple(grid.levels), grid.shape).astype(np.min_scalar_type(corners))
    above = np.bincount(cell, minlength=corners + 1)
    gradient = np.zeros((corners + 1, choices, terms))
    information = np.zeros((corners + 1, choices, terms, choices, terms))
    runs, cell_of_run = _runs(cell, above)
    per_block = _BLOCK // runs.shape[1]
    for first in range(0, len(runs), per_block):
        rows, cells = runs[first : first + per_block], cell_of_run[first : first + per_block]
        x = rows_of(problem.x, rows.ravel()).T.astype(np.float64, copy=False)
        x *= rows.ravel() >= 0
        _, slope, curvature = row_derivatives(problem.centre @ x, problem.y[rows.ravel()].T)
        x = x.reshape(terms, *rows.shape).swapaxes(0, 1)
        starts = np.flatnonzero(np.diff(cells, prepend=-1))
        for c in range(choices):
            pull = x @ slope[c].reshape(*rows.shape, 1)
            gradient[cells[starts], c] += np.add.reduceat(pull[..., 0], starts)
            for d in range(c + 1):
                products = x * curvature[c, d].reshape(len(rows), 1, -1) @ x.swapaxes(1, 2)
                information[cells[starts], c, :, d] += np.add.reduceat(products, starts)
    for d, c in combinations(range(choices), 2):
        information[:, d, :, c] = information[:, c, :, d]
    for sums in (above, gradient, information):
        at_or_above(sums[:-1].reshape(*grid.shape, -1), len(grid.shape))
    size = choices * terms
    # The trace of ridge keeps a tier solvable when a term is constant within it.
    ridge = np.diag(np.tile(problem.ridge, choices) + 1e-9 * len(cell))
    return Screen(
        grid.shape, above, gradient.reshape(-1, size), information.reshape(-1, size, size), ridge
    )


def _runs(cell: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """Rows in runs of equal length that each lie in one cell, padded with −1, and those cells.

    Equal lengths let one batched matrix product sum every run.
    """
    length = int(np.clip(len(cell) / np.count_nonzero(counts) / 2, 4, 256))
    runs = -(-counts // length)
    padding = runs * length - counts
    rows = np.full(runs.sum() * length, -1)
    place = np.arange(len(cell)) + np.repeat(np.cumsum(padding) - padding, counts)
    rows[place] = np.argsort(cell, kind="stable")
    return rows.reshape(-1, length), np.repeat(np.arange(len(counts)), runs)
