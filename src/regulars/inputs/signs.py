"""Currency signs and codes."""

CODES = (
    "USD|EUR|GBP|CAD|AUD|NZD|CHF|JPY|CNY|HKD|SGD|INR|SEK|NOK|DKK|ISK|PLN|CZK|HUF|RON|BGN|TRY|RUB"
    "|UAH|ILS|AED|SAR|KWD|BHD|EGP|ZAR|NGN|KES|BRL|MXN|ARS|CLP|COP|KRW|TWD|THB|MYR|IDR|PHP|VND|PKR"
    "|QAR|OMR|JOD|MAD|PEN|UYU|RSD|KZT|BDT|LKR|GHS"
)
SIGN = rf"(?i:[A-Z]{{0,2}}\p{{Sc}}|{CODES}|euros?|dollars?|kr\.?|zł|kč|rs\.?|rp|fr\.|ft|lei|[元円])"
"""A pattern for the currency written beside a number."""

ONE_MEANING = {
    **dict.fromkeys(("€", "EURO", "EUROS"), "EUR"),
    **{"£": "GBP", "₹": "INR", "US$": "USD", "CA$": "CAD", "A$": "AUD", "R$": "BRL", "ZŁ": "PLN"},
}
SHARED = {
    "$": ("USD", "CAD", "AUD", "NZD", "SGD", "HKD", "MXN", "ARS", "CLP", "COP", "TWD"),
    "¥": ("JPY", "CNY"),
    "KR": ("SEK", "NOK", "DKK", "ISK"),
}
"""Signs that several countries use."""
