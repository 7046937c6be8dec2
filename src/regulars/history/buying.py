"""What each customer's own purchases say about them."""

import numpy as np
import polars as pl

from regulars.arrays import Floats
from regulars.history.purchases import select
from regulars.tables import Purchases


def span(purchases: Purchases, customers: int) -> pl.DataFrame:
    """Each customer's `first` and `last` day of purchase; null for those with none."""
    count = np.bincount(purchases.customer, minlength=customers)
    end = pl.Series(np.cumsum(count)).set(pl.Series(count == 0), None)
    days = pl.Series(purchases.day)
    return pl.DataFrame({"first": days.gather(end - count), "last": days.gather(end - 1)})


def totals(purchases: Purchases, customers: int, after: int | None = None) -> pl.DataFrame:
    """Counts and sums over the purchases later than the day `after`.

    `mean_discount` is the mean share of the list price taken off, 0 without a purchase.
    """
    if after is not None:
        purchases = select(purchases, purchases.day > after)

    def total(values: Floats) -> Floats:
        # Rounding makes 0.1 + 0.2 meet a threshold of 0.3 from either side.
        return np.bincount(purchases.customer, values, customers).astype(float).round(6)

    count = np.bincount(purchases.customer, minlength=customers)
    columns = [pl.Series("purchases", count)]
    if purchases.amount is not None:
        columns.append(pl.Series("spend", total(purchases.amount)))
    if purchases.coupons is not None:
        columns.append(pl.Series("coupons", total(purchases.coupons.astype(float)), pl.Int64))
    if purchases.amount is not None and purchases.discount is not None:
        share = purchases.discount / (purchases.amount + purchases.discount)
        columns.append(pl.Series("mean_discount", (total(share) / np.maximum(count, 1)).round(6)))
    return pl.DataFrame(columns)
