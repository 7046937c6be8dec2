"""The items that were sold, and what the catalogue says about them."""

import polars as pl

from regulars.errors import InputError
from regulars.inputs import names
from regulars.inputs.customers import one_row_each
from regulars.inputs.ids import commonest, distinct, number_ids
from regulars.inputs.matching import leave_out_unmatched, match
from regulars.inputs.orders import Orders
from regulars.inputs.rows import Kind, Rows
from regulars.inputs.sales import Sales
from regulars.inputs.table import OTHER, read_rows, typed_columns
from regulars.options.reading import ReadingOptions
from regulars.phrases import count

_ROLES: dict[str, tuple[Kind, names.Ranks]] = {
    "item": ("label", (*names.ITEM[:-1], "id", names.ITEM[-1])),
    "category": ("label", names.CATEGORY),
}
MOST_CATEGORIES = 30


def items_sold(orders: Orders, sales: Sales) -> tuple[pl.DataFrame | None, pl.Series]:
    """`Shop.bought`, with the categories that the orders give, and the ids of its items."""
    rows, ids = orders.rows, pl.Series(dtype=pl.String)
    if not (rows.has("item") or rows.has("category")):
        return None, ids
    lines = rows.frame.select(filter(rows.has, ("item", "category"))).with_columns(
        sale=sales.of_row
    )
    if rows.has("item"):
        ids, item = number_ids(lines["item"])
        lines = lines.with_columns(item=item)
    is_sale = rows.frame.select(rows.get("amount", 0) >= 0).to_series()
    lines = lines.filter(pl.col("sale").is_not_null() & is_sale)
    if rows.has("category"):
        lines = lines.with_columns(
            category=commonest(*distinct(lines["category"]), MOST_CATEGORIES)
        )
    return lines, ids


def read_items(
    options: ReadingOptions, bought: pl.DataFrame | None, ids: pl.Series
) -> tuple[pl.DataFrame, pl.DataFrame | None, Rows]:
    """`bought` with the catalogue's categories, and `Shop.item_statistics`."""
    rows = read_rows(options.items, "items", _ROLES, ("item",), options, others=True)
    if bought is None or "item" not in bought.columns:
        raise InputError(
            f"{rows.name}: cannot be tied to the orders, which name no items. "
            "Add an item_id column to the orders, or leave out --items."
        )
    match(rows, "item", ids)
    leave_out_unmatched(rows, "item")
    numbers = [
        column for column in typed_columns(rows, OTHER, options) if column.dtype == pl.Float64
    ]
    category = [rows.frame["category"].cast(pl.String).alias("\0")] if rows.has("category") else []
    facts = one_row_each(rows, "item", pl.DataFrame(category + numbers), len(ids))
    if category:
        bought = bought.with_columns(
            category=commonest(facts["\0"], bought["item"], MOST_CATEGORIES)
        )
    if missing := (~bought["item"].unique().is_in(rows.kept("item").to_series().implode())).sum():
        rows.notes.append(f"{rows.name} lacks {count(missing, 'item')} that the orders name.")
    if numbers and options.until:
        rows.notes.append(
            f"The statistics in {rows.name} have no date, so --until leaves them out."
        )
    return bought, facts.drop("\0", strict=False) if numbers and not options.until else None, rows
