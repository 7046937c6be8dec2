"""What each customer's items say about them."""

import numpy as np
import polars as pl

from regulars.history.columns import mean, spread, tally
from regulars.history.purchases import ledger_of, sales_on
from regulars.tables import Shop


def lines_on(shop: Shop, day: int, after: int) -> pl.DataFrame:
    """`Shop.bought` with customer and day: the purchases after `after`, as known on `day`."""
    if shop.bought is None:
        return pl.DataFrame()
    sales, counted = sales_on(ledger_of(shop), day, shop.min_gap)
    counted &= sales.day > after
    lines = shop.bought.filter(counted[shop.bought["sale"].to_numpy()])
    sale = lines["sale"].to_numpy()
    return lines.with_columns(customer=sales.customer[sale], day=sales.day[sale])


def category_mix(lines: pl.DataFrame, customers: int) -> list[pl.Series]:
    """Each category's share of a customer's lines, 0 for a customer with none."""
    categories = lines.schema.get("category")
    if not isinstance(categories, pl.Enum):
        return []
    known = lines.select("customer", pl.col("category").to_physical()).drop_nulls()
    customer, category = (column.to_numpy() for column in known)
    everything = np.maximum(tally([customer], customers), 1)
    return [
        pl.Series(
            f"category_{name}",
            (tally([customer[category == code]], customers) / everything).round(6),
        )
        for code, name in enumerate(categories.categories)
    ]


def item_ratings(lines: pl.DataFrame, activity: pl.DataFrame, known: pl.Series) -> list[pl.Series]:
    """The mean, over a customer's lines, of the item's mean rating by the `known` customers."""
    if not _has_ratings(lines, activity):
        return []
    rated = _ratings(activity, known)
    items = int(lines["item"].fill_null(0).to_numpy().max(initial=0)) + 1
    rating = mean(rated["item"], rated["rating"], items).gather(lines["item"])
    return [mean(lines["customer"], rating, len(known)).alias("rating_of_items")]


def item_pairs(shop: Shop) -> tuple[pl.DataFrame, pl.DataFrame] | None:
    """What `item_ratings` joins today, with text ids: (item, rating) and (customer, item)."""
    if shop.activity is None or shop.bought is None or not _has_ratings(shop.bought, shop.activity):
        return None
    lines = lines_on(shop, shop.today, 0)
    item = pl.lit(shop.item_ids).gather("item").alias("item")
    customer = pl.lit(shop.ids).gather("customer").alias("customer")
    rated = _ratings(shop.activity, shop.ids.is_not_null())
    return rated.select(item, "rating"), lines.select(customer, item).drop_nulls()


def _has_ratings(lines: pl.DataFrame, activity: pl.DataFrame) -> bool:
    return "item" in lines.columns and {"item", "rating"} <= set(activity.columns)


def _ratings(activity: pl.DataFrame, known: pl.Series) -> pl.DataFrame:
    rated = activity.select("customer", "item", "rating").drop_nulls()
    rated = rated.filter(pl.col("customer") < len(known))
    return rated.filter(known.gather(rated["customer"]))


def item_statistics(shop: Shop) -> list[pl.Series]:
    """The mean of each catalogue statistic over a customer's lines. Undated: true only today."""
    if shop.item_statistics is None:
        return []
    lines = lines_on(shop, shop.today, 0)
    return [
        mean(lines["customer"], column.gather(lines["item"]), len(shop.ids)).alias(
            f"item_{column.name}"
        )
        for column in shop.item_statistics
    ]


def next_category(shop: Shop, day: int, within: int) -> pl.Series | None:
    """The category of each customer's first purchase in the `within` days after `day`.

    It is null for those who bought nothing, and "other" where no line has a category. Of several
    categories it is the one with most lines, then the first by name. None without categories.
    """
    lines = lines_on(shop, min(day + within, shop.today), day)
    if "category" not in lines.columns:
        return None
    first = lines.filter(pl.col("day") == pl.col("day").min().over("customer"))
    counts = first.group_by("customer", pl.col("category").cast(pl.String)).len()
    ranked = counts.sort(pl.col("category").is_null(), -pl.col("len").cast(pl.Int64), "category")
    chosen = ranked.unique("customer", keep="first")
    category = chosen.select(pl.col("category").fill_null("other"))
    return spread(category, chosen["customer"], len(shop.ids)).to_series()
