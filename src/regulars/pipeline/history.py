"""The history stage: everything known about each customer today."""

import polars as pl

from regulars import history, progress
from regulars.history import buying, items
from regulars.history.resellers import likely_resellers
from regulars.options.reading import InterestOptions
from regulars.phrases import count, percent
from regulars.pipeline.handover import Section, Stage
from regulars.tables import Shop


def shop_history(shop: Shop, interest: InterestOptions) -> Stage[None]:
    with progress.step("Describing the customers"):
        customers = len(shop.ids)
        table = own_history(shop, interest).with_columns(
            *history.rfm(shop.purchases, customers, shop.today),
            likely_reseller=likely_resellers(shop.purchases, customers),
        )
        summary = _summary(table, interest)
        return Stage(summary, None, table.with_columns(undated(shop, table.columns)))


def own_history(shop: Shop, interest: InterestOptions) -> pl.DataFrame:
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


def undated(shop: Shop, taken: list[str]) -> list[pl.Series]:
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


def _summary(table: pl.DataFrame, interest: InterestOptions) -> Section:
    repeaters, interested = table.select((pl.col("purchases") > 1).sum(), pl.sum("interested")).row(
        0
    )
    sums = [pl.sum(name).round(2) for name in ("purchases", "spend") if name in table.columns]
    groups = table.group_by(name="rfm_group").agg(*sums, customers=pl.len()).sort("name")
    return {
        "customers": table.height,
        "repeat_customers": repeaters,
        "interested": interested,
        "rfm_groups": groups.to_dicts(),
        "answer": f"Of {count(table.height, 'customer')}, {repeaters:,} "
        f"({percent(repeaters / table.height)}) bought more than once, and {interested:,} showed "
        f"interest in the last {count(interest.interested_window, 'day')}.",
        "notes": [],
    }
