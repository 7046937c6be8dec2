"""The recent-behaviour correction of a model's forecast.

Real customers speed up, slow down and come back, which a constant rate cannot show. So

    purchases = tilt · [(1 − share) · model · momentum + share · habit]

Momentum compares a customer's recent purchases with their own long-run rate. Habit counts recent
purchases and knows nothing of leaving. The tilt allows for age, spend, recent visits and the level.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from regulars.arrays import Floats
from regulars.repurchase.calendar import Calendar
from regulars.repurchase.outlook import Outlook
from regulars.repurchase.process import Rates
from regulars.repurchase.record import Record
from regulars.repurchase.renewal import any_purchase

MEMORIES = np.array([[20.0], [80.0], [320.0]])  # days in which a purchase fades to 1/e
_KEEN = 1.2  # power on the purchases: a gamma prior holds the heaviest buyers back too far


class Usual(Struct, frozen=True):
    """What a customer is compared with."""

    buying: Rates
    opened: int  # the shop's first day
    log_spend: float | None
    log_visits: float | None

    @classmethod
    def of(cls, record: Record, buying: Rates) -> "Usual":
        spend, visits = (None if each is None else float(each.mean()) for each in _traits(record))
        return cls(Rates(buying.shape, buying.scale), record.opened, spend, visits)


class Correction(Struct, frozen=True):
    usual: Usual
    momentum: tuple[float, ...]  # weights of the rows of `Signals.momentum`
    habit: tuple[float, ...]
    share: float  # of habit
    tilt: tuple[float, ...]  # effects of `Signals.traits` on the log of the purchases
    level: float
    dispersion: float  # squared coefficient of variation of the true rate about the habit's

    def parts(self, signals: "Signals") -> tuple[Floats, Floats]:
        """The factor on the model's purchases, and the habit's purchases."""
        tilt = self.level * np.exp(np.array(self.tilt) @ signals.traits)
        momentum, habit = np.array(self.momentum), np.array(self.habit)
        return tilt * (momentum @ signals.momentum), tilt * (habit @ signals.habit)


class Signals(NamedTuple):
    momentum: Floats  # (4, customers) 1, then recent over expected purchases for each memory
    habit: Floats  # (5, customers) a constant, the rate in each memory, and a keener one
    traits: Floats  # (3, customers) logs of age, spend and recent visits, against the usual


@dataclass(frozen=True)
class Lens:
    """Reads the signals off a record, with seasons and promotions taken out."""

    usual: Usual
    calendar: Calendar | None

    def signals(self, record: Record, horizon: int) -> Signals:
        ago = np.arange(record.today - record.opened + 1)
        worth, ahead = np.ones(len(ago)), float(horizon)
        if self.calendar:
            worth = 1 / np.maximum(self.calendar.pace(record.today - ago), 0.25)
            ahead = float(self.calendar.pace(record.today + 1 + np.arange(horizon)).sum())
        since, age = record.today - record.day, record.today - record.first
        fading = worth * np.exp(-(ago + 0.5) / MEMORIES)
        recent = np.array([record.summed(faded[since]) for faded in fading])
        buying = self.usual.buying
        repeats = record.summed(worth[since]) - worth[age] if self.calendar else record.counts - 1
        rate = (buying.shape + repeats) / (buying.scale + age)
        due = rate * (MEMORIES * -np.expm1(-ago / MEMORIES))[:, age]
        ones = np.ones(len(record))
        log_spend, log_visits = _traits(record)
        # A big spender's extra purchases would be multiplied by their spend, so few are allowed.
        spend = ones * _against(log_spend, self.usual.log_spend, most=0.5)
        visits = ones * _against(log_visits, self.usual.log_visits, most=2)
        oldest = max(record.today - self.usual.opened, 0)
        return Signals(
            np.vstack([ones, (np.maximum(recent - fading[:, age], 0) + 1) / (due + 1)]),
            ahead * np.vstack([ones, recent / MEMORIES, recent[-1] ** _KEEN / MEMORIES[-1]]),
            np.array([np.log(np.minimum((age + 30) / (oldest + 30), 1)), spend, visits]),
        )


def _traits(record: Record) -> tuple[Floats | None, Floats | None]:
    """Logs of each customer's mean purchase and of their recent days of activity, where known."""
    spend = visits = None
    if record.mean_amount is not None:
        spend = np.log(record.mean_amount)
    if log := record.log:
        faded = np.exp((log.day - log.last_day) / MEMORIES[-1, 0])
        visits = np.log1p(np.bincount(log.customer, faded, len(record)))
    return spend, visits


def _against(own: Floats | None, usual: float | None, most: float) -> Floats | float:
    return 0.0 if own is None or usual is None else np.clip(own - usual, -2, most)


def corrected(correction: Correction, signals: Signals, model: Outlook, most: int) -> Outlook:
    """Each customer's answers, given the model's and the `most` purchases that fit the horizon."""
    factor, habit = correction.parts(signals)
    share, active = correction.share, model.p_active
    own = np.maximum(model.purchases, 1e-250)
    # The habit's purchases are spread over time as the model's are.
    habit = np.where(model.purchases > 1e-250, habit / own, 0)
    ratio = np.minimum((1 - share) * factor + share * habit, most / own)

    def chance(p_buy: Floats, purchases: Floats) -> Floats:
        by_habit = chance_by_habit(habit * purchases, correction.dispersion)
        mixed = (1 - share) * chance_by_model(p_buy, active, factor) + share * by_habit
        return np.minimum(mixed, ratio * purchases)

    p_buy = chance(model.p_buy, model.purchases)
    p_buy_30 = chance(model.p_buy_30, model.purchases_30)
    p_buy_90 = chance(model.p_buy_90, model.purchases_90)
    # Whoever will buy is active; of the rest, as many are as the model says.
    idle = (active - model.p_buy) / np.maximum(1 - model.p_buy, 1e-9)
    return replace(
        model,
        p_active=np.clip(p_buy + (1 - p_buy) * idle, np.maximum(p_buy, p_buy_90), 1),
        p_buy=p_buy,
        p_buy_30=p_buy_30,
        p_buy_90=p_buy_90,
        purchases=ratio * model.purchases,
        purchases_30=ratio * model.purchases_30,
        purchases_90=ratio * model.purchases_90,
        lifetime=ratio * model.lifetime,
    )


def chance_by_model(p_buy: Floats, p_active: Floats, factor: Floats) -> Floats:
    """The factor multiplies an active customer's odds of buying."""
    return p_active * (factor * p_buy / (np.maximum(p_active - p_buy, 0) + factor * p_buy))


def chance_by_habit(purchases: Floats, dispersion: float) -> Floats:
    return any_purchase(1 / dispersion, 1 / dispersion, purchases)
