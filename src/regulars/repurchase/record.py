"""A shop's customers as known at the end of one day, and their histories on a given clock."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from regulars.arrays import Bools, Floats, Ints
from regulars.numerics.ordering import timeline
from regulars.repurchase.covariates import Covariates
from regulars.repurchase.grouping import pieces
from regulars.repurchase.histories import Activity, Clock, Histories


class Schedule(NamedTuple):
    """Covariates, a row for each change, sorted by customer, then day. Everyone has a row."""

    customer: Ints
    day: Ints  # first on which the values hold; a customer's first row also holds before it
    values: Floats  # (covariates, rows)

    def where(self, kept: Bools) -> "Schedule":
        return Schedule(self.customer[kept], self.day[kept], self.values[:, kept])


class Log(NamedTuple):
    """The days on which customers were seen, sorted by customer, then day, each once."""

    customer: Ints
    day: Ints
    first_day: int  # that the log covers
    last_day: int

    def where(self, kept: Bools | slice) -> "Log":
        return self._replace(customer=self.customer[kept], day=self.day[kept])


@dataclass(frozen=True)
class Record:
    """Customers are numbered from 0. Each has a purchase; these are by customer, then day."""

    today: int
    customer: Ints  # (purchases,)
    day: Ints  # (purchases,)
    amount: Floats | None  # (purchases,)
    pause: int = 0  # days after a purchase on which none is counted
    group: Ints | None = None  # (customers,) -1 where the customer's group has no fit of its own
    schedule: Schedule | None = None
    log: Log | None = None
    last_active: Floats | None = None  # (customers,) day; NaN if never. Used in place of the log

    def __len__(self) -> int:
        return int(self.customer[-1]) + 1 if len(self.customer) else 0

    @cached_property
    def counts(self) -> Ints:
        return np.diff(self.starts, append=len(self.day))

    @cached_property
    def starts(self) -> Ints:
        """The position of each customer's first purchase."""
        return np.flatnonzero(np.append(True, self.customer[1:] != self.customer[:-1]))

    @cached_property
    def first(self) -> Ints:
        return self.day[self.starts]

    @cached_property
    def last(self) -> Ints:
        return self.day[self.starts + self.counts - 1]

    @cached_property
    def opened(self) -> int:
        return int(self.first.min())

    @cached_property
    def mean_amount(self) -> Floats | None:
        return None if self.amount is None else self.summed(self.amount) / self.counts

    @property
    def has_activity(self) -> bool:
        return self.log is not None or self.last_active is not None

    def most_in(self, days: int) -> int:
        """The purchases that one customer has room for."""
        return -(-days // (self.pause + 1))

    def only(self, kept: Bools) -> "Record":
        """These customers, numbered afresh. `kept` may cover people who have no purchase."""
        number, rows = np.empty(len(kept), dtype=np.int64), np.flatnonzero(kept[self.customer])
        number[kept] = np.arange(np.count_nonzero(kept))
        schedule, log = self.schedule, self.log
        if schedule:
            schedule = schedule.where(kept[schedule.customer])
            schedule = schedule._replace(customer=number[schedule.customer])
        if log:
            log = log.where(kept[log.customer])
            log = log._replace(customer=number[log.customer])
        return Record(
            self.today,
            number[self.customer[rows]],
            self.day[rows],
            None if self.amount is None else self.amount[rows],
            self.pause,
            None if self.group is None else self.group[kept],
            schedule,
            log,
            None if self.last_active is None else self.last_active[kept],
        )

    def thinned(self, size: int) -> "Record":
        """Every nth customer, so that at most `size` are left, in no groups."""
        step = -(-len(self) // size)
        return replace(self, group=None).only(np.arange(len(self)) % step == 0)

    def in_pieces(self) -> Iterator[tuple[slice, "Record"]]:
        """Purchases and log alone, of so few customers at a time that they fit the cache."""
        starts = np.append(self.starts, len(self.day))
        for piece in pieces(len(self), 16_384):
            own = slice(starts[piece.start], starts[piece.stop])
            amount = None if self.amount is None else self.amount[own]
            customer, log = self.customer[own] - piece.start, self.log
            if log:
                ends = np.array([piece.start, piece.stop], dtype=log.customer.dtype)
                log = log.where(slice(*np.searchsorted(log.customer, ends)))
                log = log._replace(customer=log.customer - piece.start)
            yield piece, Record(self.today, customer, self.day[own], amount, log=log)

    def summed(self, values: Floats) -> Floats:
        """Values of the purchases, summed for each customer."""
        return np.add.reduceat(values, self.starts, axis=-1)

    def by_day(self, weights: Floats | None = None) -> tuple[Floats, Floats]:
        """First and repeat purchases on each day from the shop's first to today."""
        days = self.today - self.opened + 1
        of_first = None if weights is None else weights[self.starts]
        first = np.bincount(self.first - self.opened, of_first, days).astype(np.float64)
        every = np.zeros(days)
        for piece in pieces(len(self.day), 2**16):
            weight = None if weights is None else weights[piece]
            every += np.bincount(self.day[piece] - self.opened, weight, days)
        return first, np.maximum(every - first, 0)

    def histories(self, clock: Clock | None = None) -> Histories:
        """A row for each customer. A purchase is placed at the end of its day."""
        frequency = self.counts - 1
        paused = None
        if self.pause:
            # Whole days, so that customers with nearly equal pauses can share a row.
            paused = np.rint(self.summed(np.subtract(*self._gaps(clock))))
        return Histories(
            frequency,
            (self.last - self.first).astype(np.float64),
            (self.today - self.first).astype(np.float64),
            np.ones(len(self)),
            clock,
            self.pause,
            paused,
            self._activity(),
            self._covariates(clock),
        )

    def log_timing(self, clock: Clock | None, regularity: int) -> float:
        """The part of the log-likelihood that depends on the days of the purchases alone."""
        if regularity == 1 and not clock:
            return 0.0
        repeats = np.delete(np.arange(len(self.day)), self.starts)
        waits = np.log(np.maximum(self._gaps(clock)[1][repeats], 1e-3)).sum()
        timing = (regularity - 1) * waits - len(repeats) * math.lgamma(regularity)
        if clock:
            timing += np.log(clock.index[self.day[repeats] - self.today - 1 - clock.start]).sum()
        return float(timing)

    def _reading(self, clock: Clock | None, day: Ints) -> Floats:
        time = (day - self.today).astype(np.float64)
        return clock.at(time) if clock else time

    def _gaps(self, clock: Clock | None) -> tuple[Floats, Floats]:
        """Clock time since the purchase before (0 for a first), and the part of it not paused."""
        before = np.roll(self.day, 1)
        before[self.starts] = self.first
        now = self._reading(clock, self.day)
        resumed = self._reading(clock, before + self.pause)
        return now - self._reading(clock, before), np.maximum(now - resumed, 0)

    def _activity(self) -> Activity | None:
        first, age = self.first, (self.today - self.first).astype(np.float64)
        if self.last_active is not None:
            # Seen from today, the last visit is the first event. One made to buy adds nothing.
            last = np.clip(np.nan_to_num(self.last_active - first), 0, age)
            events = (last > 0) & (last != self.last - first)
            return Activity(events.astype(np.int64), last, age, last)
        if not (log := self.log):
            return None
        bought = timeline(self.customer, self.day)
        seen = timeline(log.customer, log.day)
        at = np.searchsorted(bought, seen).clip(max=len(bought) - 1)
        kept = (bought[at] != seen) & (log.day > first[log.customer])
        who, last = log.customer[kept], np.zeros(len(self))
        np.maximum.at(last, who, (log.day[kept] - first[who]).astype(np.float64))
        since = np.maximum(log.first_day - 1.0 - first, 0)
        until = np.minimum(log.last_day - first, age)
        return Activity(np.bincount(who, minlength=len(self)), since, until, last)

    def _covariates(self, clock: Clock | None) -> Covariates | None:
        if not self.schedule:
            return None
        who, day, values = self.schedule
        opens = np.append(True, who[1:] != who[:-1])
        start = np.where(opens, 0, np.maximum(day - 1 - self.first[who], 0))
        # Of the rows from before a customer's first purchase, only the last is in force.
        kept = np.append(opens[1:] | (start[1:] > 0), True)
        who, start, values = who[kept], start[kept], values[:, kept]
        periods = np.bincount(who)
        if len(who) == len(self):
            return Covariates(periods, 0.0 * start, 0.0 * start, values, values * (self.counts - 1))
        begins = self.first[who] + start
        bought, changes = timeline(self.customer, self.day), timeline(who, begins)
        latest = np.searchsorted(bought, changes, side="right") - 1
        used = np.cumsum(self._gaps(clock)[1])
        waited = self._reading(clock, begins) - self._reading(clock, self.day[latest] + self.pause)
        used = used[latest] - used[self.starts[who]] + np.maximum(waited, 0)
        at_purchases = values[:, np.searchsorted(changes, bought) - 1]
        at_purchases[:, self.starts] = 0
        return Covariates(
            periods, start.astype(np.float64), used, values, self.summed(at_purchases)
        )
