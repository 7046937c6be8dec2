"""The fast solver: enumerate where that is affordable; otherwise screen, refit and polish."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from regulars.arrays import Floats, Ints
from regulars.tiers.chains import Steps, best_chains, steps_among
from regulars.tiers.grid import Grid, at_or_above
from regulars.tiers.polish import move_measure, polish
from regulars.tiers.problem import Problem, Solution, evaluate
from regulars.tiers.shortlist import Promise, neighbours, promising_chains

_SCREEN_CORNERS = 15_000
_SCREEN_NUMBERS = 1_500_000  # in the table of sums
_SHORTLIST = 1 / 16  # of the effort, where that does not reach to a proof
_COARSE = 6  # candidates for each measure
_FEW_CUSTOMERS = 8000


def search(problem: Problem, grid: Grid, tiers: int, effort: float = 0.0) -> Solution | None:
    """The best ladder found, or None if no chain gives every tier enough customers.

    `effort` is roughly the seconds that may go on exact fits of ladders that do not win.
    """
    if tiers == 1:
        only = evaluate(problem, grid, np.zeros((0, len(grid.shape)), dtype=int))
        return replace(only, proved=True)
    fits = int(effort / problem.seconds_per_fit())
    exact = _ExactFits(problem, grid, tiers)
    if (steps := exact.all_steps(fits)) is not None:
        best = exact.best(steps)
        return best and replace(best, proved=True)

    fits = int(fits * _SHORTLIST)
    promises = _screened(problem, grid, tiers, most=max(fits // (3 * tiers), 1))
    if not promises:
        return None
    if len(promises) == 1:
        return _screened_again(problem, grid, _polished(problem, grid, promises[0]))
    problem = problem.centred_at(promises[0].centre)
    exact = _ExactFits(problem, grid, tiers)
    best = polish(problem, grid, exact.among(np.vstack([promise.chain for promise in promises])))
    # With weak signals a move pays only once the logits follow it, which polishing cannot see.
    distance = 1
    while len(exact.known) < 4 * fits and distance < max(grid.shape):
        reached = exact.among(neighbours(best.chain, grid.shape, distance))
        if reached.value > best.value + 1e-7:
            best, distance = polish(problem, grid, reached), 1
        else:
            distance *= 2
    return _screened_again(problem, grid, best)


def _polished(problem: Problem, grid: Grid, promise: Promise) -> Solution:
    problem = problem.centred_at(promise.centre)
    return polish(problem, grid, evaluate(problem, grid, promise.chain, promise.coefficients))


def _screened_again(problem: Problem, grid: Grid, best: Solution) -> Solution:
    """On a thinned grid, two corners may be spent on nearing one that it lacks. Once polishing has
    found that one, the screen can put the other to better use."""
    if _is_coarse(problem, grid) and (
        promise := _best_of_pairs(problem, grid, len(best.chain) + 1)
    ):
        best = max(best, _polished(problem, grid, promise), key=lambda solution: solution.value)
    while np.prod(grid.shape, dtype=float) > _most_corners(problem, grid):
        promises = _screened(problem, grid, len(best.chain) + 1, keeping=best.chain)
        if not promises or np.array_equal(promises[0].chain, best.chain):
            break
        reached = _polished(problem, grid, promises[0])
        if reached.value <= best.value + 1e-7 or np.array_equal(reached.chain, best.chain):
            break
        best = reached
    return best


def _is_coarse(problem: Problem, grid: Grid) -> bool:
    """Whether few customers leave the screen only a few candidates for each of many measures."""
    wanted = np.prod(np.minimum(grid.shape, _COARSE), dtype=float)
    is_small = len(grid.shape) > 2 and len(problem.y) < _FEW_CUSTOMERS
    return is_small and bool(wanted > _most_corners(problem, grid))


def _best_of_pairs(problem: Problem, grid: Grid, tiers: int) -> Promise | None:
    """Any two measures can be screened finely where all of them together cannot."""
    promises = []
    for pair in combinations(range(len(grid.shape)), 2):
        thin = grid.on(pair).thinned(_COARSE**3)
        for promise in promising_chains(problem, thin, tiers):
            thresholds = np.full((tiers - 1, len(grid.shape)), -np.inf)
            thresholds[:, pair] = thin.thresholds(promise.chain)
            promises.append(replace(promise, chain=grid.chain(thresholds)))
    return max(promises, key=lambda promise: promise.gain, default=None)


def _most_corners(problem: Problem, grid: Grid) -> int:
    """What the screen can take: no more corners than customers, either."""
    most = min(_SCREEN_CORNERS, _SCREEN_NUMBERS // problem.centre.size**2)
    return min(most, 100 * len(grid.shape) ** 4, max(len(problem.y), 200))


def _screened(
    problem: Problem, grid: Grid, tiers: int, most: int = 1, keeping: Ints | None = None
) -> list[Promise]:
    corners = _most_corners(problem, grid)
    thin = grid.thinned(corners, keeping)
    if keeping is not None and np.prod(thin.shape) > corners:
        return []
    if promises := promising_chains(problem, thin, tiers, most):
        return [replace(p, chain=grid.chain(thin.thresholds(p.chain))) for p in promises]
    # A tight minimum share may be met only by thresholds that thinning left out.
    floor = np.zeros((tiers - 1, len(grid.shape)), dtype=int)
    no_gains = np.zeros((tiers - 1, len(problem.y)))
    single = (move_measure(problem, grid, floor, j, no_gains) for j in range(len(grid.shape)))
    return [Promise(0.0, chain, problem.centre) for chain in single if chain is not None]


class _ExactFits:
    """Dynamic programming on exact fits, each set of customers being fitted once."""

    def __init__(self, problem: Problem, grid: Grid, tiers: int) -> None:
        self.problem, self.grid, self.tiers = problem, grid, tiers
        self.known: dict[bytes, tuple[float, Floats]] = {}

    def all_steps(self, most: int) -> Steps | None:
        """Every tier that any ladder could have, unless there are over `most`."""
        shape = self.grid.shape
        if np.prod(shape, dtype=float) > (most if self.tiers == 2 else min(most, 2000)):
            return None
        corners = np.indices(shape).reshape(len(shape), -1).T
        cell = np.ravel_multi_index(tuple(self.grid.levels), shape)
        above = at_or_above(np.bincount(cell, minlength=len(corners)).reshape(shape), len(shape))
        steps = steps_among(corners, above.ravel(), len(cell), self.problem.least, self.tiers)
        return steps if len(steps.lower) <= most else None

    def among(self, corners: Ints) -> Solution:
        """The best ladder on `corners`, which must hold a feasible one."""
        corners = np.unique(corners, axis=0)
        above = np.array([self.grid.tier_of(corner[None]).sum() for corner in corners])
        customers = len(self.problem.y)
        best = self.best(steps_among(corners, above, customers, self.problem.least, self.tiers))
        assert best is not None
        return best

    def best(self, steps: Steps) -> Solution | None:
        bounds = np.vstack([steps.corners, self.grid.shape])
        value = np.array(
            [self._fit(*bounds[[a, b]])[0] for a, b in zip(steps.lower, steps.upper, strict=True)]
        )
        for total, chain in best_chains(
            steps, value - self.problem.cost * steps.raised(), self.tiers, 1
        ):
            path = [bounds[0], *chain, bounds[-1]]
            betas = [self._fit(path[k], path[k + 1])[1] for k in range(self.tiers)]
            return Solution(chain, np.array(betas), total, self.problem.centre)
        return None

    def _fit(self, lower: Ints, upper: Ints) -> tuple[float, Floats]:
        among = self.grid.tier_of(np.array([lower, upper])) == 1
        key = np.packbits(among).tobytes()
        if key not in self.known:
            self.known[key] = self.problem.fit(among)
        return self.known[key]
