"""Covariates as clocks: in each period of a customer's life, time runs exp(effects · values) fast.

A covariate that never changes is the case of one period for each customer.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regulars.arrays import Floats, Ints
from regulars.repurchase.grouping import spans


@dataclass(frozen=True)
class Covariates:
    """Periods of constant values, sorted by row, then age. A row's first starts at age 0."""

    periods: Ints  # (rows,) how many each row has
    start: Floats  # (periods,) age
    used: Floats  # (periods,) time in which the customer could have bought, up to `start`
    values: Floats  # (covariates, periods)
    at_purchases: Floats  # (covariates, rows) summed over the repeat purchases

    @cached_property
    def first(self) -> Ints:
        return np.cumsum(self.periods) - self.periods

    @cached_property
    def row(self) -> Ints:
        return np.repeat(np.arange(len(self.periods)), self.periods)

    @property
    def vary(self) -> bool:
        return len(self.start) > len(self.periods)

    def take(self, rows: Ints | slice) -> "Covariates":
        kept = spans(self.first[rows], self.periods[rows])
        return Covariates(
            self.periods[rows],
            self.start[kept],
            self.used[kept],
            self.values[:, kept],
            self.at_purchases[:, rows],
        )

    def period(self, row: Ints, age: Floats) -> Ints:
        """The period in force just before `age`."""
        if not self.vary:
            return row
        span = self.start.max() + 2
        sought = row * span + np.minimum(age, span - 1)
        latest: Ints = np.searchsorted(self.row * span + self.start, sought) - 1
        return np.maximum(latest, self.first[row], out=latest)

    def accumulate(self, pace: Floats, starts: Floats, period: Ints, time: Floats) -> Floats:
        """The integral of `pace` (…, periods) up to `time`, on a clock that reads `starts`."""
        within: Floats = pace[..., period] * (time - starts[period])
        if not self.vary:
            return within
        whole = pace * self._lengths(starts)
        before: Floats = np.cumsum(whole, axis=-1) - whole
        return (before - before[..., self.first[self.row]])[..., period] + within

    def share_out(self, weights: Floats, starts: Floats, period: Ints, time: Floats) -> Floats:
        """The transpose of `accumulate`: the weighted time that is spent in each period."""
        size = len(starts)
        within = np.bincount(period, weights * (time - starts[period]), size)
        passed = np.cumsum(np.bincount(period, weights, size))
        later = passed[(self.first + self.periods - 1)[self.row]] - passed
        shares: Floats = later * self._lengths(starts) + within
        return shares

    def _lengths(self, starts: Floats) -> Floats:
        """Of each period; 0 for a row's last, which has no end."""
        return np.maximum(np.diff(starts, append=0), 0)
