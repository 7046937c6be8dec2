"""Tying the rows of another file to the customers and days of the orders."""

import polars as pl

from regulars.errors import InputError
from regulars.inputs import cells
from regulars.inputs.ids import distinct, find_ids, tidy_ids, without_zeros
from regulars.inputs.names import quoted
from regulars.inputs.rows import Rows


def match(rows: Rows, role: str, ids: pl.Series, ordered: pl.Series | None = None) -> None:
    """Turn a column of ids into positions in `ids`, null if absent, and keep the text in `id`.

    It is an error if none is among `ordered`: all that the orders name, used or not.
    """
    values, codes = distinct(rows.frame[role])
    values = tidy_ids(values)
    positions = find_ids(values, ids)
    ordered = ids if ordered is None else ordered
    if not (positions.count() or rows.rulings.part or find_ids(values, ordered).count()):
        theirs, ours = (
            quoted(side.drop_nulls().sort().head(3).to_list()) for side in (values, ordered)
        )
        raise InputError(
            f"{rows.name}: no id in {quoted([rows.columns[0][role]])} matches an order. It has "
            f"{theirs or 'none'} where the orders have {ours}. Export both with the same ids."
        )
    if len(strange := values.filter(positions.is_null())):
        lost = find_ids(strange, without_zeros(ids).unique()).count()
        lost += find_ids(without_zeros(strange), ids).count()
        end = " that would match the orders but for leading zeros. Export the ids as text."
        rows.note(f"{rows.name} has", lost, "id", end)
    rows.set(id=values.gather(codes), **{role: positions.gather(codes)})


def leave_out_unmatched(rows: Rows, role: str, unmatched: pl.Expr | None = None) -> None:
    rows.leave_out(f"no {role}", pl.col("id").is_null())
    hit = rows.leave_out(
        "no matching order", pl.col(role).is_null() if unmatched is None else unmatched
    )
    strangers = rows.frame["id"].filter(hit).n_unique()
    rows.note(f"{rows.name} has", strangers, f"{role} id", " with no purchase in the orders.")


def leave_out_later(rows: Rows, today: int) -> int:
    """Returns how many rows are later than `today`."""
    rows.unjudged = int(rows.leave_out("after today", pl.col("date") > today).sum())
    cells.reject_dates(rows, "date")
    return rows.unjudged
