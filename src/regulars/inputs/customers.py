"""Customers' traits: from the customers file, and from the order that was their first purchase."""

from dataclasses import replace

import numpy as np
import polars as pl

from regulars.errors import InputError
from regulars.history.columns import spread
from regulars.history.purchases import ledger_of, sales_on, starts
from regulars.inputs import cells, limits, names
from regulars.inputs.loading import Kind
from regulars.inputs.matching import leave_out_unmatched, match
from regulars.inputs.orders import GROUP, Orders
from regulars.inputs.rows import KEPT, Rows
from regulars.inputs.sales import Sales
from regulars.inputs.table import ASIDE, OTHER, Table, typed_columns
from regulars.options.declare import Names
from regulars.options.reading import ReadingOptions
from regulars.tables import Shop, date_of

_ROLES: dict[str, tuple[Kind, names.Ranks]] = {
    "customer": ("label", names.CUSTOMER),
    "last_active": ("date", ("lastactive", "last(active|activity|seen|login)(at|on|date)?")),
}
TABLE = Table("customers", _ROLES, required=("customer",), others=True)
EXPORT_LAG = 31
"""Days by which a customers file may be newer than the last order and still describe today."""


def with_traits(shop: Shop, rows: Rows, options: ReadingOptions, orders: Orders) -> Shop:
    """The shop with the traits and last-active days of the customers file."""
    match(rows, "customer", shop.ids, orders.ids)
    usable = rows.has("last_active") and _describes_today(rows, orders, options)
    leave_out_unmatched(rows, "customer")
    if usable:
        cells.reject_dates(rows, "last_active", required=False)
    traits = typed_columns(rows, OTHER, options)
    days = [rows.frame["last_active"].alias(ASIDE)] if usable else []
    facts = one_row_each(rows, "customer", pl.DataFrame(traits + days), len(shop.ids))
    if usable:
        last_active = facts.drop_in_place(ASIDE).clip(upper_bound=shop.today)
        shop = replace(shop, last_active=last_active.alias("last_active"))
    return replace(shop, traits=facts if facts.width else None)


def with_groups(
    shop: Shop, orders: Orders, sales: Sales, options: ReadingOptions, keep: Names
) -> Shop:
    """The traits with each column in `keep` under that very name. The orders' own come first."""
    traits = [] if shop.traits is None else shop.traits.get_columns()
    columns = {column.name: column for column in traits}
    for name in keep:
        if column := names.named(list(columns), name):
            columns[name] = columns.pop(column)
    columns |= {group.name: group for group in _first_purchase_groups(orders, sales, options)}
    if missing := [name for name in keep if name not in columns]:
        known = [*orders.rows.sheets[0].header, *(column.name for column in traits)]
        raise InputError(
            f"Neither the orders nor the customers have a column {names.quoted(missing, 'or')}. "
            f"Choose from {names.quoted(known)}."
        )
    return replace(shop, traits=pl.DataFrame(columns) if columns else None)


def one_row_each(rows: Rows, role: str, facts: pl.DataFrame, size: int) -> pl.DataFrame:
    """`facts`, which has a row for each of `rows`, with a row for each of `size` matched ids."""
    if rows.kept(role).to_series().is_duplicated().any():
        whole = pl.struct(role, KEPT, *([facts.hash_rows().alias("facts")] if facts.width else []))
        rows.leave_out("repeated row", ~whole.is_first_distinct())
        rows.set(**{f"{role}:text": pl.col("id")})
        twice = pl.struct(role, KEPT).is_duplicated()
        rows.reject("conflicting rows", twice, role, "has rows that differ. Keep one of them.")
    rows.check()
    if not facts.width:
        return facts
    kept = rows.frame["reason"].is_null()
    return spread(facts.filter(kept), rows.frame[role].filter(kept), size)


def _describes_today(rows: Rows, orders: Orders, options: ReadingOptions) -> bool:
    """Whether `last_active` may be used: it tells of the day of the export, and of no earlier one.

    Without --until, today only stands for the day of the export, which comes a little after the
    last order. Whoever was active in between was active as of today, and nothing is judged on
    those days.
    """
    days = rows.frame["last_active"]

    def decide() -> bool:
        if options.until:
            return not orders.cut_short and not (days > orders.today).any()
        return (days > orders.today + EXPORT_LAG).sum() <= limits.handful(days.count())

    if not (usable := rows.ruling("describes today", decide)):
        rows.note(
            f"{rows.name} describes a later day than {date_of(orders.today)}, "
            "so its last-active dates were not used."
        )
    return usable


def _first_purchase_groups(
    orders: Orders, sales: Sales, options: ReadingOptions
) -> list[pl.Series]:
    """Each group column's value at the customer's first purchase; the least if it has several."""
    groups = typed_columns(orders.rows, GROUP, options)
    if not groups:
        return []
    shop = sales.shop
    net, counted = sales_on(ledger_of(shop), shop.today, shop.min_gap)
    first = np.zeros(len(counted), bool)
    first[np.flatnonzero(counted)[starts(net.customer[counted])]] = True
    chosen = pl.Series(first).gather(sales.of_row).fill_null(False)
    customer = pl.Series(ASIDE, net.customer).gather(sales.of_row.filter(chosen))
    least = pl.DataFrame(groups).filter(chosen).group_by(customer).min()
    return spread(least.drop(ASIDE), least[ASIDE], len(shop.ids)).get_columns()
