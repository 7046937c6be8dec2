"""A fitted forecast, and each customer's answers from it and from their own purchases alone."""

from dataclasses import dataclass, fields

import numpy as np
from msgspec import Struct

from regulars.arrays import Floats, Ints
from regulars.repurchase.calendar import Calendar
from regulars.repurchase.correction import Correction, Lens, corrected
from regulars.repurchase.members import Member, Rows, member_outlook
from regulars.repurchase.outlook import Outlook, Question, blend
from regulars.repurchase.process import Rates
from regulars.repurchase.record import Record


class Forecaster(Struct, frozen=True, omit_defaults=True):
    members: tuple[Member, ...]
    calendar: Calendar | None = None
    correction: Correction | None = None

    @property
    def leader(self) -> Member:
        """The member that stands for all: the weightiest of the Pareto/NBD kind, if any is."""
        return max(self.members, key=lambda m: (isinstance(m.process.leaving, Rates), m.weight))


@dataclass(frozen=True)
class Prediction:
    outlook: Outlook  # of each row
    place: Ints | slice  # each customer's row
    customers: Floats  # (rows,)
    daily: Floats  # (horizon,) everyone's purchases

    @property
    def purchases(self) -> Floats:
        return self.outlook.purchases[self.place]


def rows_on(calendar: Calendar | None, record: Record, horizon: int) -> Rows:
    clock = calendar.clock(record.opened, record.today, horizon) if calendar else None
    return Rows.of(record, clock)


def predict(forecaster: Forecaster, record: Record, question: Question) -> Prediction:
    rows = rows_on(forecaster.calendar, record, question.horizon)
    return with_correction(forecaster, record, blended(forecaster.members, rows, question))


def blended(members: tuple[Member, ...], rows: Rows, question: Question) -> Prediction:
    outlooks, days = zip(*(member_outlook(m, rows, question) for m in members), strict=True)
    weights = [member.weight for member in members]
    daily = np.array(weights) @ np.array(days)
    mixed = blend(outlooks, weights).in_order(question.horizon)
    return Prediction(mixed, rows.place, rows.histories.customers, daily)


def with_correction(forecaster: Forecaster, record: Record, model: Prediction) -> Prediction:
    if not (correction := forecaster.correction):
        return model
    assert not isinstance(model.place, slice)
    lens, horizon = Lens(correction.usual, forecaster.calendar), len(model.daily)
    table = np.empty((len(fields(Outlook)), len(record)))
    for piece, some in record.in_pieces():
        own, signals = model.outlook.take(model.place[piece]), lens.signals(some, horizon)
        moved = corrected(correction, signals, own, record.most_in(horizon))
        table[:, piece] = moved.in_order(horizon).table()
    outlook = Outlook(*table)
    daily = model.daily * (outlook.purchases.sum() / max(model.daily.sum(), 1e-300))
    return Prediction(outlook, slice(None), np.ones(len(record)), daily)
