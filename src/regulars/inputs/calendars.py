"""Small tables of what holds when: promotions, and covariates that change. Later days are kept.

They have no account, so no faulty row is passed over.
"""

import polars as pl

from regulars.inputs import cells, names
from regulars.inputs.labels import one_spelling
from regulars.inputs.loading import Kind
from regulars.inputs.matching import leave_out_unmatched, match
from regulars.inputs.rulings import Rulings
from regulars.inputs.table import OTHER, Table, read_rows, typed_columns
from regulars.options.declare import Source
from regulars.options.reading import SpellingOptions

_PROMOTIONS: dict[str, tuple[Kind, names.Ranks]] = {
    "end": ("date", ("(ends?|to|until|last)(date|day|at|on)?",)),
    "start": ("date", ("(starts?|from|begins?|first)(date|day|at|on)?", *names.DATE)),
    "name": ("label", ("name", "(promotion|promo|campaign|event)(name)?")),
}
_VARYING: dict[str, tuple[Kind, names.Ranks]] = {
    "customer": ("label", names.CUSTOMER),
    "date": ("date", names.DATE),
}
_AS_SHOWN = SpellingOptions()


def read_promotions(source: Source, spelling: SpellingOptions = _AS_SHOWN) -> pl.DataFrame:
    """start and end (days, inclusive; one day if there is no end) and name (or null), in order."""
    rows = read_rows(source, Table("promotions", _PROMOTIONS, ("start",)), spelling, Rulings())
    cells.reject_dates(rows, "start")
    cells.reject_dates(rows, "end", required=False)
    rows.reject(
        "reversed", rows.get("end") < pl.col("start"), None, "ends before it starts. Correct it."
    )
    rows.check_all()
    if rows.has("name"):
        rows.set(name=one_spelling(rows, "name", rows.frame["name"]))
    end = pl.coalesce(rows.get("end"), "start").alias("end")
    promotions = rows.kept("start", end, rows.get("name").cast(pl.String).alias("name"))
    return promotions.sort(promotions.columns)


def read_varying(
    source: Source, ids: pl.Series, spelling: SpellingOptions = _AS_SHOWN
) -> pl.DataFrame:
    """customer (a position in `ids`), day, and the other columns as Float64 or String, in order.

    If the rows are for everyone there is no customer. Those of people not in `ids` are dropped.
    """
    table = Table("covariates", _VARYING, ("date",), others=True)
    rows = read_rows(source, table, spelling, Rulings())
    if rows.has("customer"):
        match(rows, "customer", ids)
        leave_out_unmatched(rows, "customer")
    cells.reject_dates(rows, "date")
    rows.check_all()
    keys = rows.frame.select(*filter(rows.has, ["customer"]), day="date")
    values = [
        column for column in typed_columns(rows, OTHER, spelling) if column.name not in keys.columns
    ]
    varying = keys.with_columns(values).filter(rows.frame["reason"].is_null())
    return varying.sort(pl.all())
