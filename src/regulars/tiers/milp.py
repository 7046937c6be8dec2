"""The thesis's mixed-integer program, (2.3) with (2.11) and (2.16), on HiGHS.

Customer i's loss is log(1 + Σ exp v_ic), where v_ic is the log-odds of each choice c that they did
not make against the one that they did. A big M ties v to their tier's logit. The loss is convex
and is approximated from below by tangents, so the program bounds the objective. Each ladder that it
returns is refitted exactly and adds the tangents at that fit, until the bound meets the best fit.
"""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize, sparse

from regulars.arrays import Floats, Ints
from regulars.numerics.logit import softmax
from regulars.tiers.grid import Grid, grid_of
from regulars.tiers.ladder import Ladder
from regulars.tiers.points import whole_points
from regulars.tiers.problem import Problem, evaluate
from regulars.tiers.solve import Found, Wanted, find_ladder, find_thresholds

MOST_CUSTOMERS = 20_000
CLOSED = 1e-3
"""The gap, in log-likelihood, at which the program stops."""
_REACH = 10.0  # of a coefficient from the centre, on standardised terms: a big M needs a limit
_TANGENTS = (-7, -4.5, -3, -2, -1.2, -0.4, 0.4, 1.2, 2, 3.5)
_MARGIN = 1e-3  # by which a total of points, scaled to 0-1, must miss a tier


def solve_milp(
    problem: Problem, measures: Sequence[Floats], wanted: Wanted, effort: float, seconds: float
) -> Found | None:
    """The program's ladder, with its gap, unless the search has a better one.

    That happens when time runs out, or when a tier's best logit lies beyond the program's limit on
    coefficients, as under separation. The bound cannot see past that limit, so `proved` is always
    the word of the search's enumeration, which is cheap wherever the program can finish.
    """
    searched = find_ladder(problem, measures, wanted, effort)
    if searched is None or wanted.tiers == 1:
        return searched
    best, bound = outer_approximation(problem, measures, wanted, seconds)
    if best is None or best.value < searched.value - 1e-6:
        best = searched
    gap = bound - best.value
    known = np.isfinite(gap) and gap > -CLOSED
    return replace(
        best, proved=searched.proved and gap < CLOSED, gap=max(gap, 0) if known else None
    )


def outer_approximation(
    problem: Problem, measures: Sequence[Floats], wanted: Wanted, seconds: float
) -> tuple[Found | None, float]:
    """The best ladder that the program visits in the time, and its bound on the objective."""
    deadline = time.monotonic() + seconds
    program = _Program()
    grid = grid_of(measures, problem.least, rounded=wanted.rounded)
    if wanted.by_points:
        reached, weights, spans = _points_rule(program, problem, measures, wanted.tiers)
    else:
        reached, meets = _threshold_rule(program, problem, grid, wanted.tiers)
    losses = _Losses(program, problem, reached)
    best, bound, seen = None, np.inf, set()
    while (left := deadline - time.monotonic()) > 0:
        values, least_loss = program.solve(left)
        bound = min(bound, -least_loss)
        if values is None:
            break
        tier = np.round(values[reached[1:]]).sum(axis=0).astype(int)
        found: Found | None
        if wanted.by_points:
            points = whole_points(values[weights] / spans, measures, rounded=wanted.rounded)
            found = find_thresholds(problem, measures, points, wanted, effort=1)
        else:
            chain = np.column_stack([(values[levels] < 0.5).sum(axis=1) for levels in meets])
            fit = evaluate(problem, grid, chain)
            found = Found(Ladder(grid.thresholds(chain)), fit.coefficients, fit.value, fit.centre)
        if found and (best is None or found.value > best.value):
            best = found
        if (best and bound - best.value < CLOSED) or tier.tobytes() in seen:
            break
        seen.add(tier.tobytes())
        losses.touch(tier)
    return best, bound


