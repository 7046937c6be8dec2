"""One table of an input, whatever holds it, and how its header row is found."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import polars as pl

from regulars.errors import InputError
from regulars.inputs import limits

Mark: TypeAlias = Literal["point", "comma"]
Cells: TypeAlias = Sequence[str | None]
Query: TypeAlias = Callable[[pl.LazyFrame], pl.LazyFrame]
Familiar: TypeAlias = Callable[[str], bool]
"""Whether a cell is a column name that this kind of input often has."""

SPILL = "\0spill"
"""A column that holds whatever a row of a text file has beyond its header."""

PADDING = " \t\r\n\0\xa0\u2009\u200b\u202f\u3000\ufeff"
"""What is trimmed from both ends of a cell."""

_DATE = re.compile(r"\d{1,4}[-/.]\d{1,2}[-/.]\d{2,4}|(19|20)\d{6}$")


@dataclass(frozen=True)
class Sheet:
    name: str
    header: tuple[str, ...]
    load: Callable[[list[str], Query], pl.DataFrame]
    """The result of a query on some of the columns. No other column is read."""
    first_row: int = 1
    """The number of the first row of data, as a spreadsheet would show it."""
    decimal: Mark | None = "point"
    """The decimal mark that the file's type implies, for numbers that do not show theirs."""


def header_score(cells: Cells, familiar: Familiar) -> tuple[int, int]:
    """How much a row looks like a header: its familiar names, then its distinct words."""
    words = {cell.strip() for cell in cells if cell and re.search(r"[^\W\d]", cell)}
    known = sum(map(familiar, words))
    return (known if known > 1 else 0), len(words)


def find_header(name: str, top: Sequence[Cells], familiar: Familiar) -> tuple[int, tuple[str, ...]]:
    """How many rows lie above the data, and the column names. Titles are passed over."""
    widths = [_width(cells) for cells in top]
    if not any(widths):
        raise InputError(f"{name}: is empty, or starts with many empty rows. Export it again.")
    check_width(name, max(widths))
    usual = Counter(filter(None, widths)).most_common(1)[0][0]
    scores = [header_score(cells, familiar) for cells in top[: limits.TITLE_ROWS + 1]]
    at = scores.index(max(scores))
    if not scores[at][0]:
        # With no familiar name to go by, the header is the first full row, or one just below it
        # if the first is a title or names groups of columns. A row that holds a date is data.
        start = next(i for i, width in enumerate(widths) if width >= usual)
        if any(_DATE.match((cell or "").strip()) for cell in top[start]):
            return start, column_names([None] * usual)
        gaps = sum(not (cell or "").strip() for cell in top[start][1:usual])
        is_fuller = at <= start + 5 and scores[at][1] == widths[at] > widths[start]
        at = at if is_fuller or (gaps and at == start + 1) else start
    return at + 1, column_names(top[at][: widths[at]])


def column_names(cells: Cells) -> tuple[str, ...]:
    """A distinct name for each column. One with none is called by its position."""
    seen: Counter[str] = Counter()
    names = []
    for position, cell in enumerate(cells, 1):
        name = (cell or "").strip() or f"column {position}"
        if re.fullmatch(r"\*|\^.*\$", name):  # Polars would take it for a pattern
            name = f"[{name}]"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return tuple(names) if len(set(names)) == len(names) else column_names(names)


def check_width(name: str, columns: int) -> None:
    if columns > limits.COLUMNS:
        raise InputError(
            f"{name}: has more than {limits.COLUMNS:,} columns. Export only those that are needed."
        )


def _width(cells: Cells) -> int:
    return max((i for i, cell in enumerate(cells, 1) if cell and cell.strip()), default=0)
