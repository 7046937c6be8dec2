"""Order files as typed rows, each either kept or left out for a reason."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from regulars.errors import InputError
from regulars.inputs import cells, money, refunds
from regulars.inputs.currencies import settle_currency
from regulars.inputs.ids import ROUNDED, find_ids, number_ids, without_zeros
from regulars.inputs.loading import Kind, load_rows
from regulars.inputs.names import named, quoted, simple
from regulars.inputs.order_columns import KINDS, Layout, familiar, layout_of
from regulars.inputs.overlap import count_orders_once, leave_out_doubled_rows
from regulars.inputs.period import settle_period
from regulars.inputs.rows import KEPT, Rows
from regulars.inputs.rulings import Rulings
from regulars.inputs.sources import open_sheets
from regulars.options.declare import Names, Source
from regulars.options.reading import ReadingOptions

GROUP = "group:"
"""Before the name of a column that is kept as a trait, in `Rows.frame`."""

_DATES = ("date", "refund_date", "cancel_date")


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


def read_orders(source: Source, options: ReadingOptions, rulings: Rulings, keep: Names) -> Orders:
    """Columns named in `keep` come along if the files have them."""
    rows, layouts = _load(source, options, rulings, keep)
    per_order = rows.in_files([layout.per_order for layout in layouts])
    cells.read_dates(rows, _DATES, options.date_format)
    money.read_money(rows, options)
    _share_within_orders(rows, "date")
    period = settle_period(rows, options)
    ids = _number_customers(rows, guessed=options.customer_column is None)
    failed = refunds.mark_cancellations(rows, layouts, money.further_line(rows, per_order))

    rows.leave_out("no customer", pl.col("customer").is_null())
    rows.unjudged = rows.frame["reason"].count() - rows.unreadable
    _reject_rounded_ids(rows, ids)
    for role in _DATES:
        cells.reject_dates(rows, role, required=role == "date")
    cells.reject_strays(rows, "date", period.first, period.last, ", or set today with --until")
    if not options.until:
        _bring_forward(rows, period.today)
    # An order that was cancelled on a later day stood until then, like one that is refunded.
    void_by = pl.col("date") if money.has_amounts(rows) else period.today
    void = (rows.get("cancel_date") <= void_by).fill_null(False)
    money.reject_unreadable(rows, per_order, excused=void)
    rows.check()

    rows.leave_out("cancelled or failed", failed & void)  # so that none hides the paid attempt
    refunds.mark_refunds(rows, layouts)
    count_orders_once(rows, per_order)
    if not any(layout.itemised for layout in layouts):
        leave_out_doubled_rows(rows)
    rows.leave_out("cancelled or failed", void)
    currency = settle_currency(rows, options.currency)
    money.net_amounts(rows, options)
    refunds.take_off_refunds(rows, layouts)
    return Orders(rows, ids, period.today, period.cut_short, currency, layouts)


def _load(
    source: Source, options: ReadingOptions, rulings: Rulings, keep: Names
) -> tuple[Rows, list[Layout]]:
    given = {simple(name) for name in (options.customer_column, options.date_column) if name}
    sheets = open_sheets(
        source, "orders", lambda name: simple(name) in given or familiar(name), options.encoding
    )
    layouts, problems = [], list[str]()
    for sheet in sheets:
        try:
            layouts.append(layout_of(sheet.name, sheet.header, options))
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(*problems[:20])
    priced = {layout.has_amounts: sheet for sheet, layout in zip(sheets, layouts, strict=True)}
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
    whole_dates = options.date_format is not None
    return load_rows("orders", sheets, columns, KINDS | groups, rulings, whole_dates), layouts


def _share_within_orders(rows: Rows, role: str, where: pl.Expr | bool = True) -> None:
    """Fill an empty cell that meets `where` from the order's other rows, if these agree."""
    empty = pl.col(role).is_null() & rows.get(f"{role}:text").is_null()
    if not rows.has("order") or not rows.any(empty):
        return
    wanting = rows.frame.lazy().filter(KEPT & empty).select("order")
    known = rows.frame.lazy().filter(KEPT).select("order", role).drop_nulls()
    agreed = known.join(wanting, "order", "semi").unique().unique("order", keep="none").collect()
    if agreed.height:
        shared = pl.col("order").replace_strict(agreed["order"], agreed[role], default=None)
        rows.set(**{role: pl.when(empty & where).then(shared).otherwise(role)})


def _number_customers(rows: Rows, guessed: bool) -> pl.Series:
    if rows.has("account"):
        rows.set(customer=pl.coalesce(pl.col("customer", "account").cast(pl.String)))
    written = rows.frame["customer"]
    ids, numbers = number_ids(written)
    if numbers.null_count() > written.null_count():
        words = rows.frame.filter(KEPT & numbers.is_null())["customer"].count()
        rows.note(
            'A word such as "guest" or "NA" was taken to mean no customer in', words, "row", "."
        )
    rows.set(customer=numbers)
    _blank_guest_number(rows, ids)
    # Two stores may use one number, so a guest's sale on another day is another order.
    same_day = pl.col("customer").count().over("order", "date") > 0
    no_sale = (money.figure(rows) <= 0) | refunds.is_refund(rows)
    _share_within_orders(rows, "customer", same_day | no_sale)
    if rows.rulings.part:
        return ids
    bare_id = {simple(columns["customer"]) for columns in rows.columns} == {"id"}
    if guessed and bare_id and len(ids) == numbers.count() >= 10:
        raise InputError(
            f"{rows.name}: no value repeats in {quoted([rows.columns[0]['customer']])}, so it may "
            "number the orders. Say which column holds the customer with --customer-column."
        )
    if len(bare := without_zeros(ids)):
        rows.note(
            f"{rows.name} has",
            find_ids(bare, ids).count(),
            "customer id",
            " both with and without leading zeros, taken as different customers. If a spreadsheet "
            "dropped the zeros, export the orders again.",
        )
    return ids


def _blank_guest_number(rows: Rows, ids: pl.Series) -> None:
    """Many shop systems give every guest the number 0 or -1."""

    def decide() -> list[str]:
        if not len(suspects := ids.is_in(("0", "-1")).arg_true().to_numpy()):
            return []
        uses = np.bincount(rows.kept("customer").drop_nulls().to_series(), minlength=len(ids))
        most = max(4, np.delete(uses, suspects).max(initial=0))
        return [ids[int(at)] for at in suspects if uses[at] >= 5 * most and len(ids) >= 10]

    for guest in rows.ruling("guest numbers", decide):
        rows.note(
            f"Customer {guest} has far more rows than any other, and was taken to mean a guest."
        )
        rows.set(customer=pl.when(~pl.lit(ids == guest).gather("customer")).then("customer"))


def _reject_rounded_ids(rows: Rows, ids: pl.Series) -> None:
    if len(rounded := ids.str.contains(ROUNDED).arg_true()):
        spoilt = pl.col("customer").is_in(rounded.cast(pl.Int32).implode())
        rows.set(**{"customer:text": pl.when(spoilt).then(ids.gather(rows.frame["customer"]))})
        complaint = "is an id that a spreadsheet has rounded. Export again, with the ids as text."
        rows.reject("unreadable customer", spoilt, "customer", complaint)


def _bring_forward(rows: Rows, today: int) -> None:
    """Without --until, a refund after the last order counts, but does not move today."""
    for role in filter(rows.has, ("refund_date", "cancel_date")):
        rows.set(**{role: pl.col(role).clip(upper_bound=today)})
