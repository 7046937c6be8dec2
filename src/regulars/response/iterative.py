"""The methods of Rizzo (2015, chapter 3): EM, NPM, and the naive shares that they improve on."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from regulars.arrays import Floats
from regulars.numerics.logit import fit_logit, sigmoid
from regulars.numerics.newton import maximise
from regulars.response.likelihood import Likelihood
from regulars.response.shares import fit_shares

_TOLERANCE = 1e-4
_PLAIN_STEPS = 60
_MOST_STEPS = 1500
_EXACT = 1e-13


@dataclass(frozen=True)
class Iterated:
    theta: Floats  # [β, s]
    shares: Floats  # (cells, levels)
    path: Floats  # (iterations,) s after each
    converged: bool


def em(likelihood: Likelihood) -> Iterated:
    """Spread each unseen row over the levels by its posterior, refit as if complete, and repeat."""
    seen, unseen, buying = likelihood.seen, likelihood.unseen, likelihood.buying
    cells, levels = likelihood.seen_counts.shape
    design = np.asfortranarray(
        np.vstack([likelihood.seen_design, *map(unseen.design, likelihood.doses)])
    )
    bought = np.concatenate([seen.bought, np.tile(unseen.bought, levels)])

    def step(theta: Floats) -> Floats:
        spread = likelihood.posterior(unseen, theta, likelihood.shares(theta))[1] * unseen.count
        weights = np.concatenate([seen.count, spread.ravel()])
        fit = fit_logit(design, bought, weights=weights, start=theta[:buying], tolerance=_EXACT)
        if likelihood.fixed_shares is not None:
            return fit.coefficients
        counts = np.transpose([np.bincount(unseen.cell, level, cells) for level in spread])
        shares = fit_shares(likelihood.basis, likelihood.seen_counts + counts, theta[buying:])
        return np.concatenate([fit.coefficients, shares.coefficients.ravel()])

    start = np.zeros(buying + likelihood.basis.shape[1] * (levels - 1))
    theta, path, converged = _fixed_point(step, lambda at: likelihood(at)[0], start, likelihood)
    return Iterated(theta[:buying], likelihood.shares(theta), path, converged)


def npm(likelihood: Likelihood, window: Floats) -> Iterated:
    """Alternate the NP step, which finds the shares given [β, s], and the M step, the reverse."""

    def fixed(theta: Floats) -> Likelihood:
        return likelihood.given(_local_shares(likelihood, window, theta))

    theta, path, converged = _fixed_point(
        lambda at: maximise(fixed(at), at, tolerance=_EXACT).x,
        lambda at: fixed(at)(at)[0],
        np.zeros(likelihood.buying),
        likelihood,
    )
    return Iterated(theta, _local_shares(likelihood, window, theta), path, converged)


def naive_shares(likelihood: Likelihood, window: Floats) -> Floats:
    """The recorded offers' local shares. Buyers got more than others did, so they are biased."""
    return _normalised(window @ likelihood.seen_counts)


def _local_shares(likelihood: Likelihood, window: Floats, theta: Floats) -> Floats:
    """The NP step. By Bayes' rule f(r) ∝ P(r | recorded) / P(recorded | r), locally averaged."""
    if likelihood.fixed_shares is not None:
        return likelihood.fixed_shares
    recorded = window @ recorded_if_offered(likelihood, theta)
    return _normalised(naive_shares(likelihood, window) / np.maximum(recorded, 1e-100))


def _normalised(counts: Floats) -> Floats:
    """Rows as shares. A cell with no recorded offer nearby takes everyone's shares."""
    counts = np.where(counts.any(axis=1, keepdims=True), counts, counts.sum(axis=0))
    return np.asarray(counts / counts.sum(axis=1, keepdims=True))


def recorded_if_offered(likelihood: Likelihood, theta: Floats) -> Floats:
    """Offers that would be on record if all got a level, (cells, levels). For buyers only, Σπ."""
    parts, cells = (likelihood.seen, likelihood.unseen), len(likelihood.basis)
    seen, unseen = (np.bincount(p.bought.astype(int), p.count, 2) for p in parts)
    if_not, if_bought = seen / np.maximum(seen + unseen, 1)
    buyers, size = np.zeros((len(likelihood.doses), cells)), np.zeros(cells)
    for part in parts:
        chance = sigmoid(part.log_odds(theta, likelihood.doses)) * part.count
        buyers += [np.bincount(part.cell, level, cells) for level in chance]
        size += np.bincount(part.cell, part.count, cells)
    return np.asarray(if_not * size + (if_bought - if_not) * buyers).T


def plain_start(likelihood: Likelihood) -> Floats:
    """[β, s] with no response: the logit of the outcomes on the features alone."""
    seen, unseen = likelihood.seen, likelihood.unseen
    fit = fit_logit(
        np.hstack([seen.x, unseen.x]).T,
        np.concatenate([seen.bought, unseen.bought]),
        weights=np.concatenate([seen.count, unseen.count]),
        ridge=1e-3,
        tolerance=1.0,
    )
    return np.concatenate([fit.coefficients, np.zeros(len(seen.owner))])


def _fixed_point(
    step: Callable[[Floats], Floats],
    value: Callable[[Floats], float],
    theta: Floats,
    likelihood: Likelihood,
) -> tuple[Floats, Floats, bool]:
    """Repeat `step` until [β, s] is within the tolerance of where it is heading.

    Both methods crawl where little is known of the offers, so a short step does not mean that the
    end is near: what is left is judged from the ratio of two steps. A long crawl is cut short by
    squared extrapolation (Varadhan and Roland's SQUAREM), which has the same fixed points; a leap
    that lowers `value` is taken back.
    """
    buying, slope = likelihood.buying, likelihood.slope
    path: list[float] = []
    reach = 4.0
    while len(path) < _MOST_STEPS:
        once = step(theta)
        twice = step(once)
        path += [once[slope], twice[slope]]
        move, bend = once - theta, twice - 2 * once + theta
        length = float(np.linalg.norm(move[:buying]))
        steps_left = length / max(float(np.linalg.norm(bend[:buying])), 1e-300)
        if length * max(steps_left, 1) < _TOLERANCE:
            return twice, np.array(path), True
        if len(path) < _PLAIN_STEPS:
            theta = twice
            continue
        leap = max(min(steps_left, reach, 0.25 / length), 1)
        landed = step(theta + 2 * leap * move + leap**2 * bend)
        if value(landed) >= value(theta) - 0.01:
            theta, reach = landed, max(reach, 2 * leap)
        else:
            theta, reach = twice, leap / 2
        path.append(theta[slope])
    return theta, np.array(path), False
