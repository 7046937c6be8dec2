"""What each order row was worth: after discount, without tax and shipping, in one currency."""

import polars as pl

from regulars.errors import InputError
from regulars.inputs import cells
from regulars.inputs.currencies import currency_in_name, currency_name
from regulars.inputs.names import quoted, simple
from regulars.inputs.numbers import currency_signs
from regulars.inputs.order_columns import KINDS, Layout
from regulars.inputs.rows import KEPT, Rows
from regulars.options.reading import ReadingOptions

_SHARES = [role for role, kind in KINDS.items() if kind == "share"]
_NUMBERS = [role for role, kind in KINDS.items() if kind in ("number", "share")]
_ADDED = ("tax", "shipping", "duty")
_REFUND = ("refund", "return", "credit", "creditnote", "chargeback")
_REFUNDED = ("refunded", "fullyrefunded", "returned", "chargedback")


def has_amounts(rows: Rows) -> bool:
    return rows.has("amount") or rows.has("price")


def read_money(rows: Rows, options: ReadingOptions) -> None:
    """Read the numbers, after taking note of the currencies and percent signs among them."""
    priced = [role for role in ("amount", "price") if rows.has(role)]
    if priced and not any(rows.frame[role].count() for role in priced):
        rows.notes.append("The amount column is empty, so every order counts as a purchase.")
        rows.frame, priced = rows.frame.drop(priced), []
    if not priced:
        rows.frame = rows.frame.drop(_NUMBERS, strict=False)
        return
    stated = [pl.col("currency")] if rows.has("currency") else []
    for role in priced:
        text = rows.frame[role]
        if text.dtype == pl.String and (signs := currency_signs(text)) is not None:
            stated.append(pl.lit(signs))
        in_names = [currency_in_name(columns.get(role, "")) for columns in rows.columns]
        if any(in_names):
            stated.append(pl.lit(pl.Series(in_names)).gather(pl.col("file")))
    if stated:
        rows.set(currency=pl.coalesce(map(currency_name, stated)))
    if rows.frame.schema.get("discount") == pl.String:
        rows.set(in_percent=pl.col("discount").str.ends_with("%"))
    cells.read_numbers(rows, _NUMBERS, options.decimal, _SHARES)


def further_line(rows: Rows, per_order: pl.Expr) -> pl.Expr:
    """Which rows are line items of an order whose amount stands on another row."""
    if not (rows.has("amount") and rows.has("order")):
        return pl.lit(False)
    blank = per_order & pl.col("amount").is_null() & rows.get("amount:text").is_null()
    if not rows.any(blank):
        return pl.lit(False)
    priced = pl.col("order").filter(pl.col("amount").is_not_null())
    return (blank & pl.col("order").is_in(priced.implode())).fill_null(False)


def reject_unreadable(rows: Rows, per_order: pl.Expr, excused: pl.Expr) -> None:
    """A row needs an amount, or else a price and a quantity, unless it is `excused`."""
    excused |= further_line(rows, per_order)
    by_price = pl.col("file").is_in([i for i, roles in enumerate(rows.columns) if "price" in roles])
    needed = {"amount": ~by_price & ~excused, "price": by_price & ~excused}
    needed["quantity"] = needed["price"]
    for role in _NUMBERS:
        remedy = ", or give --amount-column none to do without amounts" if role in needed else ""
        if role != "quantity" or rows.has("price"):
            cells.reject_numbers(rows, role, needed.get(role, False), remedy)


def settle_currency(rows: Rows, wanted: str | None) -> str | None:
    """The one currency of the kept rows. Amounts in several are never added up."""
    if not (rows.has("currency") and has_amounts(rows)):
        return wanted and wanted.upper()
    if wanted:
        rows.leave_out("other currency", pl.col("currency") != currency_name(pl.lit(wanted)))
    found = _currencies(rows, pl.col("currency"))
    if len(found) > 1 and rows.has("converted") and rows.has("converted_currency"):
        settled = currency_name(pl.col("converted_currency"))
        foreign = (settled != pl.col("currency")) & (pl.col("amount") != 0)
        rate = pl.when(foreign).then(pl.col("converted") / pl.col("amount"))
        rows.set(rate=rate)
        rows.set(
            currency=pl.when(pl.col("rate").is_null()).then("currency").otherwise(settled),
            **{role: pl.col(role) * rows.get("rate", 1) for role in ("amount", "refund")},
        )
        rows.notes.append("Payments in other currencies count at their converted amounts.")
        found = _currencies(rows, pl.col("currency"))
    if len(found) > 1:
        places = (
            f"{quoted([name])} ({rows.sheets[file].name}, row {row})"
            for name, file, row in found.head(5).iter_rows()
        )
        raise InputError(
            f"{rows.name}: the orders are in several currencies: {', '.join(places)}. Convert "
            f"them, or keep one, as in --currency {found.item(0, 0)[:10]}."
        )
    return str(found.item(0, 0))[:10] if len(found) else None


def _currencies(rows: Rows, currency: pl.Expr) -> pl.DataFrame:
    return (
        rows.kept(currency, "file", "row")
        .drop_nulls()
        .unique("currency", keep="first", maintain_order=True)
    )


