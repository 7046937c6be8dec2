"""Currency signs and codes."""

import re

import polars as pl

CODES = (
    "USD|EUR|GBP|CAD|AUD|NZD|CHF|JPY|CNY|HKD|SGD|INR|SEK|NOK|DKK|ISK|PLN|CZK|HUF|RON|BGN|TRY|RUB|UAH"
    "|ILS|AED|SAR|KWD|BHD|EGP|ZAR|NGN|KES|BRL|MXN|ARS|CLP|COP|KRW|TWD|THB|MYR|IDR|PHP|VND|PKR"
)
SIGN = rf"(?i:[A-Z]{{0,2}}\p{{Sc}}|{CODES}|euros?|dollars?|kr\.?|zł|kč|rs\.?|rp|fr\.|ft|lei)"
"""A pattern for the currency written beside a number."""

_ONE_MEANING = {"€": "EUR", "EURO": "EUR", "EUROS": "EUR", "£": "GBP", "₹": "INR", "US$": "USD"}


def currency_name(text: pl.Expr) -> pl.Expr:
    """One spelling for each currency. A bare $ stays as it is: many countries use it."""
    return text.cast(pl.String).str.to_uppercase().replace(_ONE_MEANING)


def currency_in_name(column: str) -> str | None:
    """The currency in a column name such as "Amount (EUR)"."""
    found = re.search(rf"[\s_(\[]({CODES}|[$€£¥₹])[)\]]?$", column.upper())
    return found[1] if found else None
