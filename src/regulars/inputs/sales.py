"""From kept order rows to the shop's customers and their purchases."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from regulars.arrays import Bools, Ints
from regulars.history.columns import tally
from regulars.history.ledger import Returns, build_ledger
from regulars.history.purchases import sales_on, select, select_sales
from regulars.inputs.orders import Orders
from regulars.inputs.rows import KEPT, Rows
from regulars.tables import Ledger, Purchases, Shop


@dataclass(frozen=True)
class Sales:
    shop: Shop
    """With its ids, purchases and ledger, and nothing from the other files."""
    of_row: pl.Series
    """For each order row, the position in the ledger of the sale that it is part of, or null."""


def count_sales(orders: Orders, min_gap: int, max_purchases: int | None) -> Sales:
    """Refunds come first, then duplicates, then resellers. Rows that end up unused are marked."""
    rows, today = orders.rows, orders.today
    linked = _linked_returns(rows)
    ledger, position = build_ledger(_as_arrays(rows), linked)
    sale = pl.Series(position)
    if len(sale) < rows.frame.height:
        kept = rows.frame["reason"].is_null().arg_true()
        sale = pl.repeat(-1, rows.frame.height, dtype=pl.Int32, eager=True).scatter(kept, sale)
    net, counted = sales_on(ledger, today, min_gap)
    count = tally([net.customer[counted]], len(orders.ids))
    resells = count > (max_purchases or np.inf)
    rows.note("--max-purchases left out", int(resells.sum()), "customer", ".")
    if resells.any():
        rows.leave_out("over --max-purchases", pl.Series(resells).gather(rows.frame["customer"]))
    _mark_unused(orders, sale, net, counted)

    is_customer = (count > 0) & ~resells
    if not is_customer.all():
        stays = is_customer[ledger.sales.customer]
        ledger = _without_others(ledger, is_customer, stays)
        sale = pl.Series(
            np.append(np.where(stays, _positions(stays), -1), np.int32(-1))[sale.to_numpy()]
        )
        net, counted = sales_on(ledger, today, min_gap)
    shop = Shop(
        ids=orders.ids.filter(is_customer).alias("customer"),
        today=today,
        purchases=select(net, counted),
        min_gap=min_gap,
        currency=orders.currency,
        ledger=ledger if ledger.refunds or min_gap else None,
    )
    return Sales(shop, sale.set(sale < 0, None))


def _as_arrays(rows: Rows) -> Purchases:
    amount = pl.col("amount")
    if rows.has("linked"):
        amount = pl.when("linked").then(0).otherwise(amount).alias("amount")
    columns = {"customer": pl.col("customer"), "date": pl.col("date"), "amount": amount}
    columns["discount"] = pl.when(amount > 0).then("discount").otherwise(0)
    columns["coupon"] = pl.col("coupon") & (rows.get("amount", 0) >= 0)
    kept = rows.kept(*(column.alias(role) for role, column in columns.items() if rows.has(role)))
    arrays = {column.name: column.to_numpy() for column in kept}
    return Purchases(
        arrays["customer"],
        arrays["date"],
        arrays.get("amount"),
        arrays.get("discount"),
        arrays.get("coupon"),
    )


def _linked_returns(rows: Rows) -> Returns | None:
    """Refunds on a later day than their known order. Marks the negative rows that are `linked`."""
    parts = []
    if rows.has("refund"):
        later = rows.kept("customer", "date", "refund_date", "refund").filter(pl.col("refund") > 0)
        parts.append(later.select("customer", sold="date", day="refund_date", amount="refund"))
    if rows.has("order") and rows.any(rows.get("amount", 0) < 0):
        order = ("customer", "order")
        lines = (
            rows.frame.lazy()
            .with_row_index("at")
            .filter(KEPT)
            .select("at", *order, "amount", day="date")
        )
        negative = lines.filter(pl.col("amount") < 0)
        sold = pl.col("day").filter(pl.col("amount") > 0).min()
        worth = pl.col("amount").filter(pl.col("day") == sold).sum()
        sales = lines.join(negative, order, "semi").group_by(order).agg(sold=sold, worth=worth)
        back = (
            negative.join(sales, order)
            .filter(pl.col("day") > pl.col("sold"))
            .sort("day", "amount")
            .collect()
        )
        marks = pl.repeat(False, rows.frame.height, eager=True)
        rows.set(linked=marks.scatter(back["at"], True))
        # A refund may include tax that the amount left out. It takes at most its order's worth.
        amount = -pl.col("amount")
        room = pl.col("worth") - (amount.cum_sum() - amount).over(order)
        parts.append(
            back.select("customer", "sold", "day", amount=amount.clip(upper_bound=room.clip(0)))
        )
    return Returns(*(column.to_numpy() for column in pl.concat(parts))) if parts else None


def _mark_unused(orders: Orders, sale: pl.Series, net: Purchases, counted: Bools) -> None:
    rows, today = orders.rows, orders.today
    rows.leave_out("cancelled or failed", rows.get("cancel_date") <= today)
    if counted.all() and not (sale < 0).any():
        return
    amount = rows.get("amount", 1)
    standing = np.ones(len(counted), bool) if net.amount is None else net.amount > 0
    # The added last entry is the one that a position of -1 finds.
    is_standing, is_counted = (
        pl.Series(np.append(flags, False)[sale.to_numpy()]) for flags in (standing, counted)
    )
    if rows.any(amount < 0):
        paid = rows.kept("customer", "date", "amount").filter(amount > 0)
        first = np.full(len(orders.ids), today + 1, np.int32)
        np.minimum.at(first, paid["customer"].to_numpy(), paid["date"].to_numpy())
        too_early = pl.col("date") < pl.Series(first).gather(rows.frame["customer"])
        rows.leave_out("refund with no earlier purchase", (amount < 0) & too_early)
    rows.leave_out("fully refunded", (amount > 0) & ~is_standing)
    rows.leave_out("nothing paid", (amount == 0) & ~is_standing)
    rows.leave_out("within --min-gap", (amount >= 0) & ~is_counted)


def _without_others(ledger: Ledger, is_customer: Bools, stays: Bools) -> Ledger:
    """The ledger of some customers, numbered again. `stays` marks their sales."""
    ledger = select_sales(ledger, stays)
    customer = _positions(is_customer)[ledger.sales.customer]
    return replace(ledger, sales=replace(ledger.sales, customer=customer))


def _positions(chosen: Bools) -> Ints:
    return np.cumsum(chosen, dtype=np.int32) - 1
