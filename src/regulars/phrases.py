"""Numbers and lists as a sentence for a shop would spell them."""

import difflib
from collections.abc import Iterable


def number(value: float) -> str:
    """A quantity or a sum of money: 12,345 or 12.35, with no decimals where they are noise."""
    if abs(value) >= 100 or value == round(value):
        return f"{round(value):,}"
    return f"{value:.2f}" if abs(value) >= 0.1 else f"{value:.2g}"


def count(value: float, noun: str, plural: str | None = None) -> str:
    """A rounded count with its noun: "1 customer", "1,200 customers"."""
    whole = round(value)
    return f"{whole:,} {noun if whole == 1 else plural or noun + 's'}"


def percent(share: float, decimals: int | None = None) -> str:
    """A fraction as a percentage: 0.35 is "35%" and 0.0125 is "1.2%"."""
    if decimals is not None:
        return f"{100 * share:,.{decimals}f}%"
    size = abs(100 * share)
    return f"{round(100 * share, 0 if size >= 10 else 1 if size >= 1 else 2) + 0.0:,g}%"


def listing(items: Iterable[str], last: str = "and") -> str:
    """Items joined for a sentence: "a, b and c"."""
    *most, final = list(items) or [""]
    return f"{', '.join(most)} {last} {final}" if most else final


def suggest(name: str, known: list[str]) -> str:
    """The remedy for a name that is not known: the nearest one, or else all of them."""
    near = difflib.get_close_matches(name.lower(), known, n=1)
    return f"Did you mean {near[0]}?" if near else f"Remove it or use {listing(known, 'or')}."