class _Program:
    """Variables and rows, added in whole arrays."""

    def __init__(self) -> None:
        self.variables: list[Floats] = []  # each (4, count): low, high, cost, is whole
        self.entries: list[tuple[Ints, Ints, Floats]] = []
        self.floors: list[Floats] = []

    def add(
        self, shape: Any, low: ArrayLike, high: ArrayLike, cost: ArrayLike = 0, whole: bool = False
    ) -> Ints:
        first = sum(block.shape[1] for block in self.variables)
        facts = [np.broadcast_to(fact, shape).ravel() for fact in (low, high, cost, whole)]
        self.variables.append(np.array(facts, dtype=np.float64))
        return first + np.arange(len(facts[0])).reshape(shape)

    def require(self, floor: ArrayLike, *parts: tuple[ArrayLike, Ints]) -> None:
        """Σ factor × variable ≥ floor, in a row for each place of the arrays broadcast together."""
        floor, *flat = (
            a.ravel() for a in np.broadcast_arrays(floor, *(a for p in parts for a in p))
        )
        rows = sum(map(len, self.floors)) + np.arange(len(floor))
        self.entries += [(rows, flat[i + 1], flat[i]) for i in range(0, len(flat), 2)]
        self.floors.append(floor)

    def solve(self, seconds: float) -> tuple[Floats | None, float]:
        """The best values found, and a bound on the least cost."""
        low, high, cost, whole = np.hstack(self.variables)
        rows, columns, factors = map(np.concatenate, zip(*self.entries, strict=True))
        floors = np.concatenate(self.floors)
        matrix = sparse.csr_array((factors, (rows, columns)), shape=(len(floors), len(cost)))
        result = optimize.milp(
            cost,
            integrality=whole.astype(int),
            bounds=optimize.Bounds(low, high),
            constraints=optimize.LinearConstraint(matrix, floors),
            options={"time_limit": seconds, "mip_rel_gap": 1e-7},
        )
        return result.x, -np.inf if result.mip_dual_bound is None else result.mip_dual_bound


def _reaching(program: _Program, problem: Problem, profile: Ints, tiers: int) -> Ints:
    """Binaries (tiers, profiles) for being in tier k or above, nested and with enough in each.

    Customers with the same measures share a profile, and so a tier.
    """
    counts = np.bincount(profile)
    reached = program.add((tiers, len(counts)), np.arange(tiers)[:, None] == 0, 1, whole=True)
    program.require(0, (1, reached[:-1]), (-1, reached[1:]))
    sizes = [(n, own) for n, own in zip(counts, reached.T, strict=True)]
    program.require(
        problem.least, *((n, r[:-1]) for n, r in sizes), *((-n, r[1:]) for n, r in sizes)
    )
    program.require(problem.least, *((n, r[-1]) for n, r in sizes))
    return reached


def _threshold_rule(
    program: _Program, problem: Problem, grid: Grid, tiers: int
) -> tuple[Ints, list[Ints]]:
    """Who reaches each tier (tiers, customers), and for each measure the binaries b of (2.11):
    whether a level meets a tier's threshold (tiers − 1, levels)."""
    levels, profile = np.unique(grid.levels, axis=1, return_inverse=True)
    reached = _reaching(program, problem, profile, tiers)
    meets, met = [], []
    for size, level in zip(grid.shape, levels, strict=True):
        floor = (np.arange(tiers)[:, None] == 0) | (np.arange(size) == size - 1)
        b = program.add((tiers, size), floor, 1, whole=True)
        raised = program.add((tiers - 1, 1), 0, 1, problem.cost)
        program.require(0, (1, b[:, 1:]), (-1, b[:, :-1]))
        program.require(0, (1, b[:-1]), (-1, b[1:]))
        program.require(0, (1, raised), (-1, b[:-1]), (1, b[1:]))
        program.require(0, (1, b[:, level]), (-1, reached))
        meets.append(b[1:])
        met.append((-1, b[:, level]))
    program.require(1 - len(met), (1, reached), *met)
    return reached[:, profile], meets


