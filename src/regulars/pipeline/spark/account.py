"""The account of the whole input, from those of its parts."""

from collections import Counter
from dataclasses import replace
from functools import reduce
from operator import add

import polars as pl
from pyspark.sql import DataFrame
from pyspark.sql import functions as sql

from regulars.errors import InputError
from regulars.inputs.account import ShopTally
from regulars.inputs.tally import Tally
from regulars.pipeline.spark import parcels

_UNMATCHED = "no matching order"
_SOUND = (
    _UNMATCHED,
    "after today",
    "no customer",
    "no item",
    "repeated row",
    "repeated header",
    "totals row",
)


def whole_account(described: DataFrame, schema: pl.Schema) -> tuple[ShopTally, DataFrame]:
    """The tally and the rows left out. Too many faults stop the command, as they do locally."""
    tallies, copies = zip(*parcels.values(described, "tally"), strict=True)
    tally: ShopTally = reduce(add, tallies)
    columns = {name: kind for name, kind in schema.items() if name != "row"}
    rows = parcels.table(described, "left_out", pl.Schema(columns | {"original": pl.Int64()}))
    left_out = _each_once(rows, list(columns), len(tallies))
    others = dict(tally.others)
    if sum(copies):
        read = others["activity"].read - sum(copies)
        others["activity"] = _recounted(others["activity"], read, left_out)
    if "items" in others:
        others["items"] = _recounted(others["items"], tallies[0].others["items"].read, left_out)
    try:
        replace(tally, others=others).check()
    except InputError as error:
        raise parcels.without_row_numbers(error) from None
    orders = replace(without_places(tally.orders), name="orders", files=["orders"])
    others = {name: without_places(other) for name, other in others.items()}
    return replace(tally, orders=orders, others=others), left_out


def without_places(tally: Tally) -> Tally:
    """Rows have no numbers on Spark."""
    notes = {note: n for note, n in tally.notes.items() if " row " not in note.end}
    return replace(tally, places=["the table left_out"], notes=Counter(notes))


def _each_once(rows: DataFrame, columns: list[str], parts: int) -> DataFrame:
    """A row that several parts were sent is used if any used it. A fault outranks a missing id."""
    copies = rows.filter(rows["original"].isNotNull()).groupBy("file", "original")
    row = sql.min_by(sql.struct(*columns), sql.col("reason") == _UNMATCHED).alias("row")
    sent = sql.when(sql.col("file") == "items", parts).otherwise(2)
    unused = copies.agg(row, sql.count("*").alias("copies")).filter(sql.col("copies") == sent)
    return rows.filter(rows["original"].isNull()).drop("original").union(unused.select("row.*"))


def _recounted(tally: Tally, read: int, left_out: DataFrame) -> Tally:
    counts = left_out.filter(left_out["file"] == tally.name).groupBy("reason").count().collect()
    reasons = Counter({row["reason"]: row["count"] for row in counts})
    return replace(
        tally,
        read=read,
        judged=read - reasons["after today"],
        left_out=reasons,
        unreadable=sum(rows for reason, rows in reasons.items() if reason not in _SOUND),
        notes=Counter({note: n for note, n in tally.notes.items() if not note.noun}),
    )
