"""The items that were sold, and what the catalogue says about them."""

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
from regulars.inputs.table import OTHER, Table, typed_columns
from regulars.options.reading import ReadingOptions

_ROLES: dict[str, tuple[Kind, names.Ranks]] = {
    "item": ("label", (*names.ITEM[:-1], "id", names.ITEM[-1])),
    "category": ("label", names.CATEGORY),
}
TABLE = Table("items", _ROLES, required=("item",), others=True)
MOST_CATEGORIES = 30


def items_sold(orders: Orders, sales: Sales) -> tuple[pl.DataFrame | None, pl.Series]:
    """`Shop.bought`, with the categories that the orders give, and the ids of its items."""
    rows, ids = orders.rows, pl.Series(dtype=pl.String)
    if not (rows.has("item") or rows.has("category")):
        return None, ids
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
    return lines, ids


def read_items(
    rows: Rows, options: ReadingOptions, bought: pl.DataFrame | None, ids: pl.Series
) -> tuple[pl.DataFrame, pl.DataFrame | None]:
    """`bought` with the catalogue's categories, and `Shop.item_statistics`."""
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
        columns.append(one_spelling(rows, "category", rows.frame["category"]).cast(str).alias("\0"))
    leave_out_unmatched(rows, "item")
    facts = one_row_each(rows, "item", pl.DataFrame(columns), len(ids))
    if rows.has("category"):
        category = commonest(rows, "category", facts["\0"], bought["item"], MOST_CATEGORIES)
        bought = bought.with_columns(category=category)
    missing = (~bought["item"].unique().is_in(rows.kept("item").to_series().implode())).sum()
    rows.note(f"{rows.name} lacks", int(missing), "item", " that the orders name.")
    statistics = facts.drop("\0", strict=False)
    return bought, statistics if statistics.width else None
