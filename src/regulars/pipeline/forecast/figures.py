"""The figures of the forecast's summary that any scoring gives: totals, weeks, cohorts, groups."""

from typing import Any

import numpy as np
import polars as pl
from msgspec.structs import replace

from regulars.arrays import Floats, Ints
from regulars.pipeline.forecast.model import ForecastModel
from regulars.pipeline.handover import Section
from regulars.repurchase.fitting import limits_reached
from regulars.repurchase.forecaster import Prediction, predict
from regulars.repurchase.interval import purchase_variance
from regulars.repurchase.members import newcomer
from regulars.repurchase.process import Process, parameters
from regulars.repurchase.record import Record
from regulars.repurchase.uncertainty import by_week, intervals
from regulars.tables import date_of

_WEEKS_SHOWN = 156
_COHORTS_SHOWN = 36
_GROUPS_SHOWN = 30
_NEWCOMERS = 50  # in the last 60 days; with fewer, the correction knows too little of them
_TOP_SHARES = np.array([0, 0.001, 0.01, 0.02, 0.05, *np.arange(1, 11) / 10])


def section(
    model: ForecastModel, record: Record, prediction: Prediction, columns: pl.DataFrame
) -> Section:
    leader, spending = model.forecaster.leader.process, model.spending
    sums = columns.select(pl.col(pl.Float64).sum()).row(0, named=True)
    ahead, total, spend = _ahead(model, record, prediction, columns)
    return {
        "model": model.name,
        "params": parameters(leader),
        "limits": limits_reached(leader, record.today - record.opened),
        "spend_params": spending and {"p": spending.p, "q": spending.q, "gamma": spending.gamma},
        "today": str(date_of(record.today)),
        "horizon": model.horizon,
        "history_days": record.today - record.opened + 1,
        "customers": len(record),
        "repeat_buyers": int((record.counts > 1).sum()),
        "active": sums["p_active"],
        "buyers": {"30": sums["p_buy_30"], "90": sums["p_buy_90"], "horizon": sums["p_buy"]},
        "total": total,
        "spend": spend,
        "lifetime_value": sums.get("lifetime_value"),
        "margin": model.margin,
        "annual_discount_rate": model.annual_discount_rate,
        "new_customer": _new_customer(model, record),
        "past": _past(record),
        "ahead": ahead,
        "cohorts": _cohorts(record, columns),
        "concentration": _concentration(columns),
        "groups": _groups(model, record, columns),
        "calendar": _calendar(model),
        "activity": model.evidence.activity if record.has_activity else None,
    }


def week_starts(first: int, weeks: int) -> list[str]:
    return [str(date_of(first + 7 * week)) for week in range(weeks)]


def _ahead(
    model: ForecastModel, record: Record, prediction: Prediction, columns: pl.DataFrame
) -> tuple[Section, Section, Section | None]:
    """The weeks ahead, then the totals of purchases and of spend."""
    weekly, bought = by_week(prediction.daily), columns["expected_purchases"].to_numpy()
    variance = purchase_variance(prediction.outlook)
    weeks, running = intervals(weekly, float(variance @ prediction.customers), model.errors)
    ahead = {
        "start": week_starts(record.today + 1, len(weekly)),
        "days": by_week(np.ones(model.horizon)).astype(int).tolist(),
        "purchases": weekly.tolist(),
        "low": weeks[0].tolist(),
        "high": weeks[1].tolist(),
        "cumulative_low": running[0].tolist(),
        "cumulative_high": running[1].tolist(),
    }
    total = _with_interval(bought.sum(), running)
    if not model.spending or "expected_spend" not in columns.columns:
        return ahead | dict.fromkeys(["spend", "spend_low", "spend_high"]), total, None
    spend = columns["expected_spend"].to_numpy()
    basket, scatter = spend / (bought + 1e-300), 1 / model.spending.p
    # In this unit of money, spend varies from week to week as a count would.
    unit = (spend @ basket * (1 + scatter) + 1e-100) / (spend.sum() + 1e-100)
    variance = variance[prediction.place] * basket**2
    doubt = 1 / (model.spending.p * record.counts + (model.spending.q - 1))  # about the basket
    by_chance = variance.sum() + (variance + spend**2) @ doubt + scatter * (spend @ basket)
    by_chance /= unit**2
    weekly = weekly * (spend.sum() / max(weekly.sum(), 1e-100))
    weeks, running = (unit * ends for ends in intervals(weekly / unit, by_chance, model.errors))
    money = {"spend": weekly, "spend_low": weeks[0], "spend_high": weeks[1]}
    ahead |= {name: values.tolist() for name, values in money.items()}
    return ahead, total, _with_interval(spend.sum(), running)


def _with_interval(estimate: float, running: Floats) -> Section:
    low, high = running[:, -1].tolist()
    return {"estimate": float(estimate), "low": low, "high": high}


