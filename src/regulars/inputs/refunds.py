"""Orders that were cancelled or refunded, in each of the ways in which exports say so."""

from collections.abc import Sequence

import polars as pl

from regulars.inputs.labels import is_one_of, says_no, says_yes
from regulars.inputs.money import figure
from regulars.inputs.order_columns import Layout
from regulars.inputs.rows import KEPT, Rows

_STATUSES = ("status", "payment_status")
_OF = "(order|payment|transaction)?"
_CANCELLED = (
    f"{_OF}(cancel|cancell?ed.*|cancell?ation|void|voided|expired)",
    *("trash", "fraud", "storniert"),
)
_FAILED = (
    f"{_OF}(failed.*|failure|declined|denied|rejected|blocked|incomplete|abandoned)",
    *("(checkout|auto)?draft", "pendingpayment", "uncaptured"),
    "requires(paymentmethod|action|confirmation)",
)
"""Not paid, though a later attempt at the same order may be."""
_REFUND = ("refund", "return", "creditnote", "creditmemo", "chargeback")
_REFUNDED = (f"{_OF}(fully)?(refunded|returned)(infull)?", "fullrefund", "chargedback")


def mark_cancellations(rows: Rows, layouts: list[Layout], further_line: pl.Expr) -> pl.Expr:
    """Give each cancelled or failed order a `cancel_date`: its own day, unless the file has one.

    Returns which rows are failed attempts.
    """
    failed = _says(rows, _STATUSES, _FAILED)
    for platform in {x.platform.name: x.platform for x in layouts if x.platform}.values():
        theirs = rows.in_files([layout.platform is platform for layout in layouts])
        failed |= theirs & _says(rows, _STATUSES, platform.unpaid)
    if rows.has("captured"):
        failed |= says_no(rows.frame["captured"])
    cancelled = _says(rows, (*_STATUSES, "type"), _CANCELLED) | _flagged(rows, "cancelled")
    negative = (figure(rows) < 0) | (rows.get("quantity", 0) < 0)
    if rows.any(cancelled & negative):  # with no sale so marked, such a row is the cancellation
        rows.set(cancelled=cancelled)
        cancelled = pl.col("cancelled") & (KEPT & pl.col("cancelled") & ~negative).any().over(
            "customer"
        )
    if rows.any(unpaid := failed | cancelled):
        rows.set(cancel_date=pl.coalesce(rows.get("cancel_date"), pl.when(unpaid).then("date")))
    if rows.has("cancel_date") and rows.any(further_line):
        of_order = pl.col("cancel_date").min().over("customer", "order")
        rows.set(cancel_date=pl.when(further_line).then(of_order).otherwise("cancel_date"))
    return failed


def is_refund(rows: Rows) -> pl.Expr:
    """Which rows say that they are refunds, whatever the sign of their amount."""
    said = _says(rows, ("type", "status"), _REFUND) | _flagged(rows, "is_refund")
    return said | _says(rows, ["type"], _REFUNDED) | (rows.get("quantity", 0) < 0)


def mark_refunds(rows: Rows, layouts: list[Layout]) -> None:
    """Make each refund negative, and set `refunded` on the sales that are said to be."""
    refund = is_refund(rows)
    refunded = _says(rows, _STATUSES, _REFUNDED) | _flagged(rows, "refunded")
    refunded &= ~rows.in_files([x.platform and x.platform.refund_rows for x in layouts])
    rows.frame = rows.frame.drop("refunded", strict=False)
    if rows.any(refunded):
        rows.set(refunded=refunded)
        if rows.has("order"):  # a later entry on an order that was paid is its refund
            paid = pl.col("date").filter(KEPT & ~pl.col("refunded")).min().over("customer", "order")
            later = pl.col("order").is_not_null() & (pl.col("date") > paid)
            refund |= (pl.col("refunded") & later).fill_null(False)
    if not (priced := list(filter(rows.has, ("amount", "price")))):
        rows.leave_out("refund", refund)
    elif rows.any(refund):
        rows.set(**{r: pl.when(refund).then(-pl.col(r).abs()).otherwise(r) for r in priced})


def take_off_refunds(rows: Rows, layouts: list[Layout]) -> None:
    """What was given back on a sale's own day lowers it now. The rest waits in `refund`."""
    refunded = _refunded_without_a_row(rows)
    if not rows.has("amount"):
        rows.leave_out("fully refunded", refunded)
        return
    _leave_out_refunds_of_absent_sales(rows, layouts)
    if not (any(map(rows.has, ("refund", "refund_date", "cancel_date"))) or rows.any(refunded)):
        return
    sale, stated = pl.col("amount").clip(0), rows.get("refund", 0).abs()
    unsized = refunded | rows.get("refund_date").is_not_null()
    whole = rows.get("cancel_date").is_not_null() | (unsized & (stated == 0))
    rows.set(
        refund=pl.when(whole).then(sale).otherwise(pl.min_horizontal(stated, sale)),
        refund_date=pl.coalesce(rows.get("cancel_date"), rows.get("refund_date"), "date"),
    )
    now = pl.when(pl.col("refund_date") <= pl.col("date")).then("refund").otherwise(0)
    rows.leave_out("fully refunded", (now > 0) & (now >= sale - 1e-6))
    if rows.has("discount"):
        rows.set(discount=pl.col("discount") * (1 - now / sale).fill_nan(1))
    rows.set(amount=pl.col("amount") - now, refund=pl.col("refund") - now)


def _says(rows: Rows, roles: Sequence[str], words: Sequence[str]) -> pl.Expr:
    said = (pl.lit(is_one_of(rows.frame[role], words)) for role in filter(rows.has, roles) if words)
    return pl.any_horizontal(False, *said)


def _flagged(rows: Rows, role: str) -> pl.Expr:
    return pl.lit(says_yes(rows.frame[role]) if rows.has(role) else False)


def _refunded_without_a_row(rows: Rows) -> pl.Expr:
    """Which sales are said to be refunded, where no other row is their refund."""
    said, amount = rows.get("refunded", False), rows.get("amount", 0)
    back = (amount < 0) & rows.get("cancel_date").is_null()
    if not (rows.has("refunded") and rows.has("amount")):
        return said
    loose = KEPT & back
    if rows.has("order"):
        # The order's own refund gives the date, even one after --until.
        numbered, order = pl.col("order").is_not_null(), ("customer", "order")
        said &= ~(numbered & back.any().over(order))
        loose &= ~(numbered & (amount > 0).any().over(order))
    is_enough = -(amount * loose).sum().over("customer") >= amount - 1e-6
    is_later = (pl.col("date") * loose).max().over("customer") >= pl.col("date")
    return pl.lit(rows.frame.select(said & ~(is_enough & is_later)).to_series())


def _leave_out_refunds_of_absent_sales(rows: Rows, layouts: list[Layout]) -> None:
    """A refund that names its order lowers no other, though its own is cancelled or not there."""
    negative, sold = pl.col("amount") < 0, pl.col("amount") > 0
    if not (rows.has("order") and rows.any(negative)):
        return

    def among(orders: pl.Expr) -> pl.Expr:
        return pl.col("order").is_in(pl.col("order").filter(orders).implode())

    orphan = negative & ~among(KEPT & sold)
    if rows.has("cancel_date"):
        cancelled = among(sold & (pl.col("cancel_date") <= pl.col("date")))
        rows.leave_out("cancelled or failed", orphan & cancelled)
    named = rows.in_files([x.platform and x.platform.refunds_name_order for x in layouts])
    rows.leave_out("refund with no earlier purchase", named & orphan)
