"""The objective that both solvers maximise.

For a chain of corners, each tier k has its own logit β_k, and the value is

    Σ_k [ log-likelihood of tier k − ½ Σ ridge·(β_k − centre)² ] − cost × thresholds raised.

With no ridge and no cost this is the thesis's (2.1).
"""

from dataclasses import dataclass, replace

import numpy as np

from regulars.arrays import Bools, Floats, Ints
from regulars.numerics.logit import fit_logit
from regulars.tiers.grid import Grid


@dataclass(frozen=True)
class Problem:
    x: Floats  # (customers, terms), in Fortran order; the first term is 1
    y: Bools  # (customers, choices); a row of False bought nothing
    centre: Floats  # (choices, terms); with no ridge, only where fits start
    ridge: Floats  # (terms,)
    least: int  # customers in a tier
    cost: float

    def take(self, rows: Ints) -> "Problem":
        """The same problem for some of the customers, with the same least share in a tier."""
        least = -(-self.least * len(rows) // len(self.y))
        return replace(self, x=rows_of(self.x, rows), y=self.y[rows], least=least)

    def fit(self, among: Bools, start: Floats | None = None) -> tuple[float, Floats]:
        """The value and the coefficients of one tier."""
        rows = np.flatnonzero(among)
        fit = fit_logit(
            rows_of(self.x, rows), self.y[rows], ridge=self.ridge, centre=self.centre, start=start
        )
        penalty = float((self.ridge * (fit.coefficients - self.centre) ** 2).sum()) / 2
        return fit.log_likelihood - penalty, fit.coefficients

    def seconds_per_fit(self) -> float:
        """A rough price that depends on the sizes alone, so that results do not on the machine."""
        size = self.centre.size
        return 1e-3 * (1 + size**2 / 400) + 8e-10 * len(self.y) * (size + 5) ** 2


@dataclass(frozen=True)
class Solution:
    chain: Ints  # (tiers - 1, measures)
    coefficients: Floats  # (tiers, choices, terms)
    value: float
    proved: bool = False


def evaluate(problem: Problem, grid: Grid, chain: Ints, start: Floats | None = None) -> Solution:
    """Fit every tier of `chain` exactly."""
    tier = grid.tier_of(chain)
    fits = [
        problem.fit(tier == k, None if start is None else start[k]) for k in range(len(chain) + 1)
    ]
    raised = np.count_nonzero(np.diff(chain, axis=0, prepend=0))
    value = sum(value for value, _ in fits) - problem.cost * int(raised)
    return Solution(chain, np.array([beta for _, beta in fits]), value)


def rows_of(x: Floats, rows: Ints) -> Floats:
    """`x[rows]`, kept in Fortran order."""
    return x.T.take(rows, axis=1).T
