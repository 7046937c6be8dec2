"""What the models need to know of each customer. Times are ages: time since the first purchase."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from regulars.arrays import Floats, Ints
from regulars.repurchase.covariates import Covariates
from regulars.repurchase.grouping import distinct


@dataclass(frozen=True)
class Clock:
    """Time that passes faster on busy days. Time 0 is the end of today."""

    start: int  # the time at which the first of the days begins
    index: Floats  # (days,) pace on each day; the last holds for ever

    @cached_property
    def _elapsed(self) -> Floats:
        return np.cumsum(self.index) - self.index

    def at(self, time: Floats) -> Floats:
        since = time - self.start
        day = np.clip(since.astype(np.int64), 0, len(self.index) - 1)
        return self._elapsed[day] + self.index[day] * (since - day)


class Activity(NamedTuple):
    """Signs of life other than purchases, each (rows,)."""

    events: Ints  # seen between the ages `since` and `until`
    since: Floats
    until: Floats
    last: Floats  # age at the last of them, or 0

    def take(self, rows: Ints | slice) -> "Activity":
        return Activity(self.events[rows], self.since[rows], self.until[rows], self.last[rows])


@dataclass(frozen=True)
class Histories:
    """A row for each customer, or for each set of customers with equal histories."""

    frequency: Ints  # (rows,) repeat purchases
    recency: Floats  # (rows,) age at the last purchase
    age: Floats  # (rows,) today
    customers: Floats  # (rows,) how many have this history
    clock: Clock | None = None
    pause: float = 0  # time after each purchase in which no other can be made
    paused: Floats | None = None  # (rows,) clock time lost to pauses before the last purchase
    activity: Activity | None = None
    covariates: Covariates | None = None

    def __len__(self) -> int:
        return len(self.age)

    def take(self, rows: Ints | slice) -> "Histories":
        return replace(
            self,
            frequency=self.frequency[rows],
            recency=self.recency[rows],
            age=self.age[rows],
            customers=self.customers[rows],
            paused=None if self.paused is None else self.paused[rows],
            activity=self.activity and self.activity.take(rows),
            covariates=self.covariates and self.covariates.take(rows),
        )

    def with_customers(self, customers: Floats | Ints) -> "Histories":
        """With so many customers in each row, and without the rows that have none."""
        rows = np.flatnonzero(customers)
        return replace(self.take(rows), customers=customers[rows].astype(np.float64))

    def merged(self, group: Ints | None = None) -> tuple["Histories", Ints]:
        """Equal histories as one row, sorted by `group`, and where each present row went."""
        keys = [group, self.frequency, self.age, self.recency, self.paused, *(self.activity or ())]
        if self.covariates:
            keys += [np.arange(len(self))] if self.covariates.vary else [*self.covariates.values]
        rows, place = distinct(*(key for key in keys if key is not None))
        customers = np.bincount(place, self.customers, len(rows)).astype(np.float64)
        return replace(self.take(rows), customers=customers), place

    @property
    def last_seen(self) -> Floats:
        return np.maximum(self.recency, self.activity.last) if self.activity else self.recency

    def waited(self, row: Ints, age: Floats) -> Floats:
        """Clock time in which the customer could have bought, from their last purchase to `age`."""
        return np.maximum(self._reading(row, age) - self._resumed[row], 0)

    @cached_property
    def used(self) -> Floats:
        """Clock time in which the customer could have bought, up to their last purchase."""
        every = slice(None)
        time = self._reading(every, self.recency) - self._reading(every, np.zeros(len(self)))
        return time if self.paused is None else np.maximum(time - self.paused, 0)

    @cached_property
    def _resumed(self) -> Floats:
        return self._reading(slice(None), self.recency + self.pause)

    def _reading(self, row: Ints | slice, age: Floats) -> Floats:
        return self.clock.at(age - self.age[row]) if self.clock else age
