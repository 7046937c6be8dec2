"""Equal rows as one, and long arrays in pieces that fit the processor's cache."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from regulars.arrays import Ints


def distinct(*columns: NDArray[Any]) -> tuple[Ints, Ints]:
    """One position of each distinct row, in sorted order, and each row's place among those."""
    rows = len(columns[0])
    key: Ints = np.zeros(rows, dtype=np.int64)
    size = 1
    for column in columns:
        codes, levels = _codes(column)
        if size * levels * rows >= 2**62:
            key, size = _codes(key)
        key *= levels
        key += codes
        size *= levels
    # Sorting the keys with the positions in their low bits is several times quicker than argsort.
    bits = rows.bit_length()
    key <<= bits
    key |= np.arange(rows)
    key.sort()
    order = key & ((1 << bits) - 1)
    key >>= bits
    is_new = np.ones(rows, dtype=bool)
    is_new[1:] = key[1:] != key[:-1]
    place = np.empty(rows, dtype=np.int64)
    place[order] = np.cumsum(is_new) - 1
    return order[is_new], place


def _codes(column: NDArray[Any]) -> tuple[Ints, int]:
    """Whole numbers from 0 that sort as the column does, and a bound on them."""
    low, high = column.min(initial=0), column.max(initial=0)
    if high - low < 2**16:
        whole = column.astype(np.int64, copy=False)
        if whole is column or (whole == column).all():
            return (whole - int(low) if low else whole), int(high - low) + 1
    levels, codes = np.unique(column, return_inverse=True)
    return codes, len(levels)


def pieces(rows: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, rows)) for start in range(0, rows, size)]


def reuse_freed_memory() -> None:
    """Stop glibc from handing each freed array back to the system, which halves a fit's time.

    It keeps blocks as large as the largest that it has freed: see M_MMAP_THRESHOLD in mallopt(3).
    """
    np.empty(16_000_000, dtype=np.uint8)


def spans(starts: Ints, lengths: Ints) -> Ints:
    """The positions start, start + 1, … of each run, one run after another."""
    positions: Ints = np.arange(lengths.sum())
    return positions + np.repeat(starts - np.cumsum(lengths) + lengths, lengths)
