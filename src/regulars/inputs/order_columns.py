"""Which column of an order file holds what. This is decided from the header alone."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from regulars.errors import InputError
from regulars.inputs import names
from regulars.inputs.loading import Kind
from regulars.inputs.names import Ranks, candidates, fits, named, quoted, simple
from regulars.inputs.platforms import PLATFORMS, Platform, recognise
from regulars.options.reading import ReadingOptions

CHARGES = ("tax", "further_tax", "shipping", "duty")
"""Parts of a total that are not spend."""

KINDS: dict[str, Kind] = {
    "customer": "label",
    "account": "label",  # stands in for an empty customer
    "date": "date",
    "amount": "number",
    "quantity": "number",
    "price": "number",  # of one unit, where there is no amount
    **dict.fromkeys(CHARGES, "number"),
    "tax_rate": "share",
    "discount": "share",  # money, or a share if written with %
    "discount_share": "share",
    "coupon": "label",
    "credit": "number",  # given back on the row's own day
    "refund": "number",  # given back on this order, on `refund_date` if there is one
    "refund_date": "date",
    "cancel_date": "date",
    "status": "label",
    "payment_status": "label",
    "cancelled": "label",  # these four say yes or no
    "refunded": "label",
    "is_refund": "label",
    "captured": "label",
    "type": "label",  # sale or refund
    "order": "key",
    "item": "label",
    "category": "label",
    "currency": "label",
    "converted": "number",  # the amount in `converted_currency`
    "converted_currency": "label",
}

_NET = (
    "(order|purchase|transaction|sales?|line|item|net|dollar)?(amount|amt|value|revenue|spend|sales)"
    "|(total|amount)ex(cl|cluding)?(tax|vat|gst)"
    "|net(total)?|(line|item)total|spent|umsatz|betrag|montant|import[eo]|bedrag|valor"
)
_GROSS = (
    "(order|grand|invoice)?total(amount|price|value|paid|spent|sales)?|gross(amount|total)"
    "|amountpaid|paidamount|gesamt(betrag|summe)|(total|amount)incl?(uding)?(tax|vat|gst)"
)
_SUBTOTAL = "(order)?subtotal(amount|price)?"
_UNIT_PRICE = "(unit|item|lineitem|product)price|unitamount|price(each|per(unit|item))|einzelpreis"
_PRICE = f"{_UNIT_PRICE}|(sales?|selling|retail|list|net)?(unit)?price|preis|prix|precio"
_LIKE_MONEY = (
    "(?!.*(tax|vat|ship|discount|refund|fee|cent|quantity|qty|count|items|cost|date|id$|rep|person"
    "|channel|region|type|method|orders|units|weight|points|visits|purchases))"
    ".*(amount|revenue|total|price|spend|sales).*"
)
_AMOUNT: Ranks = (f"{_NET}|{_GROSS}|{_SUBTOTAL}", _PRICE, _LIKE_MONEY)
_ADDED: dict[str, Ranks] = {
    "tax_rate": ("(tax|vat|gst)(rate|pct|percent)",),
    "tax": (
        "(order)?(total(tax|taxes|vat)(amount)?|(tax|vat)total)",
        "(order|total|sales)?(tax|taxes|vat|c?gst|hst|mwst)(amount|total|1)?",
    ),
    "further_tax": ("(pst|qst|sgst|tax2|shippingtax)(amount|total)?",),
    "duty": ("duty|duties",),
    "shipping": (
        "(order|total)?(shipping(andhandling)?|postage|freight)(amount|total|cost|fee|price|charge)?s?"
        "|delivery(cost|fee|charge)s?|versand(kosten)?",
    ),
}
_OPTIONAL: dict[str, Ranks] = {
    "quantity": (
        "(lineitem|item|order|product)?(quantity|qty|units)(ordered|sold|purchased)?"
        "|menge|anzahl|quantit[eé]|cantidad",
    ),
    "discount": ("discount", "(order|total|cart)?discounts?(amount|total|value)?"),
    "discount_share": ("discount(rate|pct|percent|percentage)",),
    "coupon": ("coupon", "(coupon|promo|discount|voucher)codes?|coupons|voucher"),
    "refund": ("(order|total)?refund(s|ed)?(amount|total)?|amountrefunded",),
    "refund_date": ("refund(ed)?(date|at|on)",),
    "cancel_date": ("cancell?(ed|ation)?(date|at|on)",),
    "status": ("(order|transaction)status", "status", "(order)?state"),
    "payment_status": ("(financial|payment)status",),
    "cancelled": ("(is)?(cancell?ed|void(ed)?)",),
    "refunded": ("isrefunded|(is)?returned",),
    "is_refund": ("is(refund|return)",),
    "type": ("(transaction|event|order)type", "type"),
    "order": (
        "orderid",
        "order(no|nr|num|number|ref|reference)?|bestell(nummer|nr)",
        "(invoice|receipt)(id|no|nr|number)?",
        "(transaction|purchase|basket)(id|no|number)",
    ),
    "item": names.ITEM,
    "category": names.CATEGORY,
    "currency": ("(order|transaction|payment)?(currency|ccy)(code)?|währung|devise|moneda",),
}
_IN_PERCENT = {"discount": "discount_share", "tax": "tax_rate"}
_OF_A_LINE = (".*(item|product|article|variant|sku|line|qty|quantity|description|category).*",)
_OPTIONS = {role: f"--{role}-column" for role in ("customer", "date", "amount", "quantity")}
_PLATFORM_NAMES = {simple(name) for platform in PLATFORMS for name in platform.telltale}


@dataclass(frozen=True)
class Layout:
    columns: dict[str, str]
    """The column of each role."""
    platform: Platform | None
    per_order: bool
    """The amount may be the whole order's, on its first row only or repeated on each."""
    itemised: bool = True
    """Some column may tell the lines of an order apart."""

    @property
    def has_amounts(self) -> bool:
        return "amount" in self.columns or "price" in self.columns


