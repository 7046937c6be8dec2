"""Order files as typed rows, each either kept or left out for a reason."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from regulars.errors import InputError
from regulars.inputs import cells, limits, money
from regulars.inputs.dates import believable_period
from regulars.inputs.ids import ROUNDED, number_ids
from regulars.inputs.names import named, quoted, simple
from regulars.inputs.order_columns import KINDS, Layout, familiar, layout_of
from regulars.inputs.overlap import count_orders_once
from regulars.inputs.rows import KEPT, Kind, Rows, load_rows
from regulars.inputs.sources import open_sheets
from regulars.options.declare import Names, Source
from regulars.options.reading import ReadingOptions
from regulars.tables import date_of, day_of

GROUP = "group:"
"""Before the name of a column that is kept as a trait, in `Rows.frame`."""

_DATES = ("date", "refund_date", "cancel_date")
_UNPAID = (
    *("cancelled", "canceled", "failed", "void", "voided", "declined", "denied", "rejected"),
    *("expired", "blocked", "incomplete", "uncaptured", "abandoned", "requirespaymentmethod"),
    *("draft", "checkoutdraft", "autodraft", "trash", "pendingpayment", "paymentfailed"),
)


@dataclass(frozen=True)
class Orders:
    rows: Rows
    """customer (a position in `ids`), date (a day) and, where the files have them: amount (negative
    for a refund), discount, coupon (Boolean), refund and refund_date (what is later given back on
    the row), cancel_date, order, item, category and the groups."""
    ids: pl.Series
    today: int
    cut_short: bool
    """Some orders are later than `today`."""
    currency: str | None
    layouts: list[Layout]


def read_orders(source: Source, options: ReadingOptions, keep: Names = ()) -> Orders:
    """Columns named in `keep` come along if the files have them."""
    rows, layouts = _load(source, options, keep)
    per_order = pl.col("file").is_in([i for i, layout in enumerate(layouts) if layout.per_order])
    cells.read_dates(rows, _DATES, options.date_format)
    money.read_money(rows, options)
    _share_within_orders(rows, "date")
    cut_short = False
    if options.until:
        cut_short = rows.leave_out("after --until", pl.col("date") > day_of(options.until)).any()
    period = _period(rows, options)
    ids = _number_customers(rows, guessed=options.customer_column is None)
    today = day_of(options.until) if options.until else period[1]
    _mark_cancellations(rows, layouts, per_order)

    rows.leave_out("no customer", pl.col("customer").is_null())
    candidates = rows.frame["reason"].null_count() + rows.unreadable
    _reject_rounded_ids(rows, ids)
    for role in _DATES:
        cells.reject_dates(rows, role, required=role == "date")
    cells.reject_strays(rows, "date", *period, remedy=", or set today with --until")
    if not options.until:
        _bring_forward(rows, today)
    # An order that was cancelled on a later day stood until then, like one that is refunded.
    at_once = rows.get("cancel_date") <= (pl.col("date") if money.has_amounts(rows) else today)
    money.reject_unreadable(rows, per_order, excused=at_once.fill_null(False))
    rows.check(candidates)

    count_orders_once(rows, per_order)
    rows.leave_out("cancelled or failed", at_once)
    currency = money.settle_currency(rows, options.currency)
    money.net_amounts(rows, layouts)
    return Orders(rows, ids, today, cut_short, currency, layouts)


def _load(source: Source, options: ReadingOptions, keep: Names) -> tuple[Rows, list[Layout]]:
    sheets = open_sheets(source, "orders", familiar, options.encoding)
    layouts, problems = [], []
    for sheet in sheets:
        try:
            layouts.append(layout_of(sheet, options))
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(*problems)
    priced = {
        bool({"amount", "price"} & x.columns.keys()): s
        for s, x in zip(sheets, layouts, strict=True)
    }
    if len(priced) > 1:
        raise InputError(
            f"{priced[False].name}: has no amount column, though {priced[True].name} has. "
            "Leave out the file that is not orders, or give --amount-column none."
        )
    items_matter = len(sheets) > 1 or options.items is not None or options.activity is not None
    columns = [
        {role: name for role, name in layout.columns.items() if role != "item" or items_matter}
        | {GROUP + name: column for name in keep if (column := named(sheet.header, name))}
        for sheet, layout in zip(sheets, layouts, strict=True)
    ]
    groups: dict[str, Kind] = {GROUP + name: "any" for name in keep}
    return load_rows(sheets, columns, KINDS | groups, options.date_format is not None), layouts


def _share_within_orders(rows: Rows, role: str) -> None:
    """Fill an empty cell from the order's other rows, if these agree."""
    empty = pl.col(role).is_null() & rows.get(f"{role}:text").is_null()
    if not rows.has("order") or not rows.any(empty):
        return
    wanting = rows.frame.lazy().filter(KEPT & empty).select("order")
    known = rows.frame.lazy().filter(KEPT).select("order", role).drop_nulls()
    agreed = known.join(wanting, "order", "semi").unique().unique("order", keep="none").collect()
    if agreed.height:
        shared = pl.col("order").replace_strict(agreed["order"], agreed[role], default=None)
        rows.set(**{role: pl.when(empty).then(shared).otherwise(role)})


