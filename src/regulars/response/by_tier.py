"""A sensitivity for each tier, leaning on the common one as far as the tier is small.

Tiers' sensitivities are s_t ~ N(μ, τ²), with μ flat and τ half-Cauchy. A few tiers say little about
τ, so it is averaged over and not estimated: an estimate of 0 would claim that they are all equal.

Leaning pulls a tier that really is unlike the rest away from its truth, and the posterior's
interval then misses it up to half of the time. So a tier's interval is the one under a very wide τ.
"""

from dataclasses import dataclass

import numpy as np

from regulars.arrays import Floats
from regulars.numerics.newton import maximise
from regulars.response.likelihood import Likelihood
from regulars.response.mle import Z95

DRAWS = 2000
_TYPICAL_SPREAD = 0.2
"""The prior's median of τ, as a share of the common sensitivity."""
_WIDE = -2
"""The place among the values of τ of one that is over three times the common sensitivity."""


@dataclass(frozen=True)
class TierSlopes:
    mean: Floats  # (tiers,)
    ends: Floats  # (tiers, 2) of the 95% intervals
    draws: Floats  # (DRAWS, tiers)
    common: float  # one for all tiers
    common_draws: Floats  # (DRAWS,) each draw's tiers, pooled by their precision


def lean(slope: float, precision: Floats, pull: Floats, rng: np.random.Generator) -> TierSlopes:
    """The tiers' slopes, given that departures d from the common `slope` have the log-likelihood
    pull·d − d·precision·d/2. `precision` is (tiers, tiers) and `pull` (tiers,)."""
    tiers, error = len(pull), precision.sum() ** -0.5
    # Each value of τ below stands for an equal share of its prior.
    typical = _TYPICAL_SPREAD * max(abs(slope), 2 * error)
    spreads = typical * np.tan(np.pi / 2 * (np.arange(40) + 0.5) / 40)
    total = precision + (np.eye(tiers) - 1 / tiers) / spreads[:, None, None] ** 2
    covariance = np.linalg.inv(total)
    shift = covariance @ pull
    evidence = (shift @ pull - np.linalg.slogdet(total)[1]) / 2 - (tiers - 1) * np.log(spreads)
    weight = np.exp(evidence - evidence.max())
    weight /= weight.sum()

    # Draws come in mirrored pairs, so that their mean is close to the estimate.
    which = np.tile(rng.choice(len(spreads), DRAWS // 2, p=weight), 2)
    noise = rng.standard_normal((DRAWS // 2, tiers, 1))
    draws = shift[which] + (np.linalg.cholesky(covariance)[which] @ np.r_[noise, -noise])[..., 0]
    pooled = draws @ precision.sum(axis=0) / precision.sum()
    mean, reach = weight @ shift, Z95 * np.sqrt(covariance[_WIDE].diagonal())
    ends = np.c_[np.minimum(shift[_WIDE] - reach, mean), np.maximum(shift[_WIDE] + reach, mean)]
    return TierSlopes(
        slope + mean, slope + ends, slope + draws, slope, slope + pooled - pooled.mean()
    )


def tier_evidence(likelihood: Likelihood, common: Floats) -> tuple[Floats, Floats]:
    """`lean`'s precision and pull, from the common fit and a likelihood with a slope a tier."""
    first = likelihood.slope
    start = np.insert(common, first, [common[first]] * (likelihood.buying - first - 1))
    slopes = np.zeros(len(start), bool)
    slopes[likelihood.slope : likelihood.buying] = True

    def held_near(theta: Floats) -> tuple[float, Floats, Floats]:
        """A weak tie to the common fit keeps a tier with a handful of buyers finite."""
        value, gradient, hessian = likelihood(theta)
        away = (theta - start) * slopes
        return value - float(away @ away) / 2, gradient - away, hessian - np.diag(slopes)

    fit = maximise(held_near, start, tolerance=1e-6)
    information = -fit.hessian
    cross = information[slopes][:, ~slopes]
    others = np.linalg.pinv(information[~slopes][:, ~slopes], hermitian=True)
    tied = information[slopes][:, slopes] - cross @ others @ cross.T
    sizes, axes = np.linalg.eigh(tied)
    precision = axes * np.maximum(sizes - 1, 1e-6) @ axes.T
    return precision, (precision + np.eye(len(tied))) @ (fit.x - start)[slopes]
