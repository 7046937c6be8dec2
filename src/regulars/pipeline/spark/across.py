"""What a customer's own part cannot tell: their rank, friends' spend and items' ratings."""

import polars as pl
from pyspark.sql import DataFrame
from pyspark.sql import functions as sql

from regulars.history.ranking import Ranking
from regulars.pipeline.spark import parcels

_COLUMNS: dict[str, dict[str, type[pl.DataType]]] = {
    "counts": {"fact": pl.String, "value": pl.Float64, "customers": pl.Int64},
    "friends": {"customer": pl.String, "friend": pl.String},
    "ratings": {"item": pl.String, "rating": pl.Float64},
    "lines": {"customer": pl.String, "item": pl.String},
}


def ranking(described: DataFrame) -> Ranking:
    """From the number of customers with each recency, frequency and spend."""

    def rank(counts: pl.DataFrame) -> Ranking:
        by_fact = counts.sort("fact", "value").partition_by("fact", as_dict=True)
        return Ranking.of(
            {
                str(fact): (rows["value"].to_numpy(), rows["customers"].to_numpy())
                for (fact,), rows in by_fact.items()
            }
        )

    counts = _table(described, "counts").groupBy("fact", "value")
    return parcels.worked_at_once(counts.agg(sql.sum("customers").alias("customers")), rank)


def with_joined_columns(history: DataFrame, described: DataFrame) -> DataFrame:
    if "friends_spend" in history.columns:
        spend = history.select(sql.col("customer").alias("friend"), "spend")
        friends = _table(described, "friends").join(spend, "friend")
        sums = friends.groupBy("customer").agg(sql.round(sql.sum("spend"), 6))
        history = _replaced(history, "friends_spend", sums).fillna({"friends_spend": 0})
    if "rating_of_items" in history.columns:
        ratings = _table(described, "ratings").groupBy("item")
        items = ratings.agg(sql.round(sql.avg("rating"), 6).alias("rating"))
        lines = _table(described, "lines").join(items, "item")
        means = lines.groupBy("customer").agg(sql.round(sql.avg("rating"), 6))
        history = _replaced(history, "rating_of_items", means)
    return history


def _table(described: DataFrame, name: str) -> DataFrame:
    return parcels.table(described, name, pl.Schema(_COLUMNS[name]))


def _replaced(history: DataFrame, column: str, values: DataFrame) -> DataFrame:
    joined = history.join(values.toDF("customer", " joined"), "customer", "left")
    return joined.withColumn(column, sql.col(" joined")).drop(" joined")
