"""A shop's data after reading: typed, with customers as numbers and dates as day numbers.

A customer's number is their position in `Shop.ids`. A day is counted from 1970-01-01. Nothing in a
`Shop` is dated after `Shop.today`.
"""

from dataclasses import dataclass, field
from datetime import date, timedelta

import polars as pl

from regulars.arrays import Floats, Ints

_EPOCH = date(1970, 1, 1)


def day_of(when: date) -> int:
    return (when - _EPOCH).days


def date_of(day: int) -> date:
    return _EPOCH + timedelta(days=int(day))


@dataclass(frozen=True)
class Purchases:
    """One entry for each customer's day with positive net spend, sorted by customer, then day."""

    customer: Ints  # (purchases,)
    day: Ints  # (purchases,)
    amount: Floats | None  # (purchases,) net of refunds; None where the orders have no amounts
    discount: Floats | None  # (purchases,) money; None where the orders show no discounts
    coupons: Ints | None  # (purchases,) orders that day with a coupon code


@dataclass(frozen=True)
class Refunds:
    """Money given back on a later day than the purchase that it lowers."""

    purchase: Ints  # (refunds,) position in `Ledger.sales`
    day: Ints  # (refunds,)
    amount: Floats  # (refunds,) positive


@dataclass(frozen=True)
class Ledger:
    """What is needed to tell the purchases as they stood on any day."""

    sales: Purchases  # as each stood at the end of its own day, duplicates included
    refunds: Refunds | None


@dataclass(frozen=True)
class Shop:
    """Everything that was read, as of `today`."""

    ids: pl.Series
    """Sorted text ids of the customers with at least one purchase by `today`."""
    today: int
    purchases: Purchases
    """As known today. `history.purchases_until` gives them as known on an earlier day."""
    activity: pl.DataFrame | None = None
    """customer, day, action, and where given: other, item, rating, success; in no order. People who
    have not bought, on either side of an action, are numbered from len(ids) up."""
    strangers: pl.Series | None = None
    """The ids of those people, in the order of their numbers."""
    traits: pl.DataFrame | None = None
    """One row per customer, in order, Float64 or String, null where missing: the customers file's
    traits and the grouping columns of each first purchase."""
    last_active: pl.Series | None = None
    """(customers,) day, null if never active. It describes the day of the export, so it is None
    if `today` is an earlier cut-off, and no backtest may use it."""
    offers: pl.DataFrame | None = None
    """customer, day, offer (a fraction; 0 for a control)."""
    offers_are_random: bool = False
    """The offers file was written by `regulars experiment`."""
    min_gap: int = 0
    """A kept purchase comes more than this many days after the one before."""
    currency: str | None = None
    ledger: Ledger | None = None
    """None where no refund or duplicate was taken out of `purchases`."""
    bought: pl.DataFrame | None = None
    """Each line sold: sale (a position in the ledger's sales, or in `purchases` if there is no
    ledger) and, where known, item (a number) and category (an Enum)."""
    item_ids: pl.Series = field(default_factory=lambda: pl.Series(dtype=pl.String))
    """The id of each item number: those in the orders, then those only in the activity."""
    item_statistics: pl.DataFrame | None = None
    """Float64 columns with a row for each item in the orders. Undated: no backtest may use them."""
