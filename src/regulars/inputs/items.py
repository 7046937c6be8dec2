"""The items that were sold, and what the catalogue says about them."""

from dataclasses import replace

import polars as pl

from regulars.errors import InputError
from regulars.inputs import names
from regulars.inputs.customers import one_row_each
from regulars.inputs.ids import distinct, number_ids
from regulars.inputs.labels import commonest, one_spelling
from regulars.inputs.loading import Kind
from regulars.inputs.matching import leave_out_unmatched, match
from regulars.inputs.orders import Orders
from regulars.inputs.rows import Rows
from regulars.inputs.sales import Sales
from regulars.inputs.table import ASIDE, OTHER, Table, typed_columns
from regulars.options.reading import ReadingOptions
from regulars.tables import Shop

_ROLES: dict[str, tuple[Kind, names.Ranks]] = {
    "item": ("label", (*names.ITEM[:-1], "id", names.ITEM[-1])),
    "category": ("label", names.CATEGORY),
}
TABLE = Table("items", _ROLES, required=("item",), others=True)
MOST_CATEGORIES = 30


def with_lines(sales: Sales, orders: Orders) -> Shop:
    """The shop with what it sold, in the categories that the orders give."""
    rows, ids = orders.rows, sales.shop.item_ids
    if not (rows.has("item") or rows.has("category")):
        return sales.shop
    roles = [role for role in ("item", "category") if rows.has(role)]
    lines = rows.frame.select(*roles, sale=sales.of_row)
    if rows.has("item"):
        ids, item = number_ids(lines["item"])
        lines = lines.with_columns(item=item)
    is_sale = rows.frame.select(rows.get("amount", 0) >= 0).to_series()
    lines = lines.filter(pl.col("sale").is_not_null() & is_sale)
    if rows.has("category"):
        spelt = distinct(one_spelling(rows, "category", lines["category"]))
        lines = lines.with_columns(category=commonest(rows, "category", *spelt, MOST_CATEGORIES))
    return replace(sales.shop, bought=lines, item_ids=ids)


def with_catalogue(shop: Shop, rows: Rows, options: ReadingOptions) -> Shop:
    """The shop with the catalogue's categories and statistics."""
    bought, ids = shop.bought, shop.item_ids
    if bought is None or "item" not in bought.columns:
        raise InputError(
            f"{rows.name}: cannot be tied to the orders, which name no items. "
            "Add an item_id column to the orders, or leave out --items."
        )
    match(rows, "item", ids)
    # Types and spellings come from the whole catalogue, so that they do not hang on what was sold.
    columns = [c for c in typed_columns(rows, OTHER, options) if c.dtype == pl.Float64]
    if columns and options.until:
        rows.note(f"The statistics in {rows.name} have no date, so --until leaves them out.")
        columns = []
    if rows.has("category"):
        columns.append(
            one_spelling(rows, "category", rows.frame["category"]).cast(str).alias(ASIDE)
        )
    leave_out_unmatched(rows, "item")
    facts = one_row_each(rows, "item", pl.DataFrame(columns), len(ids))
    if rows.has("category"):
        category = commonest(rows, "category", facts[ASIDE], bought["item"], MOST_CATEGORIES)
        bought = bought.with_columns(category=category)
    missing = (~bought["item"].unique().is_in(rows.kept("item").to_series().implode())).sum()
    rows.note(f"{rows.name} lacks", int(missing), "item", " that the orders name.")
    statistics = facts.drop(ASIDE, strict=False)
    return replace(shop, bought=bought, item_statistics=statistics if statistics.width else None)
