"""The one logit, for a yes/no outcome or a choice among several.

Outcome c of a row x has the chance exp(η_c) / (1 + Σ exp(η)), where η_c = offset + x·β_c and
outcome 0 is the base, with η = 0. The caller supplies the column of ones. Newton's steps are
limited in length, so columns should be of order one.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from regulars.arrays import Bools, Floats
from regulars.numerics.newton import maximise

# Rows are taken in blocks, so that temporaries stay in the cache and memory does not grow.
_BLOCK = 4096


@dataclass(frozen=True)
class LogitFit:
    coefficients: Floats  # (features,), or (choices, features) for a choice among several
    log_likelihood: float  # without the penalty
    information: Floats  # (coefficients.size,) * 2: minus the Hessian, with the penalty
    converged: bool

    def covariance(self) -> Floats:
        return np.asarray(np.linalg.pinv(self.information, hermitian=True), dtype=np.float64)


def sigmoid(log_odds: ArrayLike) -> Floats:
    """1 / (1 + exp(−η)), accurate in both tails."""
    chance: Floats = 1 / (1 + np.exp(-np.maximum(log_odds, -700.0)))
    return chance


def softmax(log_odds: Floats) -> tuple[Floats, Floats]:
    """Log-odds (choices, rows) to the chances of those choices, and log(1 + Σ exp η) (rows,)."""
    top = log_odds.max(axis=0, initial=0.0)
    scaled = np.exp(log_odds - top)
    total = scaled.sum(axis=0) + np.exp(-top)
    return scaled / total, top + np.log(total)


def row_derivatives(log_odds: Floats, chosen: Floats | Bools) -> tuple[Floats, Floats, Floats]:
    """Each row's log-likelihood, its slope in the log-odds, and minus its curvature.

    The arguments are (choices, rows); the results (rows,), (choices, rows) and
    (choices, choices, rows).
    """
    chance, normaliser = softmax(log_odds)
    curvature = chance[:, None] * (np.eye(len(chance))[:, :, None] - chance)
    return (chosen * log_odds).sum(axis=0) - normaliser, chosen - chance, curvature


def log_likelihood(
    coefficients: Floats,
    x: Floats,
    y: Floats | Bools,
    weights: Floats | None = None,
    offset: Floats | None = None,
) -> tuple[float, Floats, Floats]:
    """The value, gradient and Hessian in the flattened coefficients. Shapes as in `fit_logit`."""
    features = x.shape[1]
    beta = coefficients.reshape(-1, features)
    choices = len(beta)
    value = 0.0
    gradient = np.zeros_like(beta)
    hessian = np.zeros((choices, features, choices, features))
    for first in range(0, len(x), _BLOCK):
        rows = slice(first, first + _BLOCK)
        block = np.asarray(x[rows].T, dtype=np.float64)
        log_odds = beta @ block if offset is None else beta @ block + offset[rows].T
        parts = row_derivatives(log_odds, y[rows].reshape(-1, choices).T)
        values, slope, curvature = parts if weights is None else (weights[rows] * p for p in parts)
        value += float(values.sum())
        gradient += slope @ block.T
        for c in range(choices):
            for d in range(c + 1):
                hessian[c, :, d] -= block * curvature[c, d] @ block.T
                hessian[d, :, c] = hessian[c, :, d]
    return value, gradient.ravel(), hessian.reshape(beta.size, beta.size)


def fit_logit(
    x: Floats,
    y: Floats | Bools,
    *,
    weights: Floats | None = None,
    offset: Floats | None = None,
    ridge: ArrayLike = 0.0,
    centre: ArrayLike = 0.0,
    start: ArrayLike | None = None,
    tolerance: float = 1e-9,
) -> LogitFit:
    """Maximise the log-likelihood less ½ Σ ridge·(β − centre)².

    `x` is (rows, features), fastest in Fortran order. `y` is (rows,), or (rows, choices) with a
    column for each outcome but the base; for grouped rows it holds shares, and `weights` the
    counts. `offset` has the shape of `y`. `ridge` and `centre` broadcast to the coefficients.
    With no ridge, separated outcomes give large coefficients and the likelihood's upper limit.
    """
    shape = (*y.shape[1:], x.shape[1])
    penalty = np.broadcast_to(np.asarray(ridge, dtype=np.float64), shape).ravel()
    target = np.broadcast_to(np.asarray(centre, dtype=np.float64), shape).ravel()

    def objective(beta: Floats) -> tuple[float, Floats, Floats]:
        value, gradient, hessian = log_likelihood(beta, x, y, weights, offset)
        pull = penalty * (beta - target)
        value -= float(pull @ (beta - target)) / 2
        return value, gradient - pull, hessian - np.diag(penalty)

    first = target if start is None else np.ravel(start)
    best = maximise(objective, first, radius=8.0, tolerance=tolerance)
    unpenalised = best.value + float(penalty @ (best.x - target) ** 2) / 2
    return LogitFit(best.x.reshape(shape), unpenalised, -best.hessian, best.converged)
