"""What each customer's own purchases say about them."""

import numpy as np
import polars as pl

from regulars.history.columns import tally, total
from regulars.history.purchases import select
from regulars.tables import Purchases


def span(purchases: Purchases, customers: int) -> pl.DataFrame:
    """Each customer's `first` and `last` day of purchase; null for those with none."""
    count = tally([purchases.customer], customers)
    end = pl.Series(np.cumsum(count)).set(pl.Series(count == 0), None)
    days = pl.Series(purchases.day)
    return pl.DataFrame(
        {"first": days.gather(end - pl.Series(count)), "last": days.gather(end - 1)}
    )


def totals(purchases: Purchases, customers: int, after: int) -> pl.DataFrame:
    """Counts and sums over the purchases later than the day `after`.

    `mean_discount` is the mean share of the list price taken off, 0 without a purchase.
    """
    recent = select(purchases, purchases.day > after)
    count = tally([recent.customer], customers)
    columns = [pl.Series("purchases", count)]
    if recent.amount is not None:
        columns.append(pl.Series("spend", total(recent.customer, recent.amount, customers)))
    if recent.coupons is not None:
        coupons = np.bincount(recent.customer, recent.coupons, customers)
        columns.append(pl.Series("coupons", coupons.astype(np.int64)))
    if recent.amount is not None and recent.discount is not None:
        shares = total(
            recent.customer, recent.discount / (recent.amount + recent.discount), customers
        )
        columns.append(pl.Series("mean_discount", (shares / np.maximum(count, 1)).round(6)))
    return pl.DataFrame(columns)
