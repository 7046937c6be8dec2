"""The days that the orders cover. A stray date never becomes the start or the end."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from regulars.arrays import Bools, Ints
from regulars.errors import InputError
from regulars.inputs import cells, limits
from regulars.inputs.loading import load_rows
from regulars.inputs.rows import Rows
from regulars.inputs.rulings import Rulings
from regulars.inputs.sources import open_sheets
from regulars.options.reading import ReadingOptions
from regulars.tables import date_of, day_of

_YEAR = 365
_EACH_ONCE = pl.len()


@dataclass(frozen=True)
class Period:
    first: int
    last: int
    """The first and last believable day with an order, a guest's too."""
    today: int
    cut_short: bool
    """Some orders are later than `today`."""
    silence: tuple[int, int] | None = None
    """The days on either side of the longest stretch with no order, if it is over a year."""
    doubtful: tuple[int, int] | None = None
    """The days on either side of a silence after which the last few orders may be mistyped."""


def settle_period(rows: Rows, options: ReadingOptions, weight: pl.Expr = _EACH_ONCE) -> Period:
    """Leaves out the rows after --until. `weight` counts the orders that a day's rows stand for."""
    until = None if options.until is None else day_of(options.until)
    if options.until and not limits.FIRST_DAY <= options.until <= limits.LAST_DAY:
        raise InputError(f"--until must lie between {limits.FIRST_DAY} and {limits.LAST_DAY}.")
    period = rows.ruling("period", lambda: _period(rows.frame, weight, until))
    if period.doubtful:
        quiet, late = period.doubtful
        file, row = rows.frame.filter(pl.col("date") == late).select("file", "row").row(0)
        raise InputError(
            f"{rows.sheets[file].name}: after {late - quiet:,} days with no order come a few more "
            f'(row {row}: "{date_of(late)}"), which may be mistyped. Say which day is today: '
            f"--until {date_of(quiet)} or --until {date_of(period.last)}."
        )
    if until is not None:
        rows.leave_out("after --until", pl.col("date") > until)
    if period.today > period.last + 60:
        rows.note(
            f"The orders end on {date_of(period.last)}, long before --until. "
            "The days between count as days on which nobody bought."
        )
    if period.silence:
        start, end = map(date_of, period.silence)
        rows.note(f"No order lies between {start} and {end}. Check both dates for a typing error.")
    return period


def settle_dates(values: pl.Series, counts: pl.Series, options: ReadingOptions) -> Rulings:
    """The rulings on the orders' dates, from the column's distinct cells and the rows with each."""
    sheets = open_sheets(pl.DataFrame([values, counts]), "orders", bool, options.encoding)
    columns = [dict(zip(("date", "rows"), sheets[0].header, strict=True))]
    whole = options.date_format is not None
    rows = load_rows(
        "orders", sheets, columns, {"date": "date", "rows": "number"}, Rulings(), whole
    )
    cells.read_dates(rows, ["date"], options.date_format)
    settle_period(rows, options, pl.sum("rows"))
    return rows.rulings


def _period(frame: pl.DataFrame, weight: pl.Expr, until: int | None) -> Period:
    dated = frame.lazy().group_by("date").agg(rows=weight).drop_nulls().collect()
    first, last = day_of(limits.FIRST_DAY), until or day_of(limits.LAST_DAY)
    counts = np.bincount(dated["date"].to_numpy().clip(0, last + 1), dated["rows"], last + 2)
    counts = counts.astype(np.int64)
    cut_short = until is not None and bool(counts[-1])
    days = first + np.flatnonzero(counts[first:-1])
    if not len(days):
        return Period(first, last, last, cut_short)
    days = days[_believable(days, counts[days], open_ended=until is None)]
    gaps, silence = np.diff(days), None
    if gaps.max(initial=0) > max(_YEAR, 5 * np.median(gaps) if len(gaps) else 0):
        silence = int(days[gaps.argmax()]), int(days[gaps.argmax() + 1])
    doubtful = None if until else _doubtful_end(days, counts[days])
    return Period(int(days[0]), int(days[-1]), until or int(days[-1]), cut_short, silence, doubtful)


def _believable(days: Ints, rows: Ints, open_ended: bool) -> slice:
    """Those of the sorted distinct days that are not strays, given the rows on each.

    A stray is one of very few rows that lie over five years from the rest. So is a first day that
    far off, however many rows it has: it stands in for unknown dates.
    """
    far = np.diff(days) > 5 * _YEAR
    few_before, few_after = _few_beyond(rows)
    few_before[:1] |= len(days) >= 10
    early, late = np.flatnonzero(far & few_before), np.flatnonzero(far & few_after & open_ended)
    start = early[-1] + 1 if len(early) else 0
    late = late[late >= start]
    return slice(start, late[0] + 1 if len(late) else None)


def _doubtful_end(days: Ints, rows: Ints) -> tuple[int, int] | None:
    """A silence with very few rows after it, whose last day would become today.

    It must be 20 times the longest among the 100 trading days before, and at least 90 days, or a
    year if the shop has traded on fewer.
    """
    gaps, (_, few_after) = np.diff(days), _few_beyond(rows)
    usual = gaps[~few_after][-100:]
    if len(usual) < 10:
        return None
    least = max(90 if len(usual) == 100 else _YEAR, 20 * usual.max())
    late = np.flatnonzero((gaps > least) & few_after)
    return (int(days[late[0]]), int(days[late[0] + 1])) if len(late) else None


def _few_beyond(rows: Ints) -> tuple[Bools, Bools]:
    """For each gap between days, whether very few rows lie before it, and whether after it."""
    total, before = int(rows.sum()), np.cumsum(rows)[:-1]
    few = min(max(limits.handful(total), total // 1000), max(1, total // 5)) if total >= 4 else 0
    return before <= few, total - before <= few
