"""Dates, sums of money and estimates as the page spells them. A missing value is a dash."""

from dataclasses import dataclass
from datetime import date
from typing import Any

from regulars.phrases import number, percent

Summary = dict[str, Any]
Section = dict[str, Any]

MISSING = "–"
_DECIMALS = 4  # less money than this is rounding error
_SIGNS = {"USD": "$", "EUR": "€", "GBP": "£", "INR": "₹", "$": "$", "¥": "¥"}


def day(iso: str) -> str:
    when = date.fromisoformat(iso)
    return f"{when.day} {when:%b %Y}"


def month(iso: str, later: int = 0) -> str:
    """The month so many months after a day's: "Mar 2025"."""
    when = date.fromisoformat(iso)
    years, place = divmod(when.month - 1 + later, 12)
    return f"{date(when.year + years, place + 1, 1):%b %Y}"


def whole(value: float | None) -> str:
    return MISSING if value is None else _minus(f"{round(value):,}")


def quantity(value: float | None) -> str:
    return MISSING if value is None else _minus(number(value))


def share(value: float | None, decimals: int | None = None) -> str:
    if value is None:
        return MISSING
    is_tiny = decimals is None and 1e-12 < value < 5e-5
    return "<0.01%" if is_tiny else _minus(percent(value, decimals))


def fixed(value: float | None, decimals: int = 3) -> str:
    return MISSING if value is None else _minus(f"{value:,.{decimals}f}")


def estimate(value: float | None, error: float | None = None) -> str:
    """A parameter to three digits, with any standard error on a second line."""
    if value is None:
        return MISSING
    shown = whole(value) if 1000 <= abs(value) < 1e9 else _minus(f"{value:.3g}")
    return f"{shown}\n± {estimate(float(f'{error:.2g}'))}" if error else shown


def reward(value: float | None) -> str:
    if value is None:
        return MISSING
    size = f"{round(100 * abs(value), 1):g}%"
    return "No reward" if size == "0%" else f"{size} {'off' if value > 0 else 'surcharge'}"


def ratio(part: float, total: float) -> float | None:
    return part / total if total else None


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


@dataclass(frozen=True)
class Money:
    """Spells sums in the shop's currency, or bare where the files name none."""

    currency: str | None

    @classmethod
    def of(cls, summary: Summary) -> "Money":
        return cls(summary.get("input", {}).get("currency"))

    def __call__(self, value: float | None) -> str:
        if value is None:
            return MISSING
        value = round(value, _DECIMALS)
        return self._marked(value, number(abs(value)))

    def short(self, value: float) -> str:
        """To three digits: 1.91M, 74,300."""
        value = float(f"{value:.3g}")
        for unit, letter in ((1e12, "T"), (1e9, "B"), (1e6, "M")):
            if abs(value) >= unit:
                return self._marked(value, f"{abs(value) / unit:g}{letter}")
        return self(value)

    def change(self, value: float) -> str:
        return ("+" if round(value, _DECIMALS) > 0 else "") + self.short(value)

    def axis(self, title: str) -> str:
        return f"{title} ({self.currency})" if self.currency else title

    def _marked(self, value: float, digits: str) -> str:
        minus = "−" if value < 0 else ""
        if self.currency in _SIGNS:
            return f"{minus}{_SIGNS[self.currency]}{digits}"
        return f"{minus}{digits} {self.currency or ''}".rstrip()


def _minus(text: str) -> str:
    return "−" + text[1:] if text.startswith("-") else text
