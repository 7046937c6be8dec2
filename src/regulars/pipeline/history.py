"""The history stage: everything known about each customer today."""

import polars as pl

from regulars import history, progress
from regulars.history import buying, items
from regulars.history.ranking import Ranking, rfm_facts
from regulars.options.reading import InterestOptions
from regulars.phrases import count, percent
from regulars.pipeline.handover import Section, Stage
from regulars.tables import Shop


def shop_history(
    shop: Shop, interest: InterestOptions, ranking: Ranking | None = None
) -> Stage[None]:
    """Customers are scored against `ranking`, or else against one another."""
    with progress.step("Describing the customers"):
        facts = rfm_facts(shop.purchases, len(shop.ids), shop.today)
        ranking = ranking or Ranking.among(facts)
        table = _own_history(shop, interest).with_columns(
            *ranking.scores(facts), likely_reseller=ranking.resellers(facts)
        )
        summary = history_summary(group_counts(table), interest)
        return Stage(summary, None, table.with_columns(_undated(shop, table.columns)))


def _own_history(shop: Shop, interest: InterestOptions) -> pl.DataFrame:
    """The dated columns that do not rank a customer against the others."""
    customers = len(shop.ids)
    features = history.features(shop, shop.today, None, interest).drop("known")
    year = buying.totals(shop.purchases, customers, shop.today - 365)
    days = {
        f"{end}_purchase": f"days_since_{name}"
        for end, name in (("first", "first_purchase"), ("last", "purchase"))
    }
    return features.select(
        *((shop.today - pl.col(since)).cast(pl.Date).alias(name) for name, since in days.items()),
        pl.all(),
        *(c.alias(f"{c.name}_last_year") for c in year if c.name in ("purchases", "spend")),
    )


def _undated(shop: Shop, taken: list[str]) -> list[pl.Series]:
    """What holds only today. A name that is `taken` gets "trait_" before it."""
    columns = items.item_statistics(shop)
    if shop.last_active is not None:
        columns.append(shop.last_active.cast(pl.Date).alias("last_active"))
    columns += [] if shop.traits is None else shop.traits.get_columns()
    named = dict.fromkeys(["customer", *taken], pl.Series())
    for column in columns:
        name = column.name
        while name in named:
            name = f"trait_{name}"
        named[name] = column.alias(name)
    return list(named.values())[len(taken) + 1 :]


def group_counts(table: pl.DataFrame) -> pl.DataFrame:
    """What the summary needs of each RFM group. Those of several tables may be stacked."""
    return table.group_by(name="rfm_group").agg(
        pl.selectors.by_name("purchases", "spend", "interested", require_all=False).sum(),
        customers=pl.len(),
        repeaters=(pl.col("purchases") > 1).sum(),
    )


def history_summary(counts: pl.DataFrame, interest: InterestOptions) -> Section:
    groups = counts.group_by("name").agg(pl.all().sum().round(2)).sort("name")
    customers, repeaters, interested = (
        groups.select("customers", "repeaters", "interested").sum().row(0)
    )
    return {
        "customers": customers,
        "repeat_customers": repeaters,
        "interested": interested,
        "rfm_groups": groups.drop("repeaters", "interested").to_dicts(),
        "answer": f"Of {count(customers, 'customer')}, {repeaters:,} "
        f"({percent(repeaters / max(customers, 1))}) bought more than once, and {interested:,} "
        f"showed interest in the last {count(interest.interested_window, 'day')}.",
        "notes": [],
    }