def net_amounts(rows: Rows, layouts: list[Layout]) -> None:
    """Leave the money in `amount`, `discount`, `refund` and `refund_date` alone."""
    if rows.has("coupon"):
        used = pl.col("coupon").is_not_null() & ~cells.says_no(
            rows.frame["coupon"], "none", "na", "n/a", ""
        )
        first = pl.when(KEPT & used).then(pl.struct("customer", "order")).is_first_distinct()
        rows.set(coupon=used & (pl.col("order").is_null() | first) if rows.has("order") else used)
    is_refund = rows.get("quantity", 0) < 0
    for role in filter(rows.has, ("type", "status")):
        is_refund |= cells.is_one_of(rows.frame[role], _REFUND)
    if not has_amounts(rows):
        rows.leave_out("refund", is_refund)
        rows.leave_out("fully refunded", _said_to_be_refunded(rows, layouts))
        return
    _take_off_discounts(rows)
    amount = rows.get("amount", 0)
    if added := [rows.get(role, 0).abs() for role in _ADDED if rows.has(role)]:
        amount = amount.sign() * (amount.abs() - pl.sum_horizontal(added)).clip(0)
    amount = pl.when(is_refund).then(-amount.abs()).otherwise(amount)
    rows.set(amount=amount - rows.get("credit", 0).abs())
    _date_refunds(rows, layouts)


def _take_off_discounts(rows: Rows) -> None:
    """Work out `discount` as money, and `amount` where there is only a price and a quantity."""
    listed = (rows.get("price") * rows.get("quantity")).cast(pl.Float64)
    listed = pl.when(rows.get("price") < 0).then(-listed.abs()).otherwise(listed)
    if not (rows.has("discount") or rows.has("discount_share")):
        if rows.has("price"):
            rows.set(amount=pl.coalesce(rows.get("amount"), listed))
        return
    given, stated = rows.get("discount", 0).abs(), rows.get("discount_share", 0).abs()
    is_share = rows.get("in_percent", False) | _discounts_are_shares(rows, listed)
    if rows.any(stated > 1):
        stated /= 100
    share = pl.when(given == 0).then(stated).when(is_share).then(given)
    paid = rows.get("amount").cast(pl.Float64)
    off_list = pl.coalesce(listed.abs() * share, given).clip(upper_bound=listed.abs())
    off_paid = pl.coalesce(pl.when(share < 1).then(paid.abs() * share / (1 - share)), given)
    rows.set(
        amount=pl.coalesce(paid, listed - listed.sign() * off_list),
        discount=pl.when(paid.is_null()).then(off_list).otherwise(off_paid).fill_null(0),
    )


def _discounts_are_shares(rows: Rows, listed: pl.Expr) -> bool:
    """Outside the plain columns, a discount that never reaches 1 on sizeable orders is a share."""
    names = [{role: simple(name) for role, name in columns.items()} for columns in rows.columns]
    if any(
        roles.get("discount") != "discount" or roles.get("amount") == "amount" for roles in names
    ):
        return False
    worth = pl.coalesce(rows.get("amount"), listed).filter(pl.col("discount") > 0).median()
    if rows.any(pl.col("discount").abs() >= 1) or not rows.kept(worth >= 10).item():
        return False
    rows.notes.append("Every discount is below 1, so each was read as a share of the price.")
    return True


def _said_to_be_refunded(rows: Rows, layouts: list[Layout]) -> pl.Expr:
    """Which rows have the status "refunded", where no other row is their refund."""
    if not rows.has("status"):
        return pl.lit(False)
    own_rows = [i for i, x in enumerate(layouts) if x.platform and x.platform.refund_rows]
    said = ~pl.col("file").is_in(own_rows) & cells.is_one_of(rows.frame["status"], _REFUNDED)
    negative = KEPT & (rows.get("amount", 0) < 0)
    if not (rows.any(negative) and rows.any(said)):
        return said
    if rows.has("order"):
        return said & ~negative.any().over("customer", "order")
    return said & ~(negative & said).any().over("customer")


def _date_refunds(rows: Rows, layouts: list[Layout]) -> None:
    """What was given back on a sale's own day lowers it now. The rest waits in `refund`."""
    if not any(map(rows.has, ("refund", "refund_date", "cancel_date", "status"))):
        return
    sale, stated = pl.col("amount").clip(0), rows.get("refund", 0).abs()
    unsized = _said_to_be_refunded(rows, layouts) | rows.get("refund_date").is_not_null()
    whole = rows.get("cancel_date").is_not_null() | (unsized & (stated == 0))
    when = pl.coalesce(rows.get("cancel_date"), rows.get("refund_date"), "date")
    rows.set(
        refund=pl.when(whole).then(sale).otherwise(stated.clip(upper_bound=sale)), refund_date=when
    )
    now = pl.when(pl.col("refund_date") <= pl.col("date")).then("refund").otherwise(0)
    rows.leave_out("fully refunded", (now > 0) & (now >= sale - 1e-6))
    if rows.has("discount"):
        rows.set(discount=pl.col("discount") * (1 - now / sale).fill_nan(1))
    rows.set(amount=pl.col("amount") - now, refund=pl.col("refund") - now)
