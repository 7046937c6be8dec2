"""The hyperplane rule: whole points for each measure, and tiers by their total."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

import numpy as np

from regulars.arrays import Floats, Ints
from regulars.tiers.grid import grid_of
from regulars.tiers.ladder import total_points
from regulars.tiers.problem import Problem
from regulars.tiers.shortlist import promising_chains

_SCREENED_ON = 30_000
_CUTS = 30
_FINALISTS = 3
_FEW_PROFILES = 150


def promising_points(
    problem: Problem,
    measures: Sequence[Floats],
    tiers: int,
    *,
    rounded: bool,
    start: Floats | None = None,
) -> list[Floats]:
    """The best few weights, by climbing the screen over small whole numbers.

    Each measure's weight is in its own power of ten, so that reviews and spend can both count.
    """
    rows = np.arange(0, len(problem.y), -(-len(problem.y) // _SCREENED_ON))
    problem, measures = problem.take(rows), [np.nan_to_num(m[rows]) for m in measures]
    units = _units(measures)
    most = 10 if rounded else 200
    gains: dict[tuple[int, ...], float] = {}

    def screen(weights: Ints) -> None:
        key = tuple(weights // max(np.gcd.reduce(weights), 1))
        if key not in gains and min(key) >= 0 and 0 < max(key) <= most:
            total = total_points(np.array(key) * units, measures)
            grid = grid_of([total], problem.least, rounded=False).thinned(_CUTS)
            chains = promising_chains(replace(problem, cost=0), grid, tiers)
            gain = chains[0].gain if chains else -np.inf
            gains[key] = gain - problem.cost * np.count_nonzero(key)

    if start is None:
        for weights in (np.ones(len(units), int), *np.eye(len(units), dtype=int)):
            screen(weights)
    else:
        screen(_nearest_whole(start / units, most))
    climbed = None
    while climbed != (best := max(gains, key=gains.__getitem__)):
        for weights in _moves(np.array(best)):
            screen(weights)
        climbed = best
    ranked = sorted(gains, key=gains.__getitem__, reverse=True)[:_FINALISTS]
    return [_lowest_terms(np.array(key) * units) for key in ranked]


def every_direction(measures: Sequence[Floats]) -> list[Floats] | None:
    """Weights for every order in which points can rank the customers, where those are few: one
    measure, or two of whole numbers with few distinct pairs."""
    if len(measures) == 1:
        return [np.ones(1)]
    if len(measures) > 2 or any(len(np.unique(m)) > _FEW_PROFILES for m in measures):
        return None
    profiles = np.unique(np.nan_to_num(np.column_stack(measures)), axis=0)
    if len(profiles) > _FEW_PROFILES or (profiles % 1).any():
        return None
    gaps = np.unique((profiles[:, None] - profiles).reshape(-1, 2), axis=0)
    # Two customers swap ranks at the weights under which their totals tie.
    ties = sorted({Fraction(int(-b), int(a)) for a, b in gaps if a > 0 > b})
    if len(ties) > _FEW_PROFILES:
        return None
    edges = np.array([(0, 1), *(tie.as_integer_ratio() for tie in ties), (1, 0)])
    between = [edges[0], edges[-1], *(low + high for low, high in pairwise(edges))]
    return sorted((_lowest_terms(weights) for weights in between), key=np.sum)


def whole_points(weights: Floats, measures: Sequence[Floats], *, rounded: bool) -> Floats:
    """Whole points in nearly the proportions of `weights`."""
    units = _units([np.nan_to_num(measure) for measure in measures])
    whole = (
        _nearest_whole(weights / units, 10)
        if rounded
        else np.round(1e6 * weights / units / (weights / units).max())
    )
    return _lowest_terms(whole * units)


def _units(measures: Sequence[Floats]) -> Floats:
    spreads = np.array([measure.std() or 1.0 for measure in measures])
    return np.asarray(10 ** np.minimum(np.round(np.log10(spreads.max() / spreads)), 9))


def _moves(weights: Ints) -> Iterator[Ints]:
    for step in np.eye(len(weights), dtype=int):
        yield weights * (1 - step)
        for scale, size in ((1, 1), (1, 2), (1, 5), (2, 1), (3, 1)):
            yield scale * weights + size * step
            yield scale * weights - size * step
    for largest in range(1, min(weights.max(), 11)):
        yield np.round(weights * largest / weights.max()).astype(int)


def _nearest_whole(weights: Floats, most: int) -> Ints:
    scaled = np.outer(np.arange(1, most + 1), weights / weights.max())
    error = np.abs(np.round(scaled) - scaled).max(axis=1) / np.arange(1, most + 1)
    return np.asarray(np.round(scaled[error.round(9).argmin()]), dtype=int)


def _lowest_terms(points: Floats | Ints) -> Floats:
    whole = np.round(points).astype(np.int64)
    return np.asarray(whole / np.gcd.reduce(whole), dtype=np.float64)
