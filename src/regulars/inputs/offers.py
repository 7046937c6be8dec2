"""What each customer was offered, whether or not they bought."""

import polars as pl

from regulars.inputs import cells, names
from regulars.inputs.matching import leave_out_later, leave_out_unmatched, match
from regulars.inputs.rows import KEPT, Kind, Rows
from regulars.inputs.table import read_rows
from regulars.options.reading import ReadingOptions
from regulars.phrases import count
from regulars.tables import Shop, date_of

_ROLES: dict[str, tuple[Kind, names.Ranks]] = {
    "customer": ("label", names.CUSTOMER),
    "date": ("date", names.DATE),
    "offer": ("share", ("offer", "(offer|discount|reward)(rate|share|pct|percent)?")),
    "assignment": ("label", ("assignment",)),
}


def read_offers(
    options: ReadingOptions, shop: Shop, ordered: pl.Series
) -> tuple[pl.DataFrame, bool, Rows]:
    """`Shop.offers`, in order, and whether they are marked as assigned at random."""
    rows = read_rows(options.offers, "offers", _ROLES, ("customer", "date", "offer"), options)
    cells.read_numbers(rows, ["offer"], options.decimal, shares=["offer"])
    match(rows, "customer", shop.ids, ordered)
    leave_out_later(rows, shop.today)
    if later := rows.left_out().get("after today"):
        rows.notes.append(
            f"{rows.name} has {count(later, 'offer')} after {date_of(shop.today)}, where the orders "
            "end. Export the orders again once those offers have run."
        )
    leave_out_unmatched(rows, "customer")
    cells.reject_numbers(rows, "offer", required=True, remedy=", and write 0 for no offer")
    in_percent = all(_named_percent(columns["offer"]) for columns in rows.columns)
    if in_percent and rows.any(pl.col("offer") > 1):
        rows.set(offer=pl.col("offer") / 100)
    complaint = "is not a share of the price. Write ten percent as 0.1 or 10%."
    rows.reject("unreadable offer", ~pl.col("offer").is_between(0, 1), "offer", complaint)
    rows.check()
    rows.leave_out(
        "repeated row", ~pl.struct("customer", "date", "offer", KEPT).is_first_distinct()
    )
    random = rows.has("assignment") and not rows.any(
        ~pl.lit(cells.is_one_of(rows.frame["assignment"], ["random"]))
    )
    offers = rows.kept("customer", pl.col("date").alias("day"), "offer")
    return offers.sort(offers.columns), random, rows


def _named_percent(column: str) -> bool:
    return "%" in column or names.simple(column).endswith(("pct", "percent"))
