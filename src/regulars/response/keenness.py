"""One score that sums up what was known of a customer before an offer: their log-odds of buying.

Adjusting for it gives nearly the precision of adjusting for every measure, while the response is
fitted to a few thousand distinct rows however many customers there are.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regulars.arrays import Bools, Floats
from regulars.numerics.logit import fit_logit

_MOST_ROWS = 60_000
_RIDGE = 3.0


@dataclass(frozen=True)
class Keenness:
    intercept: float
    weights: Floats  # (columns,)

    def of(self, columns: Sequence[Floats | Bools]) -> Floats:
        """The score from the first `len(columns)` columns; the rest count as 0."""
        score = np.full(len(columns[0]), self.intercept)
        for weight, column in zip(self.weights, columns, strict=False):
            score += weight * column
        return score


def fit_keenness(
    columns: Sequence[Floats | Bools], bought: Bools, rng: np.random.Generator
) -> Keenness:
    """A ridge logit on a sample of the rows, which is plenty for a few dozen weights."""
    size = len(bought)
    some = np.sort(rng.choice(size, min(size, _MOST_ROWS), replace=False, shuffle=False))
    x = np.array([column[some] for column in columns], dtype=np.float64)
    mean, spread = x.mean(axis=1), np.where(np.ptp(x, axis=1) > 0, x.std(axis=1), np.inf)
    design = np.vstack([np.ones(len(some)), (x - mean[:, None]) / spread[:, None]]).T
    ridge = np.r_[1e-3, np.full(len(columns), _RIDGE)]
    beta = fit_logit(design, bought[some], ridge=ridge, tolerance=1e-2).coefficients
    weights = beta[1:] / spread
    return Keenness(float(beta[0] - weights @ mean), weights)


def coarse(values: Floats, step: float = 0.05) -> Floats:
    """Rounded so that rows repeat. Log-odds lose nothing of use at the default step."""
    return np.rint(values / step) * step


def shift_to(log_odds: Floats, count: Floats, chance: float) -> float:
    """What to add to every log-odds so that the mean chance of buying is `chance`."""
    ones = np.ones(len(count))
    fit = fit_logit(ones[:, None], chance * ones, weights=count, offset=log_odds, ridge=1e-6)
    return float(fit.coefficients[0])
