"""Purchases as they were known on a day."""

import numpy as np

from regulars.arrays import Bools, Floats, Ints
from regulars.tables import Ledger, Purchases, Shop

CRUMB = 1e-6
"""Less money than this is what rounding leaves of a full refund."""


def purchases_until(shop: Shop, day: int) -> Purchases:
    """The purchases as known at the end of `day`: later refunds have no effect."""
    if day >= shop.today:
        return shop.purchases
    ledger = shop.ledger or Ledger(shop.purchases, None)
    purchases = select(net_of_refunds(ledger, day), standing(ledger, day))
    return select(purchases, spaced(purchases, shop.min_gap)) if shop.ledger else purchases


def standing(ledger: Ledger, day: int) -> Bools:
    """Which sales had been made by `day` and not refunded in full."""
    made: Bools = ledger.sales.day <= day
    amount = _net_amount(ledger, day)
    return made if amount is None or ledger.refunds is None else made & (amount > CRUMB)


def net_of_refunds(ledger: Ledger, day: int) -> Purchases:
    """Every sale, less what had been given back by `day`. Its discount shrinks in proportion."""
    sales, amount = ledger.sales, _net_amount(ledger, day)
    discount = sales.discount
    if discount is not None and amount is not None and sales.amount is not None:
        discount = discount * (amount / sales.amount)
    return Purchases(sales.customer, sales.day, amount, discount, sales.coupons)


def _net_amount(ledger: Ledger, day: int) -> Floats | None:
    amount, refunds = ledger.sales.amount, ledger.refunds
    if amount is None or refunds is None:
        return amount
    return amount - np.bincount(
        refunds.purchase, refunds.amount * (refunds.day <= day), len(amount)
    )


def spaced(purchases: Purchases, min_gap: int) -> Bools:
    """Which purchases come more than `min_gap` days after their customer's last kept one."""
    size = len(purchases.day)
    if min_gap == 0:
        return np.ones(size, bool)
    first = starts(purchases.customer)
    # Customers lie far apart on this line, so a search never stops inside the next one's history.
    line = (purchases.customer.astype(np.int64) << 32) + purchases.day
    following = np.searchsorted(line, line + min_gap, side="right")
    kept = np.append(first, True)
    latest = np.flatnonzero(first)
    while len(latest):
        latest = following[latest]
        latest = latest[~kept[latest]]
        kept[latest] = True
    return kept[:size]


def starts(keys: Ints) -> Bools:
    """Where each run of equal keys begins."""
    first = np.ones(len(keys), bool)
    np.not_equal(keys[1:], keys[:-1], out=first[1:])
    return first


def select(purchases: Purchases, chosen: Bools) -> Purchases:
    if chosen.all():
        return purchases
    return Purchases(*(None if v is None else v[chosen] for v in vars(purchases).values()))  # type: ignore[arg-type]
