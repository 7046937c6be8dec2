"""A table's columns as numbers for the ladder, and which of them can serve."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from regulars.errors import InputError
from regulars.pipeline.columns import NO, YES, column, yes_no

_MOST_LEVELS = 20
_MOST_RAW_LEVELS = 50
_RARE_LEVEL = 10
_ID_WORDS = re.compile(
    r"(^|[\W_])(u?u?id|guid|key|phone)$|^(e-?mail|index|row)$|^id[\W_]|^unnamed"
    r"|^(customer|cust|client|user|member|account|order|visitor)[\W_]*(id|no|nr|num|number)?\W*$"
)


@dataclass(frozen=True)
class Input:
    """A column's numbers or, with a `level`, whether its text is that; "" is an empty cell."""

    column: str
    level: str | None = None

    @property
    def label(self) -> str:
        if self.level is None:
            return self.column
        return f"{self.column} = {self.level}" if self.level else f"{self.column} is empty"

    def values(self, table: pl.DataFrame) -> NDArray[Any]:
        cells = column(table, self.column, "The model")
        if self.level is None:
            return numbers(cells).to_numpy()
        if cells.dtype.is_numeric() and self.level:
            # Where the text that made this a column of text is absent, it is read as numbers.
            return (cells == numbers(pl.Series([self.level]))).fill_null(False).to_numpy()
        return (_words(cells).fill_null("") == self.level).to_numpy()


@dataclass(frozen=True)
class Features:
    inputs: list[Input] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)  # column: reason


def numbers(cells: pl.Series) -> pl.Series:
    """Yes and no are 1 and 0. Any other text is missing."""
    if cells.dtype == pl.String:
        cells = _words(cells).replace(dict.fromkeys(YES, "1") | dict.fromkeys(NO, "0"))
        cells = cells.cast(pl.Float64, strict=False)
        return cells.set(~cells.is_finite(), None)
    return cells


def check_numbers(cells: pl.Series, role: str) -> None:
    if len(stray := (numbers(cells).is_null() & cells.is_not_null()).arg_true()):
        raise InputError(
            f'"{cells.name}" is {role}, so it must hold numbers, but row {stray[0] + 1:,} below '
            f'the header has "{str(cells[stray[0]])[:40]}". Correct or empty such cells.'
        )


def usable_features(
    table: pl.DataFrame, names: Sequence[str], trusted: Sequence[str], *, raw: bool
) -> Features:
    """The `trusted` columns were named by the user, so they are not taken for identifiers."""
    found = Features()
    for name in names:
        cells = table[name]
        if name not in trusted and _is_identifier(cells):
            found.left_out[name] = "looks like an identifier"
        elif cells.eq_missing(cells.head(1)).all():
            found.left_out[name] = "is the same for everyone"
        elif cells.dtype.is_numeric() or yes_no(cells.drop_nulls()) is not None:
            found.inputs.append(Input(name))
        elif levels := _levels(cells, raw):
            found.inputs.extend(Input(name, level) for level in levels)
        else:
            found.left_out[name] = "is text whose values are too many or too rare"
    return found


def _words(cells: pl.Series) -> pl.Series:
    return cells.cast(pl.String).str.strip_chars().str.to_lowercase()


def _is_identifier(cells: pl.Series) -> bool:
    if _ID_WORDS.search(re.sub(r"([a-z])([A-Z])", r"\1_\2", cells.name).lower().strip()):
        # "member" may be a yes or no, and "account" free or paid.
        return cells.drop_nulls().n_unique() > (2 if cells.dtype.is_numeric() else _MOST_LEVELS)
    if not cells.dtype.is_numeric() or cells.null_count() or (cells % 1 != 0).any():
        return False
    # Counts or sums in so short a range would repeat many times by chance; serial numbers never do.
    values = cells.to_numpy()
    return bool(
        np.ptp(values) < len(values) ** 2 / 20
        and cells.head(2000).is_unique().all()
        and cells.n_unique() == len(values)
    )


def _levels(cells: pl.Series, raw: bool) -> list[str]:
    """The texts that get a coefficient. The commonest is the base, and rare ones join it."""
    counts = _words(cells).fill_null("").alias("level").value_counts()
    counts = counts.sort("count", "level", descending=[True, False])
    if raw:
        return counts["level"].to_list()[1:] if len(counts) <= _MOST_RAW_LEVELS else []
    common = counts.head(_MOST_LEVELS + 1).filter(pl.col("count") >= _RARE_LEVEL)
    return common["level"].to_list()[1:] if common["count"].sum() >= len(cells) / 2 else []
