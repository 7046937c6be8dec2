"""Purchases as they were known on a day."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from regulars.arrays import Bools, Ints
from regulars.numerics.ordering import timeline
from regulars.tables import Ledger, Purchases, Refunds, Shop


def purchases_until(shop: Shop, day: int) -> Purchases:
    """The purchases as known at the end of `day`: later refunds have no effect."""
    if day >= shop.today:
        return shop.purchases
    return select(*sales_on(ledger_of(shop), day, shop.min_gap))


def ledger_of(shop: Shop) -> Ledger:
    return shop.ledger or Ledger(shop.purchases, None)


def select_sales(ledger: Ledger, chosen: Bools) -> Ledger:
    """The chosen sales, with their refunds."""
    if refunds := ledger.refunds:
        theirs = chosen[refunds.purchase]
        sale = (np.cumsum(chosen, dtype=np.int32) - 1)[refunds.purchase[theirs]]
        refunds = Refunds(sale, refunds.day[theirs], refunds.amount[theirs])
    return Ledger(select(ledger.sales, chosen), refunds)


def sales_on(ledger: Ledger, day: int, min_gap: int) -> tuple[Purchases, Bools]:
    """Every sale less what had been given back by `day`, and which of them were purchases then.

    A discount shrinks with its sale, so that it stays the same share of the price.
    """
    sales, refunds = ledger.sales, ledger.refunds
    counted: Bools = sales.day <= day
    if refunds is not None and sales.amount is not None:
        back = np.bincount(refunds.purchase, refunds.amount * (refunds.day <= day), len(counted))
        amount = (sales.amount - back).round(6)
        discount = None if sales.discount is None else sales.discount * (amount / sales.amount)
        sales = replace(sales, amount=amount, discount=discount)
        counted &= amount > 0
    if min_gap:
        counted[counted] = _spaced(sales.customer[counted], sales.day[counted], min_gap)
    return sales, counted


def _spaced(customer: Ints, day: Ints, min_gap: int) -> Bools:
    """Which purchases come more than `min_gap` days after their customer's last kept one."""
    line = timeline(customer, day)
    following = np.searchsorted(line, line + min_gap, side="right")
    kept = np.append(starts(customer), True)
    latest = np.flatnonzero(kept[:-1])
    while len(latest):  # each round keeps one more purchase of every customer who has one
        latest = following[latest]
        latest = latest[~kept[latest]]
        kept[latest] = True
    return kept[:-1]


def starts(keys: Ints) -> Bools:
    """Where each run of equal keys begins."""
    first = np.ones(len(keys), bool)
    np.not_equal(keys[1:], keys[:-1], out=first[1:])
    return first


def select(purchases: Purchases, chosen: Bools) -> Purchases:
    if chosen.all():
        return purchases
    fields: dict[str, NDArray[Any] | None] = vars(purchases)
    chosen_of: dict[str, Any] = {name: v[chosen] for name, v in fields.items() if v is not None}
    return replace(purchases, **chosen_of)
