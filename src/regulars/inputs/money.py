"""What each order row was worth: after discount, and without tax and shipping."""

import polars as pl

from regulars.errors import InputError
from regulars.inputs import cells, labels
from regulars.inputs.currencies import mark_currencies
from regulars.inputs.names import quoted, simple
from regulars.inputs.numbers import MISSING
from regulars.inputs.order_columns import CHARGES, KINDS
from regulars.inputs.rows import KEPT, Rows
from regulars.options.reading import ReadingOptions

_SHARES = [role for role, kind in KINDS.items() if kind == "share"]
_NUMBERS = [role for role, kind in KINDS.items() if kind in ("number", "share")]
_IN_WORDS = {"refund": "refunded", "discount": "coupon", **dict.fromkeys(CHARGES)}
"""What a column is about if it holds no money after all, such as "refund: yes"."""


def has_amounts(rows: Rows) -> bool:
    return rows.has("amount") or rows.has("price")


def figure(rows: Rows) -> pl.Expr:
    """The row's amount or unit price as written, and 1 if it has neither: good for its sign."""
    return pl.coalesce(rows.get("amount"), rows.get("price"), 1)


def read_money(rows: Rows, options: ReadingOptions) -> None:
    """Read the numbers, after taking note of the currencies and percent signs among them."""
    _set_words_aside(rows)
    priced = list(filter(rows.has, ("amount", "price")))
    empty = rows.ruling("no amounts", lambda: not any(rows.frame[r].count() for r in priced))
    if priced and empty:
        rows.note("The amount column is empty, so every order counts as a purchase.")
        priced = []
    if not priced:
        rows.frame = rows.frame.drop({*_NUMBERS, "currency"} - {"quantity"}, strict=False)
    mark_currencies(rows, priced)
    if rows.frame.schema.get("discount") == pl.String:
        rows.set(in_percent=pl.col("discount").str.ends_with("%"))
    cells.read_numbers(rows, _NUMBERS, options.decimal, _SHARES)


def _set_words_aside(rows: Rows) -> None:
    def holds_words(role: str) -> bool:
        column = rows.frame[role]
        if role == "refund" and simple(rows.columns[0].get(role, "")) in ("refund", "refunded"):
            yes = labels.says_yes(column)
            if yes.any() and (yes | labels.says_no(column) | column.is_null()).all():
                return True
        if column.dtype != pl.String:
            return False
        written = column.head(100_000).drop_nulls()
        written = written.filter(~written.is_in(MISSING))
        return len(written) > 0 and not written.str.contains(r"^\P{L}*\d|\d[.,]\d").any()

    present = list(filter(rows.has, _IN_WORDS))
    for role in rows.ruling("words", lambda: list(filter(holds_words, present))):
        if (meaning := _IN_WORDS[role]) and not rows.has(meaning):
            rows.set(**{meaning: pl.col(role)})
        rows.frame = rows.frame.drop(role)
        names = {columns.pop(role) for columns in rows.columns if role in columns}
        rows.note(f"The column {quoted(sorted(names))} holds words or flags, not sums of money.")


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
    by_price = rows.in_files(["price" in columns for columns in rows.columns])
    needed = {"amount": ~by_price & ~excused, "price": by_price & ~excused}
    needed["quantity"] = needed["price"]
    for role in _NUMBERS:
        remedy = ", or give --amount-column none to do without amounts" if role in needed else ""
        if role != "quantity" or rows.has("price"):
            cells.reject_numbers(rows, role, needed.get(role, False), remedy)


def net_amounts(rows: Rows, options: ReadingOptions) -> None:
    """Leave the row's worth in `amount`, negative for a refund, and money in `discount`."""
    if rows.has("coupon"):
        none = labels.says_no(rows.frame["coupon"], "none", "na", "n/a", "nan", "null", "")
        used = pl.col("coupon").is_not_null() & ~none
        first = pl.when(KEPT & used).then(pl.struct("customer", "order")).is_first_distinct()
        rows.set(coupon=used & (pl.col("order").is_null() | first) if rows.has("order") else used)
    if not has_amounts(rows):
        return
    _settle_discounts(rows, options)
    _take_off_discounts(rows)
    amount = rows.get("amount", 0)
    if added := [rows.get(role, 0).abs() for role in CHARGES if rows.has(role)]:
        amount = amount.sign() * (amount.abs() - pl.sum_horizontal(added)).clip(0)
    if rows.has("tax_rate"):
        rate = rows.get("tax_rate", 0).abs()
        amount /= 1 + pl.when(rate < 1).then(rate).otherwise(rate / 100)
    rows.set(amount=amount - rows.get("credit", 0).abs() if rows.has("credit") else amount)


def _take_off_discounts(rows: Rows) -> None:
    """Work out `discount` as money, and `amount` where there is only a price and a quantity."""
    listed = (rows.get("price") * rows.get("quantity")).cast(pl.Float64)
    listed = pl.when(rows.get("price") < 0).then(-listed.abs()).otherwise(listed)
    if not (rows.has("discount") or rows.has("discount_share")):
        if rows.has("price"):
            rows.set(amount=pl.coalesce(rows.get("amount"), listed))
        return
    given, stated = rows.get("discount", 0).abs(), rows.get("discount_share", 0).abs()
    if rows.ruling("shares in percent", lambda: rows.any(stated > 1)):
        stated /= 100
    share = pl.when(given == 0).then(stated).when(rows.get("in_percent", False)).then(given)
    paid = rows.get("amount").cast(pl.Float64)
    off_list = pl.coalesce(listed.abs() * share, given).clip(upper_bound=listed.abs())
    off_paid = pl.coalesce(pl.when(share < 1).then(paid.abs() * share / (1 - share)), given)
    rows.set(
        amount=pl.coalesce(paid, listed - listed.sign() * off_list),
        discount=pl.when(paid.is_null()).then(off_list).otherwise(off_paid).fill_null(0),
    )


def _settle_discounts(rows: Rows, options: ReadingOptions) -> None:
    """A discount of 0.25 may be a quarter of a dollar or of the price. This is never guessed."""
    if not rows.has("discount") or options.discounts == "money":
        return
    if options.discounts == "share":
        rows.set(discount_share=pl.coalesce("discount", rows.get("discount_share")))
    elif rows.ruling("discounts are unclear", lambda: _discounts_are_unclear(rows)):
        doubt = (
            'every value in "discount" is below 1, so it could be money or a share of the price. '
            "Say which: --discounts money or --discounts share."
        )
        if rows.has("price"):
            raise InputError(f"{rows.name}: {doubt}")
        rows.note(f"The discounts were not used, which leaves spend as it is: {doubt}")
    else:
        return
    rows.frame = rows.frame.drop("discount")


def _discounts_are_unclear(rows: Rows) -> bool:
    """Beside the plain column `amount`, or under a name such as "Discount Amount", it is money."""
    for columns in rows.columns:
        discount, amount = (simple(columns.get(role, "")) for role in ("discount", "amount"))
        if discount != "discount" or amount == "amount":
            return False
    bare = pl.col("discount").abs() * ~rows.get("in_percent", False)
    return rows.any(bare > 0) and not rows.any(bare >= 1)
