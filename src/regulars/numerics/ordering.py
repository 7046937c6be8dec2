"""Orders of rows that do not depend on the order in the file."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from regulars.arrays import Ints


def order_by_content(columns: Sequence[NDArray[Any]]) -> Ints:
    """The rows by a hash of their values, so that equal ones are neighbours, and neither samples
    nor the rounding of sums change with the order given. Many times faster than sorting on each
    column in turn."""
    key = np.zeros(len(columns[0]), dtype=np.uint64)
    for column in columns:
        # Adding 0.0 turns −0.0 into 0.0, and fmax gives every NaN the same bits.
        key ^= np.fmax(np.add(column, 0.0, dtype=np.float64), -np.inf).view(np.uint64)
        key ^= key >> np.uint64(31)
        key *= np.uint64(0x9E3779B97F4A7C15)
    return np.argsort(key)


def timeline(customer: Ints, day: Ints) -> Ints:
    """One number that orders by customer, then day, with customers too far apart to meet."""
    line: Ints = np.left_shift(customer, 32, dtype=np.int64)
    line += day
    return line
