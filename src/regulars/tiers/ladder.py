"""The rule that puts a customer in a tier."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regulars.arrays import Floats, Ints


@dataclass(frozen=True)
class Ladder:
    """A customer is in the highest tier whose thresholds they all reach, so more activity never
    means a lower tier. With `points`, a tier has one threshold, on the measures' weighted sum.
    """

    thresholds: Floats  # (tiers - 1, standings); -inf where nothing is asked
    points: Floats | None = None  # (measures,) not negative

    @property
    def tiers(self) -> int:
        return len(self.thresholds) + 1

    @property
    def requirements(self) -> int:
        """How many thresholds rise from one tier to the next, and how many measures earn points."""
        below = np.vstack([np.full(self.thresholds.shape[1], -np.inf), self.thresholds])[:-1]
        earning = 0 if self.points is None else np.count_nonzero(self.points)
        return int(np.count_nonzero(self.thresholds > below) + earning)

    def standings(self, measures: Sequence[Floats]) -> Sequence[Floats]:
        """What the thresholds apply to."""
        return measures if self.points is None else [total_points(self.points, measures)]

    def tier_of(self, measures: Sequence[Floats]) -> Ints:
        """Each customer's tier. A missing measure (NaN) meets no threshold."""
        standings = self.standings(measures)
        tier = np.zeros(len(measures[0]), dtype=np.int8)
        for k, row in enumerate(self.thresholds, start=1):
            met = [standings[j] >= least for j, least in enumerate(row) if least > -np.inf]
            tier = np.where(np.logical_and.reduce(met), np.int8(k), tier)
        return tier


def total_points(points: Floats, measures: Sequence[Floats]) -> Floats:
    """A missing measure earns no points."""
    total = np.zeros(len(measures[0]))
    for weight, value in zip(points, measures, strict=True):
        total += weight * np.nan_to_num(value)
    return total
