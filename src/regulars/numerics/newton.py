"""The one optimiser of smooth likelihoods: Newton's method in a trust region, with bounds."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from regulars.arrays import Bools, Floats

Objective = Callable[[Floats], tuple[float, Floats, Floats]]
"""A point (p,) to its value, gradient (p,) and Hessian (p, p)."""


@dataclass(frozen=True)
class Optimum:
    x: Floats  # (p,)
    value: float
    hessian: Floats  # (p, p)
    free: Bools  # (p,) False where a bound holds the parameter back
    converged: bool
    evaluations: int

    def covariance(self) -> Floats:
        """The inverse of the observed information, with zeros for parameters held at a bound."""
        block = np.ix_(self.free, self.free)
        covariance = np.zeros_like(self.hessian)
        covariance[block] = np.linalg.pinv(-self.hessian[block], hermitian=True)
        return covariance


def maximise(
    objective: Objective,
    start: ArrayLike,
    *,
    lower: ArrayLike = -np.inf,
    upper: ArrayLike = np.inf,
    radius: float = 2.0,
    tolerance: float = 1e-9,
    max_evaluations: int = 200,
    last_step: float = 0.0,
) -> Optimum:
    """Climb from `start` until a full Newton step promises less than `tolerance`.

    `radius` is the longest first step, so parameters should be of order one. A trial point whose
    value is not finite is refused and the step shortened. A full step shorter than `last_step` is
    taken on trust and ends the climb, which leaves an error of about its square.
    """
    x: Floats = np.clip(np.asarray(start, dtype=np.float64), lower, upper)
    value, gradient, hessian = objective(x)
    evaluations = 1
    converged = False
    free = np.ones(len(x), dtype=bool)
    while _finite(value, gradient, hessian):
        at_lower, at_upper = x <= np.asarray(lower), x >= np.asarray(upper)
        free = ~((at_lower & (gradient <= 0)) | (at_upper & (gradient >= 0)))
        # Rounding in a sum over millions of rows hides gains below about 1e-14 of its size.
        negligible = tolerance + 1e-14 * abs(value)
        move = _step(gradient, hessian, free, 1e3)
        if converged := _gain(move, gradient, hessian) < negligible:
            break
        if converged := bool(np.linalg.norm(move) < last_step):
            x, value = np.clip(x + move, lower, upper), value + _gain(move, gradient, hessian)
            break
        if evaluations >= max_evaluations or radius < 1e-12:
            break
        move = _step(gradient, hessian, free, radius)
        # A parameter on its bound may be pushed outward by the others though its own slope is not.
        while (blocked := (at_lower & (move < 0)) | (at_upper & (move > 0))).any():
            free = free & ~blocked
            move = _step(gradient, hessian, free, radius)
        trial = np.clip(x + move, lower, upper)
        if _gain(trial - x, gradient, hessian) <= 0:
            trial = _up_to_bound(x, move, trial)
        promised = _gain(trial - x, gradient, hessian)
        length = float(np.linalg.norm(move))
        if promised <= 0:
            radius = length / 4
            continue
        with np.errstate(all="ignore"):
            reached = objective(trial)
        evaluations += 1
        ratio = (reached[0] - value + negligible) / promised if _finite(*reached) else -1.0
        if ratio > 0:
            x, (value, gradient, hessian) = trial, reached
        if ratio < 0.25:
            radius = length / 4
        elif ratio > 0.75:
            radius = max(radius, 2 * length)
    return Optimum(x, float(value), hessian, free, converged, evaluations)


def _up_to_bound(x: Floats, move: Floats, clipped: Floats) -> Floats:
    """The point at which `move` first meets a bound. Clipping alone would step off a ridge."""
    stopped = clipped != x + move
    shares = np.divide(clipped - x, move, out=np.ones_like(x), where=stopped)
    return np.where(shares == shares.min(), clipped, x + shares.min() * move)


def _finite(value: float, gradient: Floats, hessian: Floats) -> bool:
    return bool(np.isfinite(value) and np.isfinite(gradient).all() and np.isfinite(hessian).all())


def _gain(move: Floats, gradient: Floats, hessian: Floats) -> float:
    return float(gradient @ move + move @ hessian @ move / 2)


def _step(gradient: Floats, hessian: Floats, free: Bools, radius: float) -> Floats:
    """The move of the free parameters that is best for the quadratic model within `radius`.

    Curvature is taken by its size, so that the move is uphill on a saddle too.
    """
    move = np.zeros_like(gradient)
    if not free.any():
        return move
    curvature, axes = np.linalg.eigh(-hessian[np.ix_(free, free)])
    curvature = np.maximum(np.abs(curvature), 1e-14 * np.abs(curvature).max() + 1e-30)
    slope = axes.T @ gradient[free]
    damping = 0.0
    for _ in range(50):
        along = slope / (curvature + damping)
        length = np.linalg.norm(along)
        if length <= 1.01 * radius:
            break
        # Newton's method on 1/length, which is nearly linear in the damping.
        damping += (length / radius - 1) * length**2 / (along**2 / (curvature + damping)).sum()
    move[free] = axes @ along
    return move
