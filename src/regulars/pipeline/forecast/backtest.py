"""The forecast as it would have been made on an earlier day, against what then happened."""

from dataclasses import dataclass, replace

import numpy as np

from regulars.arrays import Floats, Ints
from regulars.history import rfm
from regulars.pipeline.forecast.records import Records
from regulars.pipeline.handover import Section
from regulars.repurchase.forecaster import Forecaster
from regulars.repurchase.named import Fitted, fit_named
from regulars.repurchase.outlook import Question
from regulars.repurchase.process import name_of
from regulars.repurchase.record import Record
from regulars.repurchase.trial import Trial
from regulars.tables import Purchases, date_of

SAMPLE = 25_000  # customers, for the backtests and the diagnostics
SAMPLE_PURCHASES = 400_000
_TEXTBOOK = "Pareto/NBD"
_LEVEL = 0.005  # share by which two errors may differ and still be called level


@dataclass(frozen=True)
class Past:
    """Makes trials on a seeded sample of a shop's customers."""

    records: Records
    now: Record
    who: Ints  # each of its customers' position in the shop

    @classmethod
    def of(cls, records: Records, seed: int) -> "Past":
        shop = records.shop
        size = max(min(SAMPLE, SAMPLE_PURCHASES * len(shop.ids) // len(shop.purchases.day)), 2000)
        if len(shop.ids) > size:
            chosen = np.zeros(len(shop.ids), dtype=bool)
            chosen[np.random.default_rng(seed).choice(len(chosen), size, replace=False)] = True
            records = records.among(chosen)
        return cls(records, *records.until(shop.today))

    def as_of(self, day: int) -> "Past":
        """As it was known at the end of an earlier day."""
        return Past(self.records, *self.records.until(day))

    def trial(self, day: int, days: int) -> Trial:
        record, who = self.records.until(day)
        later = np.flatnonzero((self.now.day > day) & (self.now.day <= day + days))
        buyer = self.who[self.now.customer[later]]
        place = np.searchsorted(who, buyer)
        known = np.append(who, -1)[place] == buyer
        return Trial(record, days, place[known], self.now.day[later[known]] - day)


def judged(trial: Trial, fitted: Fitted) -> Section:
    """The forecast's errors beside the baselines'."""
    record, actual, prediction = trial.record, trial.counts(), fitted.prediction
    forecasts = {
        "forecast": prediction.purchases,
        "run rate": (record.counts - 1) * trial.days / np.maximum(record.today - record.first, 30),
        "RFM groups": _by_rfm(trial),
        _TEXTBOOK: _textbook(trial, fitted),
    }
    rmse = {name: float(np.sqrt(np.mean((f - actual) ** 2))) for name, f in forecasts.items()}
    methods = [
        {
            "name": name,
            "rmse": rmse[name],
            "mae": float(np.abs(expected - actual).mean()),
            "total": float(expected.sum()),
        }
        for name, expected in forecasts.items()
    ]
    rival = min(list(rmse)[:0:-1], key=rmse.__getitem__)
    lead = (rmse[rival] - rmse["forecast"]) / max(rmse[rival], 0.01)
    lead = lead if abs(lead) > _LEVEL else 0.0
    chance = prediction.outlook.p_buy[prediction.place]
    return {
        "cutoff": str(date_of(record.today)),
        "days": trial.days,
        "customers": len(record),
        "actual": int(actual.sum()),
        "actual_buyers": int((actual > 0).sum()),
        "expected_buyers": float(chance.sum()),
        "methods": methods,
        "miss": float(prediction.purchases.sum() / max(actual.sum(), 1) - 1),
        "rival": rival,
        "lead": lead,
        "winner": rival if lead < 0 else "forecast",
    }


def _textbook(trial: Trial, fitted: Fitted) -> Floats:
    member, record = fitted.forecaster.leader, trial.record
    plain = not (record.pause or record.schedule or record.log or member.groups)
    if (
        plain
        and fitted.forecaster == Forecaster((member,))
        and name_of(member.process) == _TEXTBOOK
    ):
        return fitted.prediction.purchases
    record = replace(record, pause=0, group=None, schedule=None, log=None)
    return fit_named("pareto-nbd", record, Question(trial.days)).prediction.purchases


def _by_rfm(trial: Trial) -> Floats:
    """What customers with the same scores had gone on to buy in the period before."""
    record = trial.record
    days = min(trial.days, (record.today - record.opened + 1) // 2)
    purchases = Purchases(record.customer, record.day, record.amount, None, None)

    def cells(day: int) -> Ints:
        """From 0 to 149; -1 before the first purchase."""
        scores = rfm(purchases, len(record), day)
        money = (scores["monetary_score"] - 1) // 4 if record.amount is not None else 0
        cell = (scores["frequency_score"].cast(int) - 1) * 15 + (
            scores["recency_score"] - 1
        ) // 2 * 3
        return (cell + money).fill_null(-1).to_numpy()

    before, now = cells(record.today - days), cells(record.today)
    bought = record.summed((record.day > record.today - days).astype(np.float64))[before >= 0]
    before = before[before >= 0]
    # A thin cell leans on its frequency score, and that on everyone.
    by_frequency = (np.bincount(before // 15, bought, 10) + bought.mean()) / (
        np.bincount(before // 15, minlength=10) + 1
    )
    means = (np.bincount(before, bought, 150) + 5 * by_frequency.repeat(15)) / (
        np.bincount(before, minlength=150) + 5
    )
    expected: Floats = means[now] * trial.days / days
    return expected
