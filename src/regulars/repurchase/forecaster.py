"""A fitted forecast, and each customer's answers from it and from their own purchases alone."""

from dataclasses import dataclass

import numpy as np
from msgspec import Struct

from regulars.arrays import Floats, Ints
from regulars.repurchase.calendar import Calendar
from regulars.repurchase.members import Member, Rows, member_outlook
from regulars.repurchase.outlook import Outlook, Question, blend
from regulars.repurchase.record import Record
from regulars.repurchase.spend import GammaGamma


class Spending(Struct, frozen=True, omit_defaults=True):
    """Gamma-Gamma, in which each group's amounts are a multiple of the shop's."""

    p: float
    q: float
    gamma: float
    levels: tuple[float, ...] = ()

    def each_purchase(self, record: Record) -> Floats:
        level = np.array([*self.levels, 1.0])[-1 if record.group is None else record.group]
        model = GammaGamma(self.p, self.q, self.gamma)
        assert record.mean_amount is not None
        spend: Floats = level * model.expected_spend(record.counts, record.mean_amount / level)
        return spend


def fit_spending(record: Record, groups: int) -> Spending | None:
    if (mean := record.mean_amount) is None:
        return None
    levels = np.ones(groups + 1)
    if record.group is not None:
        logs, slot = np.log(mean), record.group % (groups + 1)
        sums = np.bincount(slot, logs - logs.mean(), groups + 1)
        levels[:-1] = np.exp(sums / (np.bincount(slot, minlength=groups + 1) + 5))[:-1]
        mean = mean / levels[slot]
    model = GammaGamma.fit(record.counts, mean)
    return Spending(model.p, model.q, model.gamma, tuple(levels[:-1].tolist()))


class Forecaster(Struct, frozen=True, omit_defaults=True):
    members: tuple[Member, ...]
    calendar: Calendar | None = None

    @property
    def leader(self) -> Member:
        return max(self.members, key=lambda member: member.weight)

    def rows(self, record: Record, horizon: int) -> Rows:
        clock = self.calendar and self.calendar.clock(record.opened, record.today, horizon)
        return Rows.of(record, clock)


@dataclass(frozen=True)
class Prediction:
    outlook: Outlook  # of each row
    place: Ints  # (customers,) each customer's row
    customers: Floats  # (rows,)
    daily: Floats  # (horizon,) everyone's purchases

    @property
    def purchases(self) -> Floats:
        return self.outlook.purchases[self.place]


def predict(
    forecaster: Forecaster, record: Record, question: Question, rows: Rows | None = None
) -> Prediction:
    """`rows` are the forecaster's rows of the record, where they are at hand."""
    rows = rows or forecaster.rows(record, question.horizon)
    outlooks, days = zip(
        *(member_outlook(m, rows, question) for m in forecaster.members), strict=True
    )
    weights = [member.weight for member in forecaster.members]
    daily = np.array(weights) @ np.array(days)
    return Prediction(blend(outlooks, weights), rows.place, rows.histories.customers, daily)
