"""From rows about some customers to columns with an entry for every customer."""

from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl

from regulars.arrays import Floats, Ints

UNITS = 1e6
"""Values are added up in whole millionths, which gives the same sum in any row order."""


def tally(numbers: Iterable[Ints | pl.Series], size: int) -> Ints:
    """How often each number below `size` occurs."""
    counts = np.zeros(size + 1, np.int64)
    for part in numbers:
        known = part.drop_nulls().to_numpy() if isinstance(part, pl.Series) else part
        for block in _blocks(known):
            np.add.at(counts, np.minimum(known[block], size, dtype=np.intp), 1)
    return counts[:size]


def total(numbers: Ints, values: Floats, size: int) -> Floats:
    """The sum for each number below `size`."""
    sums = np.zeros(size + 1)
    for block in _blocks(numbers):
        units = np.rint(values[block] * UNITS)
        np.add.at(sums, np.minimum(numbers[block], size, dtype=np.intp), units)
    sums /= UNITS
    return sums[:size]


def _blocks(rows: Ints, size: int = 1 << 16) -> Iterator[slice]:
    """A few rows at a time, since `np.bincount` would copy them all at twice their width."""
    return (slice(start, start + size) for start in range(0, len(rows), size))


def mean(numbers: pl.Series, values: pl.Series, size: int) -> pl.Series:
    """The mean for each number below `size`, null where it has no value."""
    known = pl.DataFrame({"number": numbers, "value": values}).drop_nulls()
    number, value = known["number"].to_numpy(), known["value"].to_numpy()
    means = pl.Series(total(number, value, size)) / pl.Series(tally([number], size))
    return means.round(6).fill_nan(None)


def spread(rows: pl.DataFrame, numbers: pl.Series, size: int) -> pl.DataFrame:
    """A table of `size` rows with each of `rows` at its number, and nulls in the others."""
    position = pl.repeat(None, size, dtype=pl.UInt32, eager=True)
    position.scatter(numbers, pl.int_range(rows.height, dtype=pl.UInt32, eager=True))
    return pl.DataFrame([column.gather(position) for column in rows])
