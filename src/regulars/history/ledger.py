"""From order rows to sales, one for each customer and day, and the refunds that lower them."""

from dataclasses import dataclass

import numpy as np

from regulars.arrays import Floats, Ints
from regulars.history.columns import UNITS, tally, total
from regulars.history.purchases import select, starts
from regulars.numerics.ordering import timeline
from regulars.tables import Ledger, Purchases, Refunds


@dataclass(frozen=True)
class Returns:
    """Money given back, before it is known which sale it lowers. Each field is (returns,)."""

    customer: Ints
    sold: Ints  # the day of its order if that is known, else its own day
    day: Ints
    amount: Floats  # positive


def build_ledger(rows: Purchases, linked: Returns | None) -> tuple[Ledger, Ints]:
    """The ledger, and each row's position among its sales: -1 if its day brought in nothing.

    `rows` are in any order and may be negative. A day with a negative sum is a refund with no link.
    """
    order = _sorting(rows.customer, rows.day)
    customer, day = rows.customer[order], rows.day[order]
    first = starts(customer) | starts(day)
    customer, day = customer[first], day[first]
    position = np.empty(len(order), np.int32)
    position[order] = np.cumsum(first, dtype=np.int32) - 1
    del order

    amount, discount = (
        None if money is None else total(position, money, len(day))
        for money in (rows.amount, rows.discount)
    )
    coupons = None if rows.coupons is None else tally([position[rows.coupons > 0]], len(day))
    days = Purchases(customer, day, amount, discount, coupons)
    if days.amount is None:
        return Ledger(days, None), position
    sold, owed = days.amount > 0, days.amount < 0
    returns = [Returns(customer[owed], day[owed], day[owed], -days.amount[owed])]
    sales = select(days, sold)
    if not sold.all():
        position = np.where(sold, np.cumsum(sold, dtype=np.int32) - 1, -1)[position]
    return Ledger(sales, _allocate(sales, returns + ([linked] if linked else []))), position


def _sorting(customer: Ints, day: Ints) -> Ints:
    """The order by customer, then day."""
    if not len(day):
        return np.arange(0)
    key = customer.astype(np.int64)
    key *= int(day.max()) - int(day.min()) + 1
    key += day - day.min()
    bits = len(key).bit_length()
    if int(key.max()).bit_length() + bits > 63:
        return np.argsort(key)
    # Sorting keys that carry their position in the low bits is four times as fast as argsort.
    key <<= bits
    key |= np.arange(len(key), dtype=np.uint32)
    key.sort()
    key &= (1 << bits) - 1
    return key


def _allocate(sales: Purchases, parts: list[Returns]) -> Refunds | None:
    """Take each return from the customer's last sale up to its `sold` day, then earlier ones.

    Returns go in order of time, so what one lowers never depends on a later one.
    """
    customer, sold, day, amount = (
        np.concatenate(field) for field in zip(*(vars(p).values() for p in parts), strict=True)
    )
    if not len(day) or sales.amount is None:
        return None
    order = np.lexsort((amount, sold, day, customer))
    line = timeline(sales.customer, sales.day)
    latest = np.searchsorted(line, timeline(customer, sold)[order], "right") - 1
    earliest = np.searchsorted(sales.customer, customer[order])
    left = np.rint(sales.amount * UNITS)
    emptied_down_to: dict[int, int] = {}
    taken = []
    for start, end, when, due in zip(
        latest.tolist(),
        earliest.tolist(),
        day[order].tolist(),
        np.rint(amount[order] * UNITS).tolist(),
        strict=True,
    ):
        sale = start
        while sale >= end and due > 0:
            if part := min(due, left.item(sale)):
                left[sale] -= part
                due -= part
                taken.append((sale, when, part))
            if due > 0:
                sale = emptied_down_to.get(sale, sale - 1)
        if sale < start:
            emptied_down_to[start] = sale
    if not taken:
        return None
    purchase, days, units = np.array(taken).T
    return Refunds(purchase.astype(np.int32), days.astype(np.int32), units / UNITS)
