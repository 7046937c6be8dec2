"""Dates, however they are spelt. The day is the one written, whatever the time or UTC offset."""

import re

import numpy as np
import polars as pl

from regulars.inputs import limits
from regulars.tables import day_of

DAY_FIRST, MONTH_FIRST, YEAR_FIRST = "%d/%m/%Y", "%m/%d/%Y", "%y/%m/%d"
WAYS = {DAY_FIRST: "day-first", MONTH_FIRST: "month-first", YEAR_FIRST: "year-first"}
_ORDERS = {"dmy": DAY_FIRST, "mdy": MONTH_FIRST, "ymd": YEAR_FIRST}
_SHORT = r"^\d{1,2}/\d{1,2}/(\d\d|\d{4})$"
_SERIAL_OF_1970 = 25569
_YEAR = 365


def up_to_the_hour(text: pl.Expr) -> pl.Expr:
    """Cut off minutes and seconds, so that few distinct values are left to be read."""
    return text.str.head((text.str.find(":", literal=True) + 1).fill_null(100))


def possible_orders(values: pl.Series) -> tuple[list[str], pl.Series]:
    """The formats that a column's distinct values could have, and the values that hang on it.

    One format means that it is settled. A few dates that fit only another are typing errors; many
    mean a mixed column, in which no date such as 03/04/2025 can be trusted.
    """
    values = _short_ones(values)
    tidy = _tidy(values)
    readings = {order: _read_short(tidy, order) for order in _ORDERS.values()}
    spans = {
        o: int(np.ptp(days.drop_nulls().to_numpy())) for o, days in readings.items() if days.count()
    }
    if len(spans) > 1 and spans.get(YEAR_FIRST, 0) > min(spans.values()) + 5 * _YEAR:
        del spans[YEAR_FIRST]  # days of the month, taken for years, scatter over decades
    elif YEAR_FIRST in spans:
        spans = {o: span for o, span in spans.items() if span <= spans[YEAR_FIRST] + 5 * _YEAR}
    if not spans:
        return [DAY_FIRST], values.clear()
    best = max(spans, key=lambda order: readings[order].count())
    orders, disputed = [best], pl.repeat(False, len(values), eager=True)
    for order in spans:
        ours, theirs = readings[best], readings[order]
        only_ours = (ours.is_not_null() & theirs.is_null()).sum()
        only_theirs = (theirs.is_not_null() & ours.is_null()).sum()
        if only_ours <= 20 * only_theirs and not ours.equals(theirs):
            orders.append(order)
            disputed |= ours.ne_missing(theirs)
    return sorted(orders, key=list(WAYS).index), values.filter(disputed)


def half_converted(values: pl.Series) -> pl.Series:
    """The dates that a spreadsheet of another country has turned round, if it seems that one has.

    It takes 03/04/2025 for a date of its own kind, and leaves 25/04/2025 as text.
    """
    converted = values.filter(values.str.contains(r"^\d{4}-\d\d-\d\d"))
    days, either_way = converted.str.head(10), r"(0?[1-9]|1[0-2])[/-](0?[1-9]|1[0-2])"
    if days.n_unique() < 5 or not days.str.contains(f"-{either_way}$").all():
        return values.clear()
    left = _tidy(_short_ones(values))
    return (
        converted if len(left) and not left.str.contains(f"^{either_way}/").any() else left.clear()
    )


def _order_in(date_format: str) -> str | None:
    """The order of day, month and year that a format states, if it is a usual one."""
    return _ORDERS.get("".join(re.findall(r"%-?([dmyY])", date_format)).lower())


def read_days(values: pl.Series, date_format: str) -> pl.Series:
    """Day numbers, null where unreadable. Dates that cannot be mistaken need not fit the format."""
    days = pl.repeat(None, len(values), dtype=pl.Int32, eager=True)
    for read in (_read_as_given, _read_counted, _read_spelt):
        if len(unread := days.is_null().arg_true()):
            days.scatter(unread, read(values.gather(unread), date_format))
    return days


def _read_as_given(values: pl.Series, date_format: str) -> pl.Series:
    days = _to_day(values, date_format)
    return days.set(days < day_of(limits.FIRST_DAY), None)  # %Y takes the 25 of 3/4/25 for a year


def _read_counted(values: pl.Series, _: str) -> pl.Series:
    """A spreadsheet's count of days, or Unix time in seconds or milliseconds."""
    number = pl.first().str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    days = pl.coalesce(
        pl.when(number.is_between(1e4, 1e5)).then(number.floor() - _SERIAL_OF_1970),
        pl.when(number.is_between(1e9, 1e10)).then(number // 86_400),
        pl.when(number.is_between(1e12, 1e13)).then(number // 86_400_000),
    )
    return values.to_frame().select(days.cast(pl.Int32)).to_series()


def _read_spelt(values: pl.Series, date_format: str) -> pl.Series:
    tidy = _tidy(values)
    spelt = tidy.str.replace(r"^(\d+/[a-z]+|[a-z]+/\d+)/(\d\d)$", "${1}/20${2}")
    year_first = spelt.set(~spelt.str.contains(r"^\d{4}/"), None)
    readings = (
        _read_short(tidy, _order_in(date_format)),
        *(_to_day(year_first, format) for format in ("%Y/%m/%d", "%Y/%B/%d")),
        *(_to_day(spelt, format) for format in ("%d/%B/%Y", "%B/%d/%Y")),
    )
    return pl.select(pl.coalesce(readings)).to_series()


def _short_ones(values: pl.Series) -> pl.Series:
    """The dates whose reading depends on the order of day and month."""
    values = values.filter(~values.str.contains(r"^[0-9]{4}"))
    return values.filter(_tidy(values).str.contains(_SHORT))


def _tidy(values: pl.Series) -> pl.Series:
    """The date alone, in lower case, with a slash between its parts."""
    text = pl.first().str.normalize("NFKC").str.to_lowercase()
    for pattern, replacement in (
        (r"(t|[\s,+_-]+(at\s+)?)\d{1,2}:.*$|\s+\d{1,2}\.\d\d\.\d\d$|^'", ""),
        (r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|[\s.日]+$", ""),
        (r"^(\d{4})(\d\d)(\d\d)(t?\d{6}z?|\.0)?$", "${1}/${2}/${3}"),
        (r"(\d)(st|nd|rd|th)\b( of)?", "${1}"),
        (r"^(\d+)([a-z]{3})(\d+)$", "${1}/${2}/${3}"),
        (r"\bsept\b", "sep"),
        (r"[\s,./年月–-]+", "/"),
    ):
        text = text.str.replace_all(pattern, replacement)
    return values.to_frame().select(text.str.strip_chars("/")).to_series()


def _read_short(tidy: pl.Series, order: str | None) -> pl.Series:
    """Dates such as 3/4/25 or 03/04/2025, whose reading depends on the order."""
    two_digits = tidy.set(~tidy.str.contains(r"^\d{1,2}/\d{1,2}/\d\d$") | (order is None), None)
    days = _to_day(two_digits, (order or DAY_FIRST).replace("%Y", "%y"))
    if order in (DAY_FIRST, MONTH_FIRST):
        four_digits = tidy.set(~tidy.str.contains(r"^\d{1,2}/\d{1,2}/\d{4}$"), None)
        days = days.fill_null(_to_day(four_digits, order))
    return days


def _to_day(text: pl.Series, format: str) -> pl.Series:
    return text.str.to_date(format, strict=False, cache=False).cast(pl.Int32)
