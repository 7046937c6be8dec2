"""Customers against one another: recency, frequency and monetary scores, and likely resellers.

Only `Ranking.of` needs every customer at once, and then no more than how many have each value.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from regulars.arrays import Bools, Floats, Ints
from regulars.history.buying import span
from regulars.history.columns import tally, total
from regulars.history.purchases import select
from regulars.tables import Purchases

SCORES = 10


def rfm(purchases: Purchases, customers: int, day: int) -> pl.DataFrame:
    """A row per customer, scored on purchases up to `day`; null for those who had made none."""
    facts = rfm_facts(purchases, customers, day)
    return Ranking.among(facts).scores(facts)


def rfm_facts(purchases: Purchases, customers: int, day: int) -> pl.DataFrame:
    """recency (the last day), frequency and, with amounts, monetary. Null before a purchase."""
    made = select(purchases, purchases.day <= day)
    facts = {
        "recency": span(made, customers)["last"],
        "frequency": pl.Series(tally([made.customer], customers)),
    }
    if made.amount is not None:
        facts["monetary"] = pl.Series(total(made.customer, made.amount, customers))
    return pl.DataFrame(facts).select(pl.when(pl.col("frequency") > 0).then(pl.all()))


@dataclass(frozen=True)
class Ranking:
    edges: dict[str, Floats]
    """For each fact, (9,) the least values that score 2 to 10; infinite where none does."""
    high: dict[str, float]
    """Each fact's 99th percentile; infinite among fewer than 20 customers."""

    @classmethod
    def of(cls, counts: Mapping[str, tuple[Floats, Ints]]) -> "Ranking":
        """From each fact's sorted distinct values, and how many customers have each.

        A value scores the tenth in which the middle of its run of equal customers lies.
        """
        edges, high = {}, {}
        for fact, (values, equal) in counts.items():
            values, up_to, everyone = np.append(values, np.inf), np.cumsum(equal), equal.sum()
            tenth = SCORES * (2 * up_to - equal) // (2 * everyone)
            edges[fact] = values[np.searchsorted(tenth, np.arange(1, SCORES))]
            at = np.searchsorted(up_to, int(0.99 * (everyone - 1)), "right")
            high[fact] = float(values[at if everyone >= 20 else -1])
        return cls(edges, high)

    @classmethod
    def among(cls, facts: pl.DataFrame) -> "Ranking":
        return cls.of(
            {
                fact.name: np.unique(fact.drop_nulls().to_numpy(), return_counts=True)
                for fact in facts
            }
        )

    def scores(self, facts: pl.DataFrame) -> pl.DataFrame:
        """A `<fact>_score` from 1 to 10 for each fact, and the `rfm_group`."""
        scores = (
            sum((pl.col(fact) >= edge).cast(pl.Int8) for edge in edges) + pl.lit(1, pl.Int8)
            for fact, edges in self.edges.items()
        )
        named = {f"{fact}_score": score for fact, score in zip(self.edges, scores, strict=True)}
        return facts.with_columns(**named).select(*named, rfm_group=_group())

    def resellers(self, facts: pl.DataFrame) -> Bools:
        """Those with 20 purchases and 3 times the 99th percentile, or 5 and 10 times its spend."""
        likely = facts["frequency"] >= max(20, 3 * self.high["frequency"])
        if "monetary" in self.high:
            likely |= (facts["frequency"] >= 5) & (facts["monetary"] >= 10 * self.high["monetary"])
        return likely.fill_null(False).to_numpy()


def _group() -> pl.Expr:
    """A name for the recency and frequency scores. Only repeat buyers can count as frequent."""
    recency, repeated = pl.col("recency_score"), pl.col("frequency") > 1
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
