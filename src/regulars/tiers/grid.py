"""Candidate thresholds, and where each customer stands among them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from regulars.arrays import Floats, Ints

# From the roundest to the least round: the first wins where several make the same split.
_ROUND = (1, 5, 2, 3, 4, 6, 8, 7, 9, 1.5, 2.5, 7.5, 1.2, 3.5, 4.5)
_FEW_CANDIDATES = 5


@dataclass(frozen=True)
class Grid:
    """A customer's level on a measure is the highest candidate that they reach.

    A *corner* (measures,) holds a level for each measure, and takes the customers who reach them
    all. A *chain* (tiers − 1, measures) of rising corners is a ladder.
    """

    candidates: tuple[Floats, ...]  # rising; the first is -inf, which asks for nothing
    levels: Ints  # (measures, customers)

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(values) for values in self.candidates)

    def thresholds(self, chain: Ints) -> Floats:
        return np.column_stack([values[chain[:, j]] for j, values in enumerate(self.candidates)])

    def chain(self, thresholds: Floats) -> Ints:
        """The chain that puts these customers in the tiers that `thresholds` do."""
        return np.column_stack(
            [np.searchsorted(values, thresholds[:, j]) for j, values in enumerate(self.candidates)]
        )

    def tier_of(self, chain: Ints) -> Ints:
        tier = np.zeros(self.levels.shape[1], dtype=np.int8)
        for corner in chain.astype(self.levels.dtype):
            tier += (self.levels >= corner[:, None]).all(axis=0)
        return tier

    def on(self, measures: Sequence[int], rows: Ints | slice = slice(None)) -> "Grid":
        """The grid of some of the measures, for some of the customers."""
        candidates = tuple(self.candidates[j] for j in measures)
        return Grid(candidates, self.levels[list(measures)][:, rows])

    def thinned(self, cells: int, keeping: Ints | None = None) -> "Grid":
        """A grid of at most about `cells` corners, with candidates near even quantiles.

        The thresholds of the chain `keeping` stay among them.
        """
        chain = np.zeros((1, len(self.shape)), dtype=int) if keeping is None else keeping
        kept = [np.union1d(0, levels) for levels in chain.T]
        held = np.array([len(levels) for levels in kept])
        added, fewest = max(self.shape), 2 if keeping is None else 0
        sizes = np.array(self.shape)
        while sizes.prod(dtype=float) > cells and added > fewest:
            added = min(added - 1, int(added * 0.9) + 1)
            sizes = np.minimum(self.shape, held + added)
        if (sizes == self.shape).all():
            return self
        candidates, levels = [], []
        for values, level, own, size in zip(self.candidates, self.levels, kept, sizes, strict=True):
            spread = _spread(np.bincount(level, minlength=len(values)), own, size)
            candidates.append(values[spread])
            coarse = np.searchsorted(spread, np.arange(len(values)), "right") - 1
            levels.append(coarse.astype(level.dtype)[level])
        return Grid(tuple(candidates), np.array(levels))


def grid_of(measures: Sequence[Floats], least: int, *, rounded: bool) -> Grid:
    """Every observed value, or every round number, that leaves `least` customers at or above.

    A round number that nearly everyone reaches is not worth printing, and is left out.
    """
    customers, candidates = len(measures[0]), []
    most = customers - (max(min(least, customers // 100), 1) if rounded else 1)
    for measure in measures:
        ranked = np.sort(measure[~np.isnan(measure)])
        values = _round_candidates(ranked) if rounded and len(ranked) else np.unique(ranked)
        above = len(ranked) - np.searchsorted(ranked, values)
        candidates.append(np.append(-np.inf, values[(above >= least) & (above <= most)]))
    kind = np.int8 if max(map(len, candidates)) < 100 else np.int32
    levels = np.empty((len(measures), customers), dtype=kind)
    for level, values, measure in zip(levels, candidates, measures, strict=True):
        level[:] = np.searchsorted(values[1:], np.fmax(measure, -np.inf), "right")
    return Grid(tuple(candidates), levels)


def at_or_above(cells: NDArray[Any], measures: int) -> NDArray[Any]:
    """Sums by cell, whose first axes are the grid's, turned in place into sums by corner."""
    for axis in range(measures):
        slices = np.moveaxis(cells[..., None], axis, 0)
        for level in range(len(slices) - 2, -1, -1):
            slices[level] += slices[level + 1]
    return cells


def _spread(counts: Ints, kept: Ints, most: int) -> Ints:
    """`most` levels: the `kept` ones, and others that split the fullest stretch in two."""
    below = np.append(0, np.cumsum(counts))
    kept = np.append(kept, len(counts))
    while len(kept) <= most:
        widest = np.argmax(np.diff(below[kept]) * (np.diff(kept) > 1))
        low, high = kept[widest], kept[widest + 1]
        middle = np.searchsorted(below, (below[low] + below[high]) / 2)
        kept = np.insert(kept, widest + 1, np.clip(middle, low + 1, high - 1))
    return kept[:-1]


def _round_candidates(ranked: Floats) -> Floats:
    """Round numbers that split the sorted values in different ways."""
    whole = bool((ranked == np.round(ranked)).all())
    low, high = np.quantile(ranked, [0.01, 0.99], method="nearest")
    top = int(np.log10(max(abs(low), abs(high), 1e-12)))
    numbers = [float(f"{digits}e{power}") for digits in _ROUND for power in range(top, top - 5, -1)]
    if low < 0:
        numbers = [0.0, *(sign * number for number in numbers for sign in (1, -1))]
    found = _different_splits(ranked, numbers, whole)
    if len(found) < _FEW_CANDIDATES and high > low:
        # A narrow range far from zero, such as years, is ruled like an axis instead.
        power = int(np.floor(np.log10((high - low) / 3)))
        ticks = range(int(low / 10.0**power), int(high / 10.0**power) + 2)
        found = _different_splits(ranked, numbers + [float(f"{t}e{power}") for t in ticks], whole)
    return found


def _different_splits(ranked: Floats, numbers: list[float], whole: bool) -> Floats:
    values = np.array(numbers)
    values = values[(values > ranked[0]) & (values <= ranked[-1])]
    values = values[values == np.round(values)] if whole else values
    first: Ints = np.unique(np.searchsorted(ranked, values), return_index=True)[1]
    return np.asarray(values[first], dtype=np.float64)
