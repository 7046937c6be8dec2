"""The tiers' logits, shrunk toward common coefficients.

β_k = centre + δ_k, where δ_k has a normal prior of precision `ridge`, and the centre a weak one.
The shrinkage and the features are chosen on the likelihood's quadratic, with no pass over the data.
"""

from dataclasses import dataclass

import numpy as np

from regulars.arrays import Bools, Floats, Ints
from regulars.errors import NotEnoughData
from regulars.numerics.logit import log_likelihood
from regulars.numerics.newton import maximise
from regulars.tiers.problem import rows_of

SHRINKAGES = (1.0, 4.0, 16.0, 64.0, 256.0, 1024.0)
"""Precisions of the differences between tiers in a slope, per standard deviation of its term."""
_INTERCEPT_RIDGE = 0.25
_CENTRE_SLOPE_RIDGE = 1.0
_CENTRE_INTERCEPT_RIDGE = 0.01


@dataclass(frozen=True)
class Demand:
    coefficients: Floats  # (tiers, choices, terms)
    information: Floats  # (coefficients.size,) * 2, of the likelihood alone
    slope: Floats  # (coefficients.size,) of the likelihood
    log_likelihood: float
    shrinkage: float

    @property
    def prior(self) -> Floats:
        return _prior(self.coefficients.shape, self.shrinkage)

    def covariance(self) -> Floats:
        """Given the ladder."""
        return np.asarray(np.linalg.inv(self.information + self.prior), dtype=np.float64)

    def centre(self) -> Floats:
        tiers, _, terms = self.coefficients.shape
        ridge = ridge_of(terms, self.shrinkage)
        return np.asarray(ridge * self.coefficients.sum(0) / (tiers * ridge + _centre_ridge(terms)))

    def pull(self) -> Floats:
        """The linear part of the likelihood's quadratic in the coefficients."""
        return self.information @ self.coefficients.ravel() + self.slope

    def positions(self, terms: Ints) -> Ints:
        """Where the coefficients of `terms` lie among all the flattened ones."""
        return (
            np.arange(self.coefficients.size).reshape(self.coefficients.shape)[..., terms].ravel()
        )


def ridge_of(terms: int, shrinkage: float) -> Floats:
    return np.append(_INTERCEPT_RIDGE, np.full(terms - 1, shrinkage))


def fit_demand(x: Floats, y: Bools, tier: Ints, start: Floats, shrinkage: float) -> Demand:
    """Fit every tier at once from `start` (tiers, choices, terms). A tier may be empty."""
    groups = [np.flatnonzero(tier == k) for k in range(len(start))]
    parts = [(x, y)] if len(start) == 1 else [(rows_of(x, rows), y[rows]) for rows in groups]
    prior = _prior(start.shape, shrinkage)

    def objective(flat: Floats) -> tuple[float, Floats, Floats]:
        betas = flat.reshape(start.shape)
        values, slopes, hessians = zip(
            *(log_likelihood(beta, *part) for beta, part in zip(betas, parts, strict=True)),
            strict=True,
        )
        pull = prior @ flat
        return (
            sum(values) - float(pull @ flat) / 2,
            np.concatenate(slopes) - pull,
            block_diagonal(np.array(hessians)) - prior,
        )

    best = maximise(objective, start.ravel(), radius=8.0, tolerance=1e-6)
    if not best.converged:
        raise NotEnoughData("The tiers' logits do not converge. Try fewer --features.")
    pull = prior @ best.x
    value = best.value + float(pull @ best.x) / 2
    return Demand(best.x.reshape(start.shape), -best.hessian - prior, pull, value, shrinkage)


def likeliest_shrinkage(demand: Demand) -> float:
    """The one with the highest marginal likelihood, by Laplace's approximation."""
    pull = demand.pull()

    def evidence(shrinkage: float) -> float:
        prior = _prior(demand.coefficients.shape, shrinkage)
        posterior = demand.information + prior
        fit = pull @ np.linalg.solve(posterior, pull)
        return float(fit + np.linalg.slogdet(prior)[1] - np.linalg.slogdet(posterior)[1])

    return max(SHRINKAGES, key=evidence)


def strengths(demand: Demand, terms: Ints) -> tuple[Floats, Floats]:
    """With only `terms` in the model: their coefficients, and how clearly each is not zero.

    A strength is the Wald statistic of a term in all tiers, less its effective degrees of freedom,
    in standard deviations. Above 2 it is significant at about 5%.
    """
    kept = demand.positions(terms)
    block = np.ix_(kept, kept)
    covariance = np.linalg.inv(demand.information[block] + demand.prior[block])
    beta = covariance @ demand.pull()[kept]
    own = np.arange(len(kept)).reshape(-1, len(terms)).T
    spread = covariance[own[:, :, None], own[:, None, :]]
    wald = (beta[own] * np.linalg.solve(spread, beta[own][..., None])[..., 0]).sum(axis=1)
    freedom = np.maximum((covariance * demand.information[block]).sum(axis=1)[own].sum(axis=1), 1)
    shape = (*demand.coefficients.shape[:2], len(terms))
    return beta.reshape(shape), (wald - freedom) / np.sqrt(2 * freedom)


def block_diagonal(blocks: Floats) -> Floats:
    count, size, _ = blocks.shape
    return np.asarray(np.einsum("kl,kij->kilj", np.eye(count), blocks)).reshape(count * size, -1)


def _centre_ridge(terms: int) -> Floats:
    return np.append(_CENTRE_INTERCEPT_RIDGE, np.full(terms - 1, _CENTRE_SLOPE_RIDGE))


def _prior(shape: tuple[int, ...], shrinkage: float) -> Floats:
    """The precision of all the coefficients, with the centre integrated out."""
    tiers, choices, terms = shape
    ridge = ridge_of(terms, shrinkage)
    shared = ridge**2 / (tiers * ridge + _centre_ridge(terms))
    own = np.diag(np.tile(ridge, tiers * choices))
    return own - np.tile(np.diag(np.tile(shared, choices)), (tiers, tiers))