def _points_rule(
    program: _Program, problem: Problem, measures: Sequence[Floats], tiers: int
) -> tuple[Ints, Ints, Floats]:
    """Who reaches each tier, the weights of the measures scaled to 0-1, and those scales."""
    values, profile = np.unique(np.nan_to_num(measures), axis=1, return_inverse=True)
    spans = np.maximum(np.ptp(values, axis=1), 1e-12)
    scaled = (values - values.min(axis=1, keepdims=True)) / spans[:, None]
    reached = _reaching(program, problem, profile, tiers)
    weights, cuts = program.add(len(scaled), 0, 1), program.add((tiers - 1, 1), 0, 1)
    counted = program.add(len(scaled), 0, 1, problem.cost, whole=True)
    program.add(1, 1, 1, problem.cost * (tiers - 1))
    program.require(0, (1, counted), (-1, weights))
    for sign in (1, -1):
        program.require(sign, *((sign, weight) for weight in weights))
    program.require(-1, *zip(scaled, weights, strict=True), (-1, cuts), (-1, reached[1:]))
    program.require(_MARGIN, *zip(-scaled, weights, strict=True), (1, cuts), (2, reached[1:]))
    return reached[:, profile], weights, spans


class _Losses:
    """The objective: each customer's loss and each coefficient's penalty, held up by tangents."""

    def __init__(self, program: _Program, problem: Problem, reached: Ints) -> None:
        self.program, self.problem = program, problem
        tiers, (customers, choices) = len(reached), problem.y.shape
        # Row c of `contrast[i]` turns log-odds against the base into v_ic.
        options = np.vstack([np.zeros(choices), np.eye(choices)])
        chose = problem.y @ np.arange(1, choices + 1)
        others = np.arange(choices) + (np.arange(choices) >= chose[:, None])
        contrast = options[others] - options[chose][:, None]
        self.slopes = np.einsum("icd,it->icdt", contrast, problem.x).reshape(customers, choices, -1)
        self.at_centre = self.slopes @ problem.centre.ravel()

        self.shift = program.add((tiers, problem.centre.size), -_REACH, _REACH)
        self.penalty = program.add(self.shift.shape, 0, np.inf, 1)
        self.v = program.add((customers, choices), -np.inf, np.inf)
        self.loss = program.add(customers, 0, np.inf, 1)
        big = 2 * _REACH * np.abs(self.slopes).sum(axis=2)
        for k in range(tiers):
            member = [(-big, reached[k][:, None])]
            member += [(big, reached[k + 1][:, None])] if k + 1 < tiers else []
            logit = zip(-np.moveaxis(self.slopes, 2, 0), self.shift[k], strict=True)
            program.require(self.at_centre - big, (1, self.v), *logit, *member)
        directions = np.unique(np.vstack([np.ones(choices), np.eye(choices)]), axis=0)
        for point in _TANGENTS:
            for direction in directions:
                self._touch_loss(np.tile(np.where(direction, point, -30.0), (customers, 1)))
        for point in np.outer([-1, 1], 0.02 * 2.0 ** np.arange(8)).ravel():
            self._touch_penalty(np.full(self.shift.shape, point))

    def touch(self, tier: Ints) -> None:
        """Make the program exact for this assignment of customers to tiers."""
        fits = [self.problem.fit(tier == k)[1] for k in range(len(self.shift))]
        shift = (np.array(fits) - self.problem.centre).reshape(self.shift.shape)
        self._touch_loss(self.at_centre + (self.slopes @ shift[tier][..., None])[..., 0])
        self._touch_penalty(shift)

    def _touch_loss(self, v: Floats) -> None:
        slope, loss = softmax(v.T)
        rise = zip(-slope, self.v.T, strict=True)
        self.program.require(loss - (slope * v.T).sum(axis=0), (1, self.loss), *rise)

    def _touch_penalty(self, shift: Floats) -> None:
        if self.problem.ridge.any():
            slope = np.tile(self.problem.ridge, len(self.problem.centre)) * shift
            self.program.require(-slope * shift / 2, (1, self.penalty), (-slope, self.shift))
