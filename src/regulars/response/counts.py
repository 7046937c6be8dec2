"""The response in numbers of purchases, and the share of it that lasts.

Profit follows the number of purchases. The chance of buying at all understates its lift, since
customers who look alike buy at different rates and the keen ones would have bought once anyway.
So an offer r is taken to multiply a tier's purchases by exp(k·r), and k solves

    Σ w·(r − r̄)·(purchases·exp(−k·r) − μ) = 0,

where r̄ is the mean offer among comparable customers. Random offers make this valid for any
expected purchases μ and weights w that come from before the offer; good ones make it precise.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regulars.arrays import Bools, Floats, Ints
from regulars.numerics.hump import hump
from regulars.response.balance import centred
from regulars.response.bend import Bend, fit_bend
from regulars.response.by_tier import TierSlopes, lean
from regulars.response.rows import level_of, offer_levels

_LARGEST_LIFT = 8.0
"""Of the log of the lift between the least and the largest offer."""
_CLEAR_LIFT = 3.3
"""Standard errors. The lasting share of a lift that may be luck is anything from none to all."""


@dataclass(frozen=True)
class Counted:
    """A row for each offer."""

    offer: Floats
    stratum: Ints  # comparable customers
    tier: Ints
    peer: Ints  # a group with like prospects
    customer: Ints
    first: Ints  # purchases in the offer's window
    later: Ints  # purchases in the two windows after it
    followed: Bools  # those two are over, and no other offer fell in them

    @cached_property
    def contrast(self) -> Floats:
        """r − r̄."""
        return centred(self.offer, self.stratum)


@dataclass(frozen=True)
class Lasting:
    share: float  # from 0 to 1
    draws: Floats  # paired with the draws of the slopes


@dataclass(frozen=True)
class Purchased:
    slopes: TierSlopes  # k
    offer_range: tuple[float, float]
    bend: Bend
    lasting: Lasting | None  # None until offers that differ have been followed
    misfit: float  # how many times the variance was raised because the arms stray from the curve


@dataclass(frozen=True)
class _Solution:
    slope: float  # k
    steepness: float  # minus the equation's derivative in k
    precision: Floats  # (rows,) w
    expected: Floats  # (rows,) μ
    gap: Floats  # (rows,) purchases·exp(−k·r) − μ


def count_response(rows: Counted, tiers: int, rng: np.random.Generator) -> Purchased | None:
    """None if k has no solution, as when an arm has no purchases."""
    if (solved := _solve(rows)) is None:
        return None
    scores = solved.precision * rows.contrast * solved.gap
    clustering = inflation(scores, rows.customer)
    levels = offer_levels(*np.unique(rows.offer, return_counts=True))
    bend, misfit = _shape(rows, solved, levels, clustering, rng)
    slopes = _tier_slopes(rows, solved, scores, tiers, clustering * misfit, rng)
    paired = (slopes.common_draws - solved.slope) / slopes.common_draws.std()
    tried = float(levels[0]), float(levels[-1])
    return Purchased(slopes, tried, bend, _lasting(rows, scores, paired, rng), misfit)


def _solve(rows: Counted) -> _Solution | None:
    """Newton's method on the equation for k."""
    precision = _weights(rows.first, rows.peer)
    # Σ weight·(values − their peers' mean) is Σ (weight − its peers' mean)·values.
    weight = centred(precision * rows.contrast, rows.peer)
    above = rows.offer - rows.offer.mean()
    slope, span = 0.0, float(np.ptp(rows.offer))
    for _ in range(50):
        plain = rows.first * np.exp(-slope * above)
        steepness = float(weight @ (plain * above))
        if steepness <= 0 or abs(slope) * span > _LARGEST_LIFT:
            break
        move = float(np.clip(weight @ plain / steepness, -1 / span, 1 / span))
        if abs(move) * span < 1e-3:
            expected = _peer_mean(plain, rows.peer)
            return _Solution(slope, steepness, precision, expected, plain - expected)
        slope += move
    return None