def _past(record: Record) -> Section:
    """Whole weeks up to today. Only the repeat purchases compare with the forecast."""
    weeks = min((record.today - record.opened + 1) // 7, _WEEKS_SHOWN)

    def weekly(daily: Floats) -> list[float]:
        return list(daily[len(daily) - 7 * weeks :].reshape(weeks, 7).sum(axis=1).tolist())

    first, repeat = record.by_day()
    past: Section = {
        "start": week_starts(record.today + 1 - 7 * weeks, weeks),
        "first_purchases": weekly(first),
        "repeat_purchases": weekly(repeat),
    }
    if record.amount is not None:
        first, repeat = record.by_day(record.amount)
        past |= {"first_spend": weekly(first), "repeat_spend": weekly(repeat)}
    return past


def _new_customer(model: ForecastModel, record: Record) -> Section:
    """What follows a first purchase today, which is not counted."""
    newest = Record(record.today, np.array([0]), np.array([record.today]), None, record.pause)
    forecaster = model.forecaster
    if np.count_nonzero(record.first > record.today - 60) < _NEWCOMERS:
        forecaster = replace(forecaster, correction=None)
    outlook = predict(forecaster, newest, model.question).outlook
    purchases, lifetime = outlook.purchases[0], outlook.lifetime[0]
    figures = {"p_buy": float(outlook.p_buy[0]), "purchases": float(purchases)}
    if record.amount is not None:
        # The fitted mean is unsteady where a few customers spend far more than the rest.
        each = float(record.amount.mean())
        figures["spend"] = float(purchases * each)
        figures["lifetime_value"] = float(lifetime * each * (model.margin or 1))
    return figures


def _sums(label: Ints, size: int, record: Record, columns: pl.DataFrame) -> dict[str, list[Any]]:
    """Totals over the customers with each label."""
    values = {
        "customers": None,
        "repeat_buyers": record.counts > 1,
        "past_purchases": record.counts,
        "active": columns["p_active"].to_numpy(),
    }
    for name in ("expected_purchases", "expected_spend", "lifetime_value"):
        if name in columns.columns:
            values[name] = columns[name].to_numpy()
    return {name: np.bincount(label, v, size).tolist() for name, v in values.items()}


def _cohorts(record: Record, columns: pl.DataFrame) -> Section:
    """By the month, quarter or year of the first purchase."""
    months = (
        np.arange(record.opened, record.today + 1).astype("datetime64[D]").astype("datetime64[M]")
    )
    length = next((n for n in (1, 3) if len(np.unique(months)) <= n * _COHORTS_SHOWN), 12)
    starts, cohort = np.unique(months.astype(np.int64) // length * length, return_inverse=True)
    sums = _sums(cohort[record.first - record.opened], len(starts), record, columns)
    table = pl.DataFrame(
        {"start": starts.astype("datetime64[M]").astype("datetime64[D]").astype(str), **sums}
    )
    return {"months": length, **table.filter(pl.col("customers") > 0).to_dict(as_series=False)}


def _concentration(columns: pl.DataFrame) -> Section:
    """The share of the forecast that falls to the top so many customers."""
    of = "expected_spend" if "expected_spend" in columns.columns else "expected_purchases"
    running = np.append(0, np.cumsum(np.sort(columns[of].to_numpy())[::-1]))
    place = _TOP_SHARES * len(columns)
    below = place.astype(int).clip(max=len(columns) - 1)
    shares = running[below] + (place - below) * (running[below + 1] - running[below])
    shares /= max(running[-1], 1e-300)
    return {"of": of, "customers": _TOP_SHARES.tolist(), "share": shares.tolist()}


def _groups(model: ForecastModel, record: Record, columns: pl.DataFrame) -> Section | None:
    """The largest groups, then all the other customers in a row without a name."""
    if record.group is None:
        return None
    names = model.evidence.groups[:_GROUPS_SHOWN]
    label = np.where(record.group < 0, len(names), record.group.clip(max=len(names)))
    sums = _sums(label, len(names) + 1, record, columns)
    rows = []
    for place, name in enumerate([*names, None]):
        process: Process = model.forecaster.leader.of_group(-1 if name is None else place)
        new = newcomer(process, model.question, record.pause)[0]
        row = {"name": name, **{figure: values[place] for figure, values in sums.items()}}
        rows.append(
            row | {"new_customer_purchases": float(new.purchases[0]), "params": parameters(process)}
        )
    return {"by": model.evidence.group_by, "rows": [row for row in rows if row["customers"]]}


def _calendar(model: ForecastModel) -> Section | None:
    if not (calendar := model.forecaster.calendar):
        return None
    return {
        "season": [float(np.mean(week)) for week in np.array_split(calendar.season, 52)]
        if calendar.season
        else None,
        "promotions": dict(list(calendar.lifts.items())[:_GROUPS_SHOWN]) or None,
    }
