"""The tiers' logits, shrunk toward common coefficients.

β_k = centre + δ_k, where δ_k has a normal prior of precision `ridge`, and the centre a weak one.
The shrinkage and the features are chosen on the likelihood's quadratic, with no pass over the data.
"""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from regulars.arrays import Bools, Floats, Ints
from regulars.errors import NotEnoughData
from regulars.numerics.logit import log_likelihood
from regulars.numerics.newton import maximise
from regulars.tiers.customers import rows_of

_SHRINKAGES = (1.0, 4.0, 16.0, 64.0, 256.0, 1024.0, 4096.0)
_NO_DIFFERENCE = 1e6  # a shrinkage that leaves only the centre's own weak prior
_INTERCEPT_RIDGE = 0.25
_CENTRE_SLOPE_RIDGE = 1.0
_CENTRE_INTERCEPT_RIDGE = 0.01


@dataclass(frozen=True)
class Demand:
    coefficients: Floats  # (tiers, choices, terms)
    information: Floats  # (coefficients.size,) * 2, of the likelihood alone
    slope: Floats  # (coefficients.size,) of the likelihood
    log_likelihood: float
    shrinkage: float  # the precision of a tier's δ in a slope, per standard deviation of its term

    @property
    def prior(self) -> Floats:
        return _prior(self.coefficients.shape, self.shrinkage)[0]

    def under_each_shrinkage(self) -> list["Demand"]:
        return [replace(self, shrinkage=shrinkage) for shrinkage in _SHRINKAGES]

    def covariance(self) -> Floats:
        """About these coefficients, given the ladder, with the doubt about the shrinkage."""
        others = self.under_each_shrinkage()
        evidence = np.array([other.evidence() for other in others])
        weights = np.exp(evidence - evidence.max())
        covariance = np.zeros_like(self.information)
        for weight, other in zip(weights / weights.sum(), others, strict=True):
            move = (other.peak().coefficients - self.coefficients).ravel()
            own = np.linalg.inv(self.information + other.prior)
            covariance += weight * (own + np.outer(move, move))
        return covariance

    def centre(self) -> Floats:
        tiers, _, terms = self.coefficients.shape
        ridge = ridge_of(terms, self.shrinkage)
        return np.asarray(ridge * self.coefficients.sum(0) / (tiers * ridge + _centre_ridge(terms)))

    def pull(self) -> Floats:
        """The linear part of the likelihood's quadratic in the coefficients."""
        return self.information @ self.coefficients.ravel() + self.slope

    def peak(self) -> "Demand":
        """The same quadratic, taken about the coefficients that are likeliest under the prior."""
        best = np.asarray(np.linalg.solve(self.information + self.prior, self.pull()), dtype=float)
        move = best - self.coefficients.ravel()
        slope = self.slope - self.information @ move
        return replace(
            self,
            coefficients=best.reshape(self.coefficients.shape),
            slope=slope,
            log_likelihood=self.log_likelihood + float((self.slope + slope) @ move) / 2,
        )

    def evidence(self) -> float:
        """The log of the marginal likelihood, by Laplace's approximation."""
        peak = self.peak()
        prior, prior_volume = _prior(self.coefficients.shape, self.shrinkage)
        beta = peak.coefficients.ravel()
        narrowing = np.linalg.slogdet(self.information + prior)[1] - prior_volume
        return peak.log_likelihood - float(beta @ prior @ beta + narrowing) / 2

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
    prior, _ = _prior(start.shape, shrinkage)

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


def fit_one_tier(x: Floats, y: Bools, start: Floats | None = None) -> Demand:
    """One logit for everyone, from `start` (choices, terms)."""
    start = np.zeros((y.shape[1], x.shape[1])) if start is None else start
    return fit_demand(x, y, np.zeros(len(y), dtype=np.int8), start[None], _NO_DIFFERENCE)


def strengths(demand: Demand, terms: Ints) -> Floats:
    """With only `terms` in the model, how clearly each is not zero.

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
    return np.asarray((wald - freedom) / np.sqrt(2 * freedom))


def block_diagonal(blocks: Floats) -> Floats:
    count, size, _ = blocks.shape
    whole = np.zeros((count, size, count, size))
    whole[np.arange(count), :, np.arange(count)] = blocks
    return whole.reshape(count * size, -1)


def _centre_ridge(terms: int) -> Floats:
    return np.append(_CENTRE_INTERCEPT_RIDGE, np.full(terms - 1, _CENTRE_SLOPE_RIDGE))


@lru_cache(maxsize=4)
def _prior(shape: tuple[int, ...], shrinkage: float) -> tuple[Floats, float]:
    """The precision of all the coefficients, with the centre integrated out, and its log det."""
    tiers, choices, terms = shape
    ridge = ridge_of(terms, shrinkage)
    shared = ridge**2 / (tiers * ridge + _centre_ridge(terms))
    own = np.diag(np.tile(ridge, tiers * choices))
    precision = own - np.tile(np.diag(np.tile(shared, choices)), (tiers, tiers))
    return precision, float(np.linalg.slogdet(precision)[1])
