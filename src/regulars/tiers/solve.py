"""From measures to a ladder, under either rule and with either solver."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from regulars.arrays import Floats
from regulars.tiers.grid import grid_of
from regulars.tiers.ladder import Ladder, total_points
from regulars.tiers.points import every_direction, promising_points
from regulars.tiers.problem import Problem
from regulars.tiers.search import search


@dataclass(frozen=True)
class Wanted:
    """The kind of ladder to find."""

    tiers: int
    by_points: bool = False
    rounded: bool = True


@dataclass(frozen=True)
class Found:
    ladder: Ladder
    coefficients: Floats  # (tiers, choices, terms)
    value: float  # of the objective in `problem.py`
    centre: Floats  # (choices, terms) that the value is for
    proved: bool = False
    gap: float | None = None  # how much better the mixed-integer program says a ladder may be


Solver: TypeAlias = Callable[[Problem, Sequence[Floats], Wanted, float], Found | None]


def find_ladder(
    problem: Problem,
    measures: Sequence[Floats],
    wanted: Wanted,
    effort: float = 0.0,
    start: Floats | None = None,
) -> Found | None:
    """The search's best ladder, if any is feasible. `start` holds points to climb from."""
    if not wanted.by_points or wanted.tiers == 1:
        return find_thresholds(problem, measures, None, wanted, effort)
    every = None if wanted.rounded and len(measures) > 1 else every_direction(measures)
    tried = every or promising_points(
        problem, measures, wanted.tiers, rounded=wanted.rounded, start=start
    )
    results = [find_thresholds(problem, measures, p, wanted, effort / len(tried)) for p in tried]
    feasible = [found for found in results if found]
    if not feasible:
        return None
    top = max(found.value for found in feasible)
    best = next(found for found in feasible if found.value > top - 1e-7)
    proved = every is not None and all(found.proved for found in feasible)
    return replace(best, proved=proved)


def find_thresholds(
    problem: Problem,
    measures: Sequence[Floats],
    points: Floats | None,
    wanted: Wanted,
    effort: float = 0.0,
) -> Found | None:
    """The best thresholds on the measures or, with `points`, on their total."""
    standings = measures if points is None else [total_points(points, measures)]
    grid = grid_of(standings, problem.least, rounded=wanted.rounded)
    best = search(problem, grid, wanted.tiers, effort)
    if best is None:
        return None
    value = best.value - (0 if points is None else problem.cost * int(np.count_nonzero(points)))
    ladder = Ladder(grid.thresholds(best.chain), points)
    return Found(ladder, best.coefficients, value, best.centre, best.proved)