def _tier_slopes(
    rows: Counted,
    solved: _Solution,
    scores: Floats,
    tiers: int,
    widening: float,
    rng: np.random.Generator,
) -> TierSlopes:
    """Each tier's k, one Newton step from the common one. `widening` multiplies the variance."""
    information = solved.precision * rows.contrast**2 * solved.expected
    steep = np.bincount(rows.tier, information, tiers)
    steep *= solved.steepness / steep.sum()
    # A small tier's own scatter can be nil by luck; purchases scatter at least as Poisson's do.
    dispersion = min(1, float(solved.gap @ solved.gap / solved.expected.sum()))
    least = np.bincount(rows.tier, solved.precision * information, tiers) * dispersion
    variance = (np.maximum(np.bincount(rows.tier, scores**2, tiers), least) + 1e-12) * widening
    pull = steep * np.bincount(rows.tier, scores, tiers) / variance
    return lean(solved.slope, np.diag(steep**2 / variance), pull, rng)


def _shape(
    rows: Counted, solved: _Solution, levels: Floats, clustering: float, rng: np.random.Generator
) -> tuple[Bend, float]:
    """The curve's bend, and the misfit that is left after it."""
    curved = centred(hump(rows.offer, levels[0], levels[-1]), rows.stratum)
    information, residual = solved.precision * solved.expected, solved.precision * solved.gap
    bend, left = fit_bend(
        rows.contrast, curved, information, residual, solved.slope, clustering, rng
    )
    return bend, _misfit(rows, levels, left, clustering)


def _misfit(rows: Counted, levels: Floats, residual: Floats, clustering: float) -> float:
    """Finney's heterogeneity factor: the arms' χ² about the curve per degree of freedom, if that is
    beyond chance. A curve that misses the offers tried says little about those between them."""
    if len(levels) < 3:
        return 1.0
    arm, residual = level_of(rows.offer, levels), centred(residual, rows.stratum)
    variance = np.maximum(np.bincount(arm, residual**2), np.bincount(arm) * residual.var())
    freedom = len(levels) - 2
    ratio = float((np.bincount(arm, residual) ** 2 / (variance + 1e-12)).sum()) / freedom
    # Wilson and Hilferty's approximation to the top 1% of χ² over its degrees of freedom.
    chance = (1 - 2 / 9 / freedom + 2.326 * (2 / 9 / freedom) ** 0.5) ** 3
    return ratio / clustering if ratio / clustering > chance else 1.0


def _lasting(
    rows: Counted, scores: Floats, paired: Floats, rng: np.random.Generator
) -> Lasting | None:
    """Purchases added over three windows, as a share of those added in the first."""
    kept = rows.followed
    if not kept.any() or np.ptp(rows.offer[kept]) == 0:
        return None
    peer, first, later = rows.peer[kept], rows.first[kept], rows.later[kept]
    weight = _weights(later, peer) * rows.contrast[kept]
    by_customer = np.empty((3, rows.customer.max() + 1))
    by_customer[0] = np.bincount(rows.customer, scores)
    for sums, purchases in zip(by_customer[1:], (first, later), strict=True):
        sums[:] = np.bincount(rows.customer[kept], weight * centred(purchases, peer), len(sums))
    covariance = by_customer @ by_customer.T
    # Given the draw of the slope, the two sums have the usual conditional normal distribution.
    shared = covariance[0, 1:] / np.sqrt(covariance[0, 0] + 1e-12)
    rest = covariance[1:, 1:] - np.outer(shared, shared)
    noise = rng.multivariate_normal(np.zeros(2), rest, len(paired), check_valid="ignore")
    added = by_customer[1:].sum(axis=1)
    now, after = np.vstack([added, added + paired[:, None] * shared + noise]).T
    share = np.where(now > 0, np.clip(1 + after / np.maximum(now, 1e-12), 0, 1), 0.0)
    if now[0] < _CLEAR_LIFT * np.sqrt(covariance[1, 1]):
        return Lasting(float(share[0]), rng.integers(0, 2, len(paired)).astype(np.float64))
    return Lasting(float(share[0]), share[1:])


def inflation(scores: Floats, customer: Ints) -> float:
    """How many times the variance of Σ scores grows when each customer's rows go together."""
    return max(1.0, float((np.bincount(customer, scores) ** 2).sum() / (scores @ scores + 1e-12)))


def _peer_mean(values: Floats | Ints, peer: Ints) -> Floats:
    return np.asarray(np.bincount(peer, values) / np.maximum(np.bincount(peer), 1))[peer]


def _weights(purchases: Floats | Ints, peer: Ints) -> Floats:
    """Mean over variance, for a variance of μ + φμ²: the keenest customers scatter the most."""
    mean = _peer_mean(purchases, peer)
    excess = max(float(((purchases - mean) ** 2 - mean).sum() / (mean @ mean + 1e-12)), 0.0)
    return 1 / (1 + excess * mean)
