"""The customers that a ladder is fitted on or applied to."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from regulars.arrays import Bools, Floats, Ints

_BLOCK = 65_536


@dataclass(frozen=True)
class Customers:
    """Some rows of a set of columns. Nothing is copied until a column is asked for."""

    columns: Sequence[NDArray[Any]]  # each (everyone,), numbers with NaN where missing
    outcome: Ints  # (everyone,) 0 for nothing bought, else the choice from 1 to `choices`
    rows: Ints
    choices: int = 1

    def __len__(self) -> int:
        return len(self.rows)

    def column(self, number: int) -> Floats:
        return self.columns[number][self.rows].astype(np.float64, copy=False)

    def several(self, numbers: Sequence[int]) -> list[Floats]:
        return [self.column(number) for number in numbers]

    def chose(self) -> Ints:
        return self.outcome[self.rows]

    def y(self) -> Bools:
        """(customers, choices), as the logit takes it."""
        return np.asarray(self.chose()[:, None] == np.arange(1, self.choices + 1))

    def take(self, positions: Ints | slice) -> "Customers":
        return replace(self, rows=self.rows[positions])

    def blocks(self) -> Iterator[tuple[slice, "Customers"]]:
        for first in range(0, len(self), _BLOCK):
            positions = slice(first, first + _BLOCK)
            yield positions, self.take(positions)

    def sample(self, most: int, rng: np.random.Generator) -> "Customers":
        if len(self) <= most:
            return self
        return self.take(np.sort(rng.choice(len(self), most, replace=False)))


def rows_of(x: Floats, rows: Ints) -> Floats:
    """`x[rows]`, kept in Fortran order."""
    return x.T.take(rows, axis=1).T


def folds_of(outcome: Ints, folds: int, rng: np.random.Generator) -> Ints:
    """A random fold for each customer, with each outcome spread evenly."""
    fold = np.empty(len(outcome), dtype=int)
    fold[np.lexsort((rng.random(len(outcome)), outcome))] = np.arange(len(outcome)) % folds
    return fold
