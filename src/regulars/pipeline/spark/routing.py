"""Sending all the rows of a customer to one part, and those of some customers to the sample too."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce

import polars as pl
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as sql

from regulars.errors import InputError
from regulars.inputs.ids import as_ids
from regulars.inputs.period import settle_dates
from regulars.inputs.rulings import Rulings
from regulars.inputs.shop import columns_of
from regulars.options.common import CommonOptions
from regulars.options.reading import ReadingOptions
from regulars.options.spark import EngineOptions
from regulars.pipeline.settings import Settings
from regulars.pipeline.spark import parcels
from regulars.pipeline.spark.sources import Table

BY_CUSTOMER = ("activity", "offers", "customers")
ROWS_IN_A_PART = 2_000_000
FEWEST_PARTS = 4

_SAMPLE = -1


@dataclass(frozen=True)
class Lottery:
    """A hash of each id draws a number from 0 to 1, which decides the part and the sample."""

    parts: int
    share: float
    seed: int

    def draws(self, column: pl.Series) -> pl.Series:
        """Null for nobody. The usual numbers of a guest draw 0, so that the sample sees them."""
        ids = as_ids(column)
        draws = (ids.hash(self.seed) // 2**11 / 2**53).set(ids.is_null(), None)
        return draws.set(ids.is_in(("0", "-1")), 0)

    def route(self, rows: pl.DataFrame) -> Iterator[tuple[int, pl.DataFrame]]:
        """By the column `who` or else `account`. A row with an `other` goes to their part too."""
        sides = [self.draws(rows[name]) for name in ("who", "account") if name in rows.columns]
        own = pl.select(pl.coalesce(*sides, pl.lit(self.draws(rows["row"])))).to_series()
        other = self.draws(rows["other"]).fill_null(own) if "other" in rows.columns else own
        rows = rows.drop("who", "account", "other", strict=False)
        home, away = ((draws * self.parts).cast(pl.Int32).alias("part") for draws in (own, other))
        rows = rows.with_columns(shared=home != away, is_copy=False)
        yield _SAMPLE, rows.filter((own < self.share) | (other < self.share))
        copies = rows.with_columns(away, is_copy=True).filter("shared")
        both = pl.concat([rows.with_columns(home), copies])
        for (part,), frame in both.partition_by("part", as_dict=True, include_key=False).items():
            yield part, frame


@dataclass(frozen=True)
class Routed:
    lottery: Lottery
    rulings: Rulings
    """What was decided from all the orders, and not from the sample."""
    parcels: DataFrame

    @property
    def sample(self) -> DataFrame:
        return self.parcels.filter(sql.col("part") == _SAMPLE)

    @property
    def everyone(self) -> DataFrame:
        return self.parcels.filter(sql.col("part") != _SAMPLE)


def route_shop(tables: dict[str, Table], settings: Settings) -> Routed:
    orders, options = tables[settings.main], settings[ReadingOptions]
    others = {name: table for name, table in tables.items() if name in BY_CUSTOMER}
    headers = {"orders": orders.header.names} | {n: t.header.names for n, t in others.items()}
    names = columns_of(headers, options)
    columns = {role: orders.header.column(name) for role, name in names["orders"].items()}
    who = sql.nullif(sql.trim(columns["customer"].cast("string")), sql.lit(""))
    survey = orders.rows.agg(
        sql.count("*").alias("rows"),
        sql.count(who).alias("named"),
        sql.approx_count_distinct(sql.lower(who)).alias("customers"),
    ).collect()[0]
    if not survey.rows:
        raise InputError("orders: has no rows. Export it again.")
    rulings = _dates(orders.rows, columns["date"], options)

    keys = {settings.main: {"who": columns["customer"]}}
    if "order" in columns and survey.named < survey.rows:
        keys[settings.main]["who"] = _named_on_any_line(who, columns["customer"], columns["order"])
    if "account" in columns:
        keys[settings.main]["account"] = columns["account"]
    size = survey.rows
    for name, table in others.items():
        found, sides = names[name], {"who": "customer", "other": "other"}
        keys[name] = {key: table.header.column(found[x]) for key, x in sides.items() if x in found}
        size += table.rows.count()

    lottery = Lottery(
        parts=max(FEWEST_PARTS, math.ceil(size / ROWS_IN_A_PART)),
        share=min(1, settings[EngineOptions].sample / max(survey.customers, 1)),
        seed=settings[CommonOptions].seed,
    )
    numbered = {"row": sql.monotonically_increasing_id()}
    packed = (
        parcels.packed(
            tables[name].rows.withColumns(numbered).withColumns(key), name, lottery.route
        )
        for name, key in keys.items()
    )
    return Routed(lottery, rulings, parcels.kept(reduce(DataFrame.union, packed)))


def _dates(orders: DataFrame, date: Column, options: ReadingOptions) -> Rulings:
    """From each distinct cell and its count. Minutes and seconds would only make more of them."""
    if orders.select(date).dtypes[0][1] == "string":
        date = sql.regexp_replace(date, r":\d\d(\.\d+)?", ":00")
    counts = pl.DataFrame(orders.groupBy(date.alias("date")).count().toArrow())
    try:
        return settle_dates(counts["date"], counts["count"], options)
    except InputError as error:
        raise parcels.without_row_numbers(error) from None


def _named_on_any_line(who: Column, customer: Column, order: Column) -> Column:
    """A line with no customer goes with the rest of its order."""
    group = sql.coalesce(order.cast("string"), sql.col("row").cast("string"))
    of_order = sql.max(sql.when(who.isNotNull(), customer)).over(Window.partitionBy(group))
    return sql.when(who.isNull() & order.isNotNull(), of_order).otherwise(customer)
