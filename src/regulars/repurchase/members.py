"""A process fitted to a shop, with a version of its own for each large enough group."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from msgspec import Struct

from regulars.arrays import Floats, Ints
from regulars.errors import NotEnoughData
from regulars.repurchase.fitting import Fit, Prior, fit, inland
from regulars.repurchase.histories import Clock, Histories
from regulars.repurchase.outlook import Outlook, Question, outlook
from regulars.repurchase.process import Process
from regulars.repurchase.record import Record

SMALLEST_GROUP = 30  # customers; a smaller group is forecast as the whole shop is
BORROWED = 100  # customers' worth of evidence that each group takes from the whole


class Member(Struct, frozen=True, omit_defaults=True):
    """One of the processes whose forecasts are averaged."""

    process: Process
    weight: float = 1.0
    groups: tuple[Process, ...] = ()

    def of_group(self, group: int) -> Process:
        return self.groups[group] if 0 <= group < len(self.groups) else self.process


@dataclass(frozen=True)
class Rows:
    """A record's distinct histories, sorted by group."""

    histories: Histories
    place: Ints  # (customers,) each customer's row
    group: Ints  # (rows,)

    @classmethod
    def of(cls, record: Record, clock: Clock | None = None) -> "Rows":
        group = np.full(len(record), -1, np.int8) if record.group is None else record.group
        histories, place = record.histories(clock).merged(record.group)
        of_row = np.empty(len(histories), dtype=np.int64)
        of_row[place] = group
        return cls(histories, place, of_row)

    def groups(self) -> Iterator[tuple[int, slice]]:
        starts = np.flatnonzero(np.diff(self.group, prepend=-2))
        for start, stop in zip(starts, [*starts[1:], len(self.group)], strict=True):
            yield int(self.group[start]), slice(start, stop)


def with_groups(whole: Fit, rows: Rows, weight: float = 1.0) -> Member:
    """Fit each group with a prior at the whole shop's fit, so that small ones stay close to it."""
    if rows.group[-1] < 0:
        return Member(whole.process, weight)
    centre = inland(whole.process, rows.histories)
    curvature, axes = np.linalg.eigh(whole.information)
    precision = (axes * (BORROWED * np.abs(curvature) + 0.25)) @ axes.T
    prior = Prior(centre.vector(), precision)
    fitted = [whole.process] * (int(rows.group.max()) + 1)
    for group, piece in rows.groups():
        histories = rows.histories.take(piece)
        if group >= 0 and histories.customers.sum() >= SMALLEST_GROUP and histories.age.any():
            try:
                best = fit(centre, histories, prior=prior, tolerance=0.01, stiffness=0.4)
            except NotEnoughData:
                continue
            fitted[group] = best.process
    return Member(whole.process, weight, tuple(fitted))


def member_outlook(member: Member, rows: Rows, question: Question) -> tuple[Outlook, Floats]:
    """The answers for each row, and everyone's purchases on each day of the horizon."""
    parts = [
        outlook(member.of_group(group), rows.histories.take(piece), question)
        for group, piece in rows.groups()
    ]
    if len(parts) == 1:
        return parts[0]
    columns = zip(*(part.table() for part, _ in parts), strict=True)
    return Outlook(*map(np.concatenate, columns)), np.sum([daily for _, daily in parts], axis=0)


def newcomer(process: Process, question: Question, pause: float = 0) -> tuple[Outlook, Floats]:
    """The answers for a customer with average covariates who first bought today, in no season."""
    zero = np.zeros(1)
    histories = Histories(zero.astype(np.int64), zero, zero, zero + 1, pause=pause)
    return outlook(process, histories, question)


def expected_by_day(process: Process, record: Record) -> Floats:
    """Repeat purchases on each day of the history, given first purchases and covariates alone."""
    arrivals, _ = record.by_day()
    _, curve = newcomer(process, Question(len(arrivals)), record.pause)
    expected = np.convolve(arrivals, np.append(0, curve))[: len(arrivals)]
    if record.schedule:
        who, day, values = record.schedule
        pace = np.exp(np.array(process.buying.effects) @ values)
        opens = np.diff(who, prepend=-1) > 0
        begins = np.where(opens, record.first[who], np.maximum(day, record.first[who]))
        changes = np.bincount(begins - record.opened, pace - ~opens * np.roll(pace, 1), len(curve))
        expected *= np.cumsum(changes[: len(curve)]) / np.cumsum(arrivals)
    return expected
