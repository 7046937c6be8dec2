"""How well the model's assumptions fit the shop, as series ready to be drawn."""

import numpy as np

from regulars.arrays import Floats
from regulars.errors import NotEnoughData
from regulars.pipeline.forecast.figures import week_starts
from regulars.pipeline.handover import Section
from regulars.repurchase.fitting import fit, start_from
from regulars.repurchase.forecaster import Forecaster, Prediction, rows_on
from regulars.repurchase.histories import Histories
from regulars.repurchase.members import Rows, expected_by_day, newcomer
from regulars.repurchase.outlook import Question
from regulars.repurchase.process import Coin, Process, parameters
from regulars.repurchase.record import Record
from regulars.repurchase.replay import replayed_frequencies
from regulars.repurchase.trial import Trial
from regulars.repurchase.uncertainty import by_week

_MOST = 7  # repeat purchases shown one by one
_WEEKS_SHOWN = 260
_PERCENTILES = [5, 10, 25, 50, 75, 90, 95]


def of_fit(forecaster: Forecaster, record: Record, horizon: int, seed: int) -> Section:
    rng = np.random.default_rng(seed)
    rows, leader = rows_on(forecaster.calendar, record, horizon), forecaster.leader
    fitted = sum(m.weight * replayed_frequencies(rng, m, rows, _MOST) for m in forecaster.members)
    return {
        "customers": len(record),
        "gaps": _gaps(record),
        "frequency": {
            "repeat_purchases": list(range(_MOST + 1)),
            "actual": np.bincount(
                (record.counts - 1).clip(max=_MOST), minlength=_MOST + 1
            ).tolist(),
            "fitted": np.asarray(fitted).tolist(),
        },
        "rates": _rates(rng, leader.process),
        "stability": _stability(rng, leader.process, rows, horizon),
    }


def of_holdout(forecaster: Forecaster, trial: Trial, prediction: Prediction) -> Section:
    record = trial.record
    fitted = sum(m.weight * expected_by_day(m.process, record) for m in forecaster.members)
    if forecaster.calendar:
        fitted *= forecaster.calendar.pace(np.arange(record.opened, record.today + 1))
    seen = record.by_day()[1]
    weeks, ahead = min(len(seen) // 7, _WEEKS_SHOWN), trial.days // 7
    skipped = len(seen) - 7 * weeks
    tracking: Section = {
        "start": week_starts(record.opened + skipped, weeks + ahead),
        "calibration_weeks": weeks,
    }
    for name, before, after in (
        ("actual", seen, trial.daily()),
        ("fitted", fitted, prediction.daily),
    ):
        daily = np.concatenate([before, after[: 7 * ahead]])
        tracking[name] = by_week(daily[skipped:]).tolist()
        tracking[f"cumulative_{name}"] = np.cumsum(daily)[skipped + 6 :: 7].tolist()
    frequency = (record.counts - 1).clip(max=_MOST)
    customers = np.bincount(frequency)
    shown = np.flatnonzero(customers)
    return {
        "tracking": tracking,
        "by_frequency": {
            "repeat_purchases": shown.tolist(),
            "customers": customers[shown].tolist(),
            "actual": (np.bincount(frequency, trial.counts())[shown] / customers[shown]).tolist(),
            "expected": (
                np.bincount(frequency, prediction.purchases)[shown] / customers[shown]
            ).tolist(),
        },
    }


def _gaps(record: Record) -> Section | None:
    """Days between one purchase and the next. The last bar holds all the longer ones too."""
    gaps = np.diff(record.day)[np.diff(record.customer) == 0]
    if not len(gaps):
        return None
    longest = np.quantile(gaps, 0.98)
    width = next((days for days in (1, 7, 14, 30) if longest <= 60 * days), 91)
    bars = np.bincount(((gaps - 1) // width).clip(max=int(longest) // width))
    return {
        "width": width,
        "days": (1 + width * np.arange(len(bars))).tolist(),
        "count": bars.tolist(),
        "median": float(np.median(gaps)),
    }


def _rates(rng: np.random.Generator, process: Process) -> Section:
    """How customers differ: in purchases a year while active, and in their chance of leaving."""
    buying, leaving, size = process.buying, process.leaving, 20_000
    purchases = rng.gamma(buying.shape, 365 / buying.scale / process.regularity, size)
    if isinstance(leaving, Coin):
        per, leaves = "purchase", rng.beta(leaving.a, leaving.b, size)
    else:
        year = np.expm1(min(365 * leaving.ageing, 500)) / leaving.ageing if leaving.ageing else 365
        per, leaves = "first year", -np.expm1(-rng.gamma(leaving.shape, year / leaving.scale, size))
    return {
        "purchases_a_year": _spread(purchases, float(np.quantile(purchases, 0.98))),
        "dropout": _spread(leaves, 1.0) | {"per": per},
    }


def _spread(draws: Floats, most: float) -> Section:
    counts, edges = np.histogram(draws.clip(max=most), 20, (0, max(most, 1e-9)))
    return {
        "mean": float(draws.mean()),
        "percentiles": dict(
            zip(map(str, _PERCENTILES), np.percentile(draws, _PERCENTILES).tolist(), strict=True)
        ),
        "edges": edges.tolist(),
        "share": (counts / len(draws)).tolist(),
    }


def _stability(
    rng: np.random.Generator, process: Process, rows: Rows, horizon: int
) -> list[Section]:
    """The leading model refitted to ever larger random samples."""
    order = rng.permutation(rows.place)[:8000]
    found = []
    for size in (len(order) // 16, len(order) // 4, len(order)):
        histories: Histories = rows.histories.with_customers(
            np.bincount(order[:size], minlength=len(rows.histories))
        )
        if size < 50 or not histories.frequency.any():
            continue
        try:
            best = fit(
                start_from(process, histories), histories, tolerance=0.01, stiffness=0.3
            ).process
        except NotEnoughData:
            continue
        purchases = newcomer(best, Question(horizon), histories.pause)[0].purchases[0]
        found.append(
            {
                "customers": size,
                "params": parameters(best),
                "new_customer_purchases": float(purchases),
            }
        )
    return found
