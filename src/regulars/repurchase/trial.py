"""A shop as it was known on an earlier day, with what its customers then bought."""

from dataclasses import dataclass

import numpy as np

from regulars.arrays import Floats, Ints
from regulars.repurchase.record import Record

_FEWEST_REPEATS = 20


@dataclass(frozen=True)
class Trial:
    record: Record
    days: int  # for which the future is known
    buyer: Ints  # (later purchases,) among the record's customers
    after: Ints  # (later purchases,) days after the record's, from 1

    @property
    def is_telling(self) -> bool:
        """Whether there was enough to fit a model to."""
        return self.days >= 7 and len(self.record.day) - len(self.record) >= _FEWEST_REPEATS

    def counts(self) -> Floats:
        return np.bincount(self.buyer, minlength=len(self.record)).astype(np.float64)

    def daily(self) -> Floats:
        return np.bincount(self.after - 1, minlength=self.days).astype(np.float64)
