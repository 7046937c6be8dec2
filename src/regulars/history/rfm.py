"""Recency, frequency and monetary scores. They are ranks, so they need every customer at once."""

import polars as pl

from regulars.history.buying import span
from regulars.history.columns import tally, total
from regulars.history.purchases import select
from regulars.tables import Purchases

SCORES = 10


def rfm(purchases: Purchases, customers: int, day: int) -> pl.DataFrame:
    """A row per customer, scored on purchases up to `day`; null for those who had made none."""
    made = select(purchases, purchases.day <= day)
    count = tally([made.customer], customers)
    facts = {"recency": span(made, customers)["last"], "frequency": pl.Series(count)}
    if made.amount is not None:
        facts["monetary"] = pl.Series(total(made.customer, made.amount, customers))
    known = pl.when(pl.col("frequency") > 0)
    scores = pl.DataFrame(facts).select(known.then(pl.all()))
    return pl.DataFrame({f"{s.name}_score": _score(s) for s in scores}).with_columns(
        rfm_group=rfm_group(repeated=pl.lit(pl.Series(count > 1)))
    )


def score_of(below: pl.Expr, equal: pl.Expr, customers: pl.Expr) -> pl.Expr:
    """The tenth, 1 to 10, in which the middle of a run of `equal` values above `below` others lies."""
    return (SCORES * (2 * below.cast(pl.Int64) + equal) // (2 * customers) + 1).cast(pl.Int8)


def _score(values: pl.Series) -> pl.Series:
    counts = values.drop_nulls().value_counts(name="equal").sort(values.name)
    equal = pl.col("equal").cast(pl.Int64)
    scores = counts.select(score_of(equal.cum_sum() - equal, equal, equal.sum())).to_series()
    return values.replace_strict(counts[values.name], scores, default=None, return_dtype=pl.Int8)


def rfm_group(repeated: pl.Expr) -> pl.Expr:
    """A name for the recency and frequency scores. Only repeat buyers can count as frequent."""
    recency = pl.col("recency_score")
    frequent = repeated & (pl.col("frequency_score") >= 8)
    groups = {
        "Champions": (recency >= 8) & frequent,
        "Loyal": (recency >= 4) & frequent,
        "At risk": frequent,
        "Promising": (recency >= 8) & repeated,
        "New": recency >= 8,
        "Cooling": recency >= 4,
        "Lapsed": recency >= 1,
    }
    names = pl.Enum(list(groups))
    return pl.coalesce(pl.when(fits).then(pl.lit(name, names)) for name, fits in groups.items())
