"""The objective that both solvers maximise.

For a chain of corners, each tier k has its own logit β_k, and the value is

    Σ_k [ log-likelihood of tier k − ½ Σ ridge·(β_k − centre)² ] − cost × thresholds raised.

With no ridge and no cost this is the thesis's (2.1).
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from regulars.arrays import Bools, Floats, Ints
from regulars.numerics.logit import fit_logit
from regulars.tiers.chains import raised_in
from regulars.tiers.customers import rows_of
from regulars.tiers.demand import ridge_of
from regulars.tiers.grid import Grid


@dataclass(frozen=True)
class Problem:
    x: Floats  # (customers, terms), in Fortran order; the first term is 1
    y: Bools  # (customers, choices); a row of False bought nothing
    centre: Floats  # (choices, terms); with no ridge, only where fits start
    least: int  # customers in a tier
    shrinkage: float = 0.0  # the slopes' ridge; 0 for no ridge at all
    cost: float = 0.0
    free_centre: bool = False  # the search may move the centre to suit the ladder

    @property
    def ridge(self) -> Floats:
        """(terms,)"""
        return ridge_of(self.x.shape[1], self.shrinkage) * (self.shrinkage > 0)

    def centred_at(self, centre: Floats) -> "Problem":
        return replace(self, centre=centre, free_centre=False)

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
    centre: Floats  # (choices, terms) that the value is for
    proved: bool = False


def evaluate(problem: Problem, grid: Grid, chain: Ints, start: Floats | None = None) -> Solution:
    """Fit every tier of `chain` exactly."""
    tier = grid.tier_of(chain)
    fits = [
        problem.fit(tier == k, None if start is None else start[k]) for k in range(len(chain) + 1)
    ]
    value = sum(value for value, _ in fits) - problem.cost * raised_in(chain)
    return Solution(chain, np.array([beta for _, beta in fits]), value, problem.centre)


def least_in_a_tier(share: float, customers: int) -> int:
    return max(math.ceil(share * customers - 1e-9), 1)