def _period(rows: Rows, options: ReadingOptions) -> tuple[int, int]:
    """The first and last believable day. Any order shows that the shop was open, a guest's too."""
    first, last = day_of(limits.FIRST_DAY), day_of(limits.LAST_DAY)
    if options.until and not first <= day_of(options.until) <= last:
        raise InputError(f"--until must lie between {limits.FIRST_DAY} and {limits.LAST_DAY}.")
    days = rows.kept("date").to_series().drop_nulls().to_numpy()
    counts = np.bincount(days.clip(0, last + 1), minlength=last + 2)[: last + 1]
    counts[:first] = 0
    if not len(found := np.flatnonzero(counts)):
        return first, last
    period = believable_period(found, counts[found], open_ended=options.until is None)
    if options.until and day_of(options.until) > period[1] + 60:
        rows.notes.append(
            f"The orders end on {date_of(period[1])}, long before --until. "
            "The days between count as days on which nobody bought."
        )
    return period


def _number_customers(rows: Rows, guessed: bool) -> pl.Series:
    if rows.has("account"):
        rows.set(customer=pl.coalesce(pl.col("customer", "account").cast(pl.String)))
    ids, numbers = number_ids(rows.frame["customer"])
    rows.set(customer=numbers)
    _share_within_orders(rows, "customer")
    bare_id = {simple(columns["customer"]) for columns in rows.columns} == {"id"}
    if guessed and bare_id and len(ids) == numbers.count() >= 10:
        raise InputError(
            f"{rows.name}: no value repeats in {quoted([rows.columns[0]['customer']])}, so it may "
            "number the orders. Say which column holds the customer with --customer-column."
        )
    return ids


def _reject_rounded_ids(rows: Rows, ids: pl.Series) -> None:
    if len(rounded := ids.str.contains(ROUNDED).arg_true()):
        spoilt = pl.col("customer").is_in(rounded.cast(pl.Int32).implode())
        rows.set(**{"customer:text": pl.when(spoilt).then(ids.gather(rows.frame["customer"]))})
        complaint = "is an id that a spreadsheet has rounded. Export again, with the ids as text."
        rows.reject("unreadable customer", spoilt, "customer", complaint)


def _mark_cancellations(rows: Rows, layouts: list[Layout], per_order: pl.Expr) -> None:
    """Give every cancelled or failed order a `cancel_date`: its own day, unless the file has one."""
    unpaid = [pl.lit(cells.says_no(rows.frame["captured"]))] if rows.has("captured") else []
    if rows.has("status"):
        unpaid.append(pl.lit(cells.is_one_of(rows.frame["status"], _UNPAID)))
        for platform in {x.platform.name: x.platform for x in layouts if x.platform}.values():
            files = [i for i, layout in enumerate(layouts) if layout.platform is platform]
            also = cells.is_one_of(rows.frame["status"], platform.unpaid)
            unpaid.append(pl.col("file").is_in(files) & also)
    if unpaid:
        own_day = pl.when(pl.any_horizontal(unpaid)).then("date")
        rows.set(cancel_date=pl.coalesce(rows.get("cancel_date"), own_day))
    if (
        rows.has("cancel_date")
        and rows.has("order")
        and rows.any(money.further_line(rows, per_order))
    ):
        of_order = pl.col("cancel_date").min().over("customer", "order")
        rows.set(
            cancel_date=pl.when(money.further_line(rows, per_order))
            .then(of_order)
            .otherwise("cancel_date")
        )


def _bring_forward(rows: Rows, today: int) -> None:
    """Without --until, a refund after the last order counts, but does not move today."""
    for role in filter(rows.has, ("refund_date", "cancel_date")):
        rows.set(**{role: pl.col(role).clip(upper_bound=today)})
