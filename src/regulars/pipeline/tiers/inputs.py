"""A table's columns as numbers for the ladder, and which of them can serve."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from regulars.errors import InputError
from regulars.phrases import count, listing, suggest

YES, NO = ("1", "yes", "y", "true", "t"), ("0", "no", "n", "false", "f")

_MOST_LEVELS = 20
_RARE_LEVEL = 10
_LARGEST = 1e100
_MOSTLY = 0.9
_ID_WORDS = re.compile(
    r"(^|[\W_])(u?u?id|guid|key|phone)$|^(customer|user|e-?mail|index|row)$|^id[\W_]|^unnamed|^$"
)


@dataclass(frozen=True)
class Input:
    """A column's numbers or, with a `level`, whether its text is that ("" for an empty cell)."""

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
        return (cells.cast(pl.String).fill_null("") == self.level).to_numpy()


@dataclass(frozen=True)
class Features:
    inputs: list[Input] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)  # column: reason
    notes: list[str] = field(default_factory=list)


def column(table: pl.DataFrame, name: str, wanted_by: str) -> pl.Series:
    if name not in table.columns:
        raise InputError(
            f'{wanted_by} names the column "{name}", which the table lacks. '
            + suggest(name, table.columns)
        )
    return table[name]


def numbers(cells: pl.Series) -> pl.Series:
    """Yes and no are 1 and 0. Any other text, and infinity, is missing."""
    if cells.dtype.is_integer():
        return cells
    if cells.dtype == pl.String:
        words = dict.fromkeys(YES, "1") | dict.fromkeys(NO, "0")
        cells = cells.str.strip_chars().str.to_lowercase().replace(words)
    cells = cells.cast(pl.Float64, strict=False)
    unusable = ~(cells.abs() < _LARGEST)
    return cells.set(unusable, None) if unusable.any() else cells


def check_numbers(cells: pl.Series, role: str) -> None:
    if len(stray := _not_numbers(cells)):
        raise InputError(
            f'"{cells.name}" is {role}, so it must hold numbers, but row {stray[0] + 2:,} has '
            f'"{str(cells[stray[0]])[:40]}". Correct or empty that cell.'
        )


def is_mostly_numbers(cells: pl.Series) -> bool:
    return len(_not_numbers(cells)) <= (1 - _MOSTLY) * cells.count()


def usable_features(
    table: pl.DataFrame, names: Sequence[str], trusted: Sequence[str], *, raw: bool
) -> Features:
    """The `trusted` columns were named by the user, so they are not taken for identifiers."""
    found = Features()
    for name in names:
        cells = column(table, name, "--features")
        if name not in trusted and _is_identifier(cells):
            found.left_out[name] = "looks like an identifier"
        elif cells.eq_missing(cells.head(1)).all():
            found.left_out[name] = "is the same for everyone"
        elif is_mostly_numbers(cells):
            found.inputs.append(Input(name))
            if len(stray := _not_numbers(cells)):
                found.notes.append(
                    f'{count(len(stray), "cell")} of "{name}" with no number, such as '
                    f'"{str(cells[stray[0]])[:40]}" in row {stray[0] + 2:,}, counted as missing.'
                )
        elif levels := _levels(cells, raw):
            found.inputs.extend(Input(name, level) for level in levels)
        else:
            found.left_out[name] = "is text with too many different values"
    if found.left_out:
        reasons = [f'"{name}" {reason}' for name, reason in list(found.left_out.items())[:8]]
        found.notes.append(f"Not used as a feature: {listing(reasons)}.")
    return found


def _not_numbers(cells: pl.Series) -> pl.Series:
    return (numbers(cells).is_null() & cells.is_not_null()).arg_true()


def _is_identifier(cells: pl.Series) -> bool:
    if _ID_WORDS.search(re.sub(r"([a-z])([A-Z])", r"\1_\2", cells.name).lower().strip()):
        return True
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
    counts = cells.cast(pl.String).fill_null("").alias("level").value_counts()
    counts = counts.sort("count", "level", descending=[True, False])
    common = counts.head(_MOST_LEVELS + 1).filter(pl.col("count") >= (1 if raw else _RARE_LEVEL))
    covered = common["count"].sum() / len(cells)
    return common["level"].to_list()[1:] if covered >= (1 if raw else 0.5) else []
