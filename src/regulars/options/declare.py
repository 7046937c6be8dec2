"""How an option is declared. A group of options is a frozen dataclass of such fields.

A field's type decides how its value is read: bool, int, float, str, date, a Literal, `Names`
(a list, or text with commas), `Shares` (a dict, or "0=0.5,0.1=0.5"), `Source`, or a union of these
with None. The field `min_gap` is `--min-gap` on the command line.
"""

from dataclasses import field
from typing import Any, TypeAlias, TypeVar

T = TypeVar("T")

Names: TypeAlias = tuple[str, ...]
Shares: TypeAlias = dict[float, float]
Source: TypeAlias = Any
"""A path, several paths, or a pandas, Polars or Arrow frame."""


def option(
    default: T,
    help: str,
    *,
    metavar: str | None = None,
    least: float | None = None,
    most: float | None = None,
    above: float | None = None,
    below: float | None = None,
) -> T:
    """A field with its help text and, for a number, its inclusive or exclusive limits."""
    limits = {"least": least, "most": most, "above": above, "below": below}
    return field(default=default, metadata={"help": help, "metavar": metavar, "limits": limits})
