"""What each customer was offered, whether or not they bought."""

from dataclasses import replace

import polars as pl

from regulars.inputs import cells, labels, names
from regulars.inputs.loading import Kind
from regulars.inputs.matching import leave_out_later, leave_out_unmatched, match
from regulars.inputs.rows import KEPT, Rows
from regulars.inputs.table import Table
from regulars.options.reading import ReadingOptions
from regulars.tables import Shop, date_of

_ROLES: dict[str, tuple[Kind, names.Ranks]] = {
    "customer": ("label", names.CUSTOMER),
    "date": ("date", names.DATE),
    "offer": ("share", ("offer", "(offer|discount|reward)(rate|share|pct|percent)?")),
    "assignment": ("label", ("assignment",)),
}
TABLE = Table("offers", _ROLES, required=("customer", "date", "offer"))


def with_offers(shop: Shop, rows: Rows, options: ReadingOptions, ordered: pl.Series) -> Shop:
    """`ordered` holds every id in the orders."""
    cells.read_numbers(rows, ["offer"], options.decimal, shares=["offer"])
    match(rows, "customer", shop.ids, ordered)
    rows.note(
        f"{rows.name} has",
        leave_out_later(rows, shop.today),
        "offer",
        f" after {date_of(shop.today)}, where the orders end. Export the orders again once those "
        "offers have run.",
    )
    leave_out_unmatched(rows, "customer")
    cells.reject_numbers(rows, "offer", required=True, remedy=", and write 0 for no offer")
    in_percent = all(_named_percent(columns["offer"]) for columns in rows.columns)
    if rows.ruling("in percent", lambda: in_percent and rows.any(pl.col("offer") > 1)):
        rows.set(offer=pl.col("offer") / 100)
    complaint = "is not a share of the price. Write ten percent as 0.1 or 10%."
    rows.reject("unreadable offer", ~pl.col("offer").is_between(0, 1), "offer", complaint)
    rows.check()
    rows.leave_out(
        "repeated row", ~pl.struct("customer", "date", "offer", KEPT).is_first_distinct()
    )
    offers = rows.kept("customer", pl.col("date").alias("day"), "offer")
    random = rows.ruling("random", lambda: _are_random(rows))
    return replace(shop, offers=offers.sort(offers.columns), offers_are_random=random)


def _are_random(rows: Rows) -> bool:
    if not rows.has("assignment"):
        return False
    return not rows.any(~pl.lit(labels.is_one_of(rows.frame["assignment"], ["random"])))


def _named_percent(column: str) -> bool:
    return "%" in column or names.simple(column).endswith(("pct", "percent"))