def familiar(name: str) -> bool:
    return simple(name) in _PLATFORM_NAMES or fits(
        name, names.CUSTOMER, names.DATE[:-1], _AMOUNT[:-1], *_OPTIONAL.values()
    )


def layout_of(file: str, header: Sequence[str], options: ReadingOptions) -> Layout:
    """A platform's declaration, or else the usual names. The options overrule both."""
    platform, columns = recognise(header)
    given = _given(file, header, options)
    if platform and given.get("amount", columns["amount"]) != columns["amount"]:
        columns = {role: name for role, name in columns.items() if role not in _ADDED}
    if "customer" in given:
        columns.pop("account", None)
    columns |= given
    free = [name for name in header if name not in columns.values()]
    roles = {
        "customer": names.CUSTOMER,
        "date": names.DATE,
        "amount": _amount_ranks(free, "quantity" in given),
    }
    if no_amounts := options.amount_column == "none" and "amount" not in given:
        columns.pop("amount", None)
        del roles["amount"]
    wanted = {role: ranks for role, ranks in roles.items() if role not in columns}
    columns |= names.choose(file, free, wanted, ("customer", "date"), _OPTIONS)
    if platform:
        return Layout(columns, platform, per_order=not no_amounts)

    free = [name for name in free if name not in columns.values()]
    amount = simple(columns.get("amount", ""))
    gross = bool(re.fullmatch(_GROSS, amount))
    for role, ranks in ((_ADDED if gross else {}) | _OPTIONAL).items():
        if role not in columns and (found := candidates(free, ranks)):
            name = min(found, key=simple)
            columns[_IN_PERCENT.get(role, role) if "%" in name else role] = name
    if "tax" in columns:
        columns.pop("tax_rate", None)
    if fits(columns.get("tax", ""), _ADDED["tax"][:1]):  # the total of all taxes
        columns.pop("further_tax", None)
    # A column that the user names as the amount is taken as it is, unless its name says "per unit".
    per_unit = re.fullmatch(_UNIT_PRICE if "amount" in given else _PRICE, amount)
    if amount and "quantity" in columns and (per_unit or "quantity" in given):
        columns["price"] = columns.pop("amount")
    of_order = re.match("order|grand|invoice", amount) and "price" not in columns
    per_order = bool(of_order or (gross and "quantity" not in columns))
    itemised = (
        "quantity" in columns or "item" in columns or any(fits(n, _OF_A_LINE) for n in header)
    )
    return Layout(columns, None, per_order, itemised)


def _given(file: str, header: Sequence[str], options: ReadingOptions) -> dict[str, str]:
    given, problems = {}, []
    for role, flag in _OPTIONS.items():
        if (name := getattr(options, f"{role}_column")) is None:
            continue
        if column := named(header, name) or named(header, f"column {name}"):
            given[role] = column
        elif (role, name) != ("amount", "none"):
            problems.append(
                f"{file}: has no column {quoted([name])}. "
                f"Give {flag} one of {quoted(header, 'or')}."
            )
    if problems:
        raise InputError(*problems)
    return given


def _amount_ranks(header: list[str], per_unit: bool) -> Ranks:
    """Where tax or shipping explains why there are several sums, the choice is not a guess."""
    if per_unit:
        return (_PRICE, *_AMOUNT)
    if any(fits(name, *_ADDED.values()) for name in header):
        return (_NET, _GROSS, *_AMOUNT)
    if not any(fits(name, _OPTIONAL["quantity"]) for name in header):
        return (f"{_AMOUNT[0]}|{_PRICE}", _LIKE_MONEY)  # beside a price, an amount may be a count
    return _AMOUNT
