"""Orders that were cancelled or refunded, in each of the ways in which exports say so."""

from collections.abc import Sequence

import polars as pl

from regulars.inputs.labels import is_one_of, says_no, says_yes
from regulars.inputs.order_columns import Layout
from regulars.inputs.rows import KEPT, Rows

_STATUSES = ("status", "payment_status")
_UNPAID = (
    *("cancell?ed.*", "failed.*", "void", "voided", "declined", "denied", "rejected"),
    *("expired", "blocked", "incomplete", "uncaptured", "abandoned", "requirespaymentmethod"),
    *("draft", "checkoutdraft", "autodraft", "trash", "pendingpayment", "paymentfailed"),
    *("cancel", "failure", "fraud", "requiresaction", "requiresconfirmation", "storniert"),
)
_REFUND = ("refund", "return", "creditnote", "creditmemo", "chargeback")
_REFUNDED = ("refunded", "fullyrefunded", "returned", "chargedback")


def mark_cancellations(rows: Rows, layouts: list[Layout], further_line: pl.Expr) -> None:
    """Give each cancelled or failed order a `cancel_date`: its own day, unless the file has one."""
    unpaid = _says(rows, _STATUSES, _UNPAID)
    for platform in {x.platform.name: x.platform for x in layouts if x.platform}.values():
        theirs = rows.in_files([layout.platform is platform for layout in layouts])
        unpaid |= theirs & _says(rows, _STATUSES, platform.unpaid)
    if rows.has("captured"):
        unpaid |= says_no(rows.frame["captured"])
    if rows.has("cancelled"):
        unpaid |= says_yes(rows.frame["cancelled"])
    if rows.any(unpaid):
        rows.set(cancel_date=pl.coalesce(rows.get("cancel_date"), pl.when(unpaid).then("date")))
    if rows.has("cancel_date") and rows.any(further_line):
        of_order = pl.col("cancel_date").min().over("customer", "order")
        rows.set(cancel_date=pl.when(further_line).then(of_order).otherwise("cancel_date"))


def is_refund(rows: Rows) -> pl.Expr:
    """Which rows are refunds, whatever the sign of their amount."""
    refund = (rows.get("quantity", 0) < 0) | _says(rows, ("type", "status"), _REFUND)
    return refund | says_yes(rows.frame["is_refund"]) if rows.has("is_refund") else refund


def take_off_refunds(rows: Rows, layouts: list[Layout]) -> None:
    """What was given back on a sale's own day lowers it now. The rest waits in `refund`."""
    refunded = _said_to_be_refunded(rows, layouts)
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


def _said_to_be_refunded(rows: Rows, layouts: list[Layout]) -> pl.Expr:
    """Which rows are marked as refunded, where no other row is their refund."""
    said = _says(rows, _STATUSES, _REFUNDED)
    if rows.has("refunded"):
        said |= says_yes(rows.frame["refunded"])
    said &= ~rows.in_files([x.platform and x.platform.refund_rows for x in layouts])
    negative = KEPT & (rows.get("amount", 0) < 0)
    if not (rows.any(said) and rows.any(negative)):
        return said
    same_sale = ("customer", "order") if rows.has("order") else ("customer",)
    return said & ~negative.any().over(same_sale)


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
