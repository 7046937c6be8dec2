"""Counting an order once, though exports overlap or its total is repeated on every line."""

import polars as pl

from regulars.inputs.order_columns import CHARGES
from regulars.inputs.rows import KEPT, Rows

_REASON = "repeat of an order"
_ORDER = ("customer", "order", "date")
_WHOLE_ORDER = ("amount", *CHARGES, "discount", "refund", "credit", "converted")


def count_orders_once(rows: Rows, per_order: pl.Expr) -> None:
    """`per_order` marks the rows whose amount may be their whole order's."""
    several = len(rows.sheets) > 1
    if several:
        _note_twins(rows)
    if not rows.has("order") or not (several or rows.any(per_order)):
        return
    shared = rows.frame.with_row_index("at").filter(KEPT & pl.col("order").is_not_null())
    shared = shared.with_columns(
        whole=per_order & (rows.get("amount", 0) > 0), last=pl.max("date").over("file")
    )
    shared = shared.filter(pl.col("order").is_duplicated())
    if not shared.height:
        return
    if rows.has("amount"):
        one_figure = pl.col("amount").filter("whole").n_unique().over("file", *_ORDER) <= 1
        of_lines = rows.ruling(
            "files of lines", lambda: _with_same_columns(rows, shared.filter(~one_figure)["file"])
        )
        shared = shared.with_columns(pl.col("whole") & one_figure & ~pl.col("file").is_in(of_lines))
    shared = _best_informed_first(rows, shared, "last", "file")
    if several:
        copies = _copies(rows, shared)
        rows.leave_out(_REASON, _at(shared["at"].filter(copies)))
        shared = shared.filter(~copies)
    again = shared.filter("whole").filter(~pl.struct(_ORDER).is_first_distinct())
    if again.height:
        repeated = _at(again["at"])
        rows.set(**{r: pl.when(~repeated).then(r) for r in filter(rows.has, _WHOLE_ORDER)})
        start = "An order's total is repeated on"
        rows.note(start, again.height, "further row", ". It was counted once.")


def leave_out_doubled_rows(rows: Rows) -> None:
    """Where a row is a whole order, an equal one is its copy.

    Rows are lines instead if some order has two amounts, or if everything has the same price.
    """
    if not (rows.has("order") and rows.has("amount")):
        return
    amount = pl.col("amount")
    priced = rows.frame.with_row_index("at").filter(KEPT & pl.col("order").is_not_null())
    shared = priced.filter(amount != 0, pl.col("order").is_duplicated())
    lines = _best_informed_first(rows, shared).unique([*_ORDER, "amount"], keep="first")

    def have_lines() -> bool:
        prices = priced["amount"].filter(priced["amount"] > 0)
        two_amounts = lines.filter(amount > 0).select(_ORDER).is_duplicated().any()
        return two_amounts or prices.min() == prices.max()

    if not rows.ruling("orders have lines", have_lines):
        copies = rows.leave_out(_REASON, _at(shared.join(lines, "at", "anti")["at"]))
        rows.note(
            "The order id, day and amount of an earlier row are repeated in",
            int(copies.sum()),
            "row",
            ", taken as copies. If they are separate items, add an item_id or quantity column.",
        )


def _best_informed_first(rows: Rows, shared: pl.DataFrame, *then: str) -> pl.DataFrame:
    """Of an order's copies, the one that knows of a cancellation or refund is the latest."""
    knows = {
        "is_cancelled": rows.get("cancel_date").is_not_null(),
        "is_refunded": rows.get("refunded", False),
        "given_back": rows.get("refund", 0).abs(),
    }
    return shared.with_columns(**knows).sort(*knows, *then, descending=True, maintain_order=True)


def _with_same_columns(rows: Rows, files: pl.Series) -> list[int]:
    """The files that were exported in the same way as any of `files`."""
    known = [rows.columns[file] for file in files.unique()]
    return [file for file, columns in enumerate(rows.columns) if columns in known]


def _copies(rows: Rows, shared: pl.DataFrame) -> pl.Series:
    """Which rows repeat one of another file. An order's lines may also be split between files."""
    figures = [
        pl.when(~pl.col("whole")).then(r) for r in ("amount", "price", "quantity") if rows.has(r)
    ]
    line = pl.struct(*_ORDER, "whole", *figures, *filter(rows.has, ["item"]))
    lines = shared.select("file", line=line).with_columns(
        nth=pl.int_range(pl.len()).over("file", "line")
    )
    copies = ~lines.select(pl.struct("line", "nth").is_first_distinct()).to_series()
    if copies.any() and not rows.has("item"):
        orders = shared.select("file", *_ORDER, sale=rows.get("amount", 0) >= 0)
        if not orders.is_duplicated().any():  # overlapping lists of orders, some perhaps edited
            copies = ~orders.select(pl.struct(pl.exclude("file")).is_first_distinct()).to_series()
            if rows.has("amount"):
                amounts = shared.select(*_ORDER, pl.col("amount")).filter(pl.col("amount") > 0)
                rows.note(
                    "The files give different amounts for",
                    amounts.n_unique() - amounts.n_unique(_ORDER),
                    "order",
                    ", so the latest export's was kept. If they are separate items, add an item_id "
                    "column.",
                )
    return copies


def _note_twins(rows: Rows) -> None:
    if not rows.any(rows.get("order").is_null()):
        return
    facts = list(filter(rows.has, ("customer", "date", "amount", "price", "item")))
    unnumbered = rows.frame.filter(KEPT & rows.get("order").is_null())
    seen = unnumbered.select("file", row=pl.struct(facts).hash()).unique()["row"]
    rows.note(
        "The files have",
        len(seen) - seen.n_unique(),
        "row",
        " in common but no order ids, so each copy was counted. If the exports overlap, add an "
        "order_id column or remove the overlap.",
    )


def _at(positions: pl.Series) -> pl.Expr:
    return pl.int_range(pl.len(), dtype=pl.UInt32).is_in(positions.implode())
