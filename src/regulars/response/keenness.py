"""One score that sums up what was known of a customer before an offer: their log-odds of buying.

Adjusting for it gives nearly the precision of adjusting for every measure, while the response is
fitted to a few thousand distinct rows however many customers there are.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regulars.arrays import Bools, Floats
from regulars.numerics.logit import fit_logit

_FOLDS = 4
_MOST_ROWS = 60_000
_RIDGE = 10.0


@dataclass(frozen=True)
class Keenness:
    """A logit for each fold of the rows, fitted without that fold.

    Its methods take the first few of the columns that it was fitted on; the rest count as 0.
    """

    intercepts: Floats  # (folds,)
    weights: Floats  # (columns, folds)

    def of(self, columns: Sequence[Floats | Bools]) -> Floats:
        """The score of new rows."""
        return _score(self.intercepts.mean(), self.weights.mean(axis=1), columns)

    def held_out(self, columns: Sequence[Floats | Bools]) -> Floats:
        """The score of the rows fitted. A row's own outcome would make a small test look sure."""
        score = np.empty(len(columns[0]))
        for k in range(_FOLDS):
            fold = [column[k::_FOLDS] for column in columns]
            score[k::_FOLDS] = _score(self.intercepts[k], self.weights[:, k], fold)
        return score


def _score(intercept: float, weights: Floats, columns: Sequence[Floats | Bools]) -> Floats:
    score = np.full(len(columns[0]), intercept)
    for weight, column in zip(weights, columns, strict=False):
        score += weight * column
    return score


def fit_keenness(
    columns: Sequence[Floats | Bools], bought: Bools, rng: np.random.Generator
) -> Keenness:
    """Ridge logits on a sample of the rows, which is plenty for a few dozen weights."""
    size = len(bought)
    some = np.sort(rng.choice(size, min(size, _MOST_ROWS), replace=False, shuffle=False))
    x = np.array([column[some] for column in columns], dtype=np.float64)
    mean, spread = x.mean(axis=1), np.where(np.ptp(x, axis=1) > 0, x.std(axis=1), np.inf)
    design = np.vstack([np.ones(len(some)), (x - mean[:, None]) / spread[:, None]])
    ridge = np.r_[0.1, np.full(len(columns), _RIDGE)]
    betas: list[Floats] = []
    for k in range(_FOLDS):
        rest, start = some % _FOLDS != k, betas[-1] if betas else None
        fit = fit_logit(
            design[:, rest].T, bought[some][rest], ridge=ridge, start=start, tolerance=1e-2
        )
        betas.append(fit.coefficients)
    beta = np.transpose(betas)
    weights = beta[1:] / spread[:, None]
    return Keenness(beta[0] - mean @ weights, weights)


def coarse(values: Floats, step: float = 0.05) -> Floats:
    """Rounded so that rows repeat. Log-odds lose nothing of use at the default step."""
    return np.rint(values / step) * step


def shift_to(log_odds: Floats, count: Floats, chance: float) -> float:
    """What to add to every log-odds so that the mean chance of buying is `chance`."""
    ones = np.ones(len(count))
    fit = fit_logit(ones[:, None], chance * ones, weights=count, offset=log_odds, ridge=1e-6)
    return float(fit.coefficients[0])
