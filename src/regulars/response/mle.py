"""Maximum likelihood from several starts, and the profile-likelihood interval of the sensitivity.

With offers missing the likelihood can have several peaks, or a flat ridge, so neither one start nor
the curvature at the top can be trusted.
"""

from dataclasses import dataclass

import numpy as np

from regulars.arrays import Floats
from regulars.numerics.newton import Optimum, maximise
from regulars.response.iterative import plain_start, recorded_if_offered
from regulars.response.likelihood import Likelihood
from regulars.response.shares import fit_shares

Z95 = 1.959963984540054
LIMIT = 15.0
"""Log-odds between the least and the largest offer that stand for infinity."""

_STARTS = (1.0, 4.0, -1.0, -4.0)


@dataclass(frozen=True)
class Peak:
    best: Optimum
    low: Floats | None  # the parameters at the interval's lower end; None where it has none
    high: Floats | None
    evaluations: int  # of the climb that reached the top


def find_peak(likelihood: Likelihood, inflation: float = 1.0) -> Peak:
    """The highest peak and its 95% interval, which takes in any other peak that is nearly as high.

    `inflation` is how many times the variance exceeds that of independent rows.
    """
    drop = Z95**2 / 2 * inflation
    starts = _STARTS if len(likelihood.unseen.count) else (0.0,)
    plain = plain_start(likelihood)
    peaks = [climb(likelihood, _start(likelihood, plain, slope)) for slope in starts]
    best = max(peaks, key=lambda peak: peak.value)
    rivals = sorted(
        (peak for peak in peaks if peak.value > best.value - drop),
        key=lambda peak: peak.x[likelihood.slope],
    )
    if not np.isfinite(best.value):
        return Peak(best, None, None, best.evaluations)
    low = _end(likelihood, rivals[0], -1, best.value, drop)
    high = _end(likelihood, rivals[-1], 1, best.value, drop)
    return Peak(best, low, high, best.evaluations)


def climb(likelihood: Likelihood, start: Floats) -> Optimum:
    limit = np.full(len(start), np.inf)
    limit[likelihood.slope : likelihood.buying] = LIMIT
    return maximise(likelihood, start, lower=-limit, upper=limit, tolerance=1e-7)


def _start(likelihood: Likelihood, plain: Floats, slope: float) -> Floats:
    """A start with this sensitivity, and the shares that would then give the recorded offers."""
    theta = plain.copy()
    theta[likelihood.slope] = slope
    if likelihood.fixed_shares is not None:
        return theta
    seen = likelihood.seen_counts
    counts = seen / np.maximum(recorded_if_offered(likelihood, theta), 1e-9)
    counts *= seen.sum(axis=1, keepdims=True) / np.maximum(counts.sum(axis=1, keepdims=True), 1e-9)
    return np.concatenate([theta, fit_shares(likelihood.basis, counts).coefficients.ravel()])


def _end(
    likelihood: Likelihood, peak: Optimum, side: int, top: float, drop: float
) -> Floats | None:
    """Follow the ridge from `peak` to where the profile has fallen by `drop` below `top`.

    The square root of the fall is nearly linear in the sensitivity, so secants take few steps.
    """
    slope, target = likelihood.slope, np.sqrt(drop)

    def fall(value: float) -> float:
        return float(np.sqrt(max(top - value, 0.0)))

    covariance = peak.covariance()[slope]
    is_curved = 0 < covariance[slope] < 1
    direction = covariance / covariance[slope] if is_curved else np.eye(len(peak.x))[slope]
    inside, inside_fall = peak.x, fall(peak.value)
    step = min(np.sqrt(2 * drop * covariance[slope]), 1.0) if is_curved else 0.5
    outside: Floats | None = None
    outside_fall = np.inf
    for attempt in range(60):
        if outside is None:
            room = LIMIT - side * inside[slope]
            if room < 1e-9:
                return None
            guess = inside + direction * side * min(step, room)
        else:
            part = (target - inside_fall) / (outside_fall - inside_fall)
            # Halving now and then bounds the work where the profile bends sharply.
            guess = inside + (outside - inside) * (0.5 if attempt % 4 == 3 else part)
        point = _held(likelihood, guess)
        reached, moved = fall(point.value), point.x[slope] - inside[slope]
        if abs(reached - target) < 1e-3 or abs(moved) < 1e-9:
            break
        if reached > target:
            outside, outside_fall = point.x, reached
        else:
            gain = max(reached - inside_fall, 1e-9)
            step = abs(moved) * min((target - reached) / gain, 2.0)
            direction = (point.x - inside) / moved
            inside, inside_fall = point.x, reached
    return point.x


def _held(likelihood: Likelihood, start: Floats) -> Optimum:
    """The best fit with the sensitivity held where `start` has it."""
    slack = np.full(len(start), np.inf)
    slack[likelihood.slope] = 0
    return maximise(likelihood, start, lower=start - slack, upper=start + slack, tolerance=1e-4)
