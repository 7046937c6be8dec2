"""Identifiers. They are text, and each distinct one is handled once."""

import numpy as np
import polars as pl

from regulars.inputs.numbers import MISSING
from regulars.inputs.sheet import PADDING

NOBODY = (
    *MISSING,
    *(
        spelt
        for word in ("guest", "unknown", "anonymous")
        for spelt in (word, word.title(), word.upper())
    ),
)

ROUNDED = r"^\d([.,]\d+)?[Ee]\+\d\d$"
"""What a spreadsheet leaves of a long number, such as 1.23457E+12. Many ids become the same."""


def distinct(column: pl.Series) -> tuple[pl.Series, pl.Series]:
    """A column's distinct values as text, and each row's position among them."""
    if not isinstance(column.dtype, pl.Categorical):
        column = column.cast(pl.String).cast(new_categories())
    codes = column.to_physical()
    size = codes.to_frame().select(pl.first().max() + 1).item() or 0
    values = pl.int_range(size, dtype=pl.UInt32, eager=True).cat.to(column.dtype)
    return values.cast(pl.String), codes


def new_categories() -> pl.Categorical:
    return pl.Categorical(pl.Categories.random())


def tidy_ids(ids: pl.Series) -> pl.Series:
    """Ids without what programs add to them, e-mail addresses in lower case, null for nobody."""
    if not ids.str.contains(r"[^0-9]").any():
        return ids
    if ids.str.contains(r"[^\x00-\x7f]").any():
        ids = ids.str.normalize("NFC").str.replace_all("\xa0", " ", literal=True)
    if ids.str.starts_with("'").any():  # guards a cell against being run as a formula
        ids = ids.str.replace(r"^'([=+@-])", "${1}")
    if ids.str.starts_with('="').any():  # guards a cell against losing its zeros
        ids = ids.str.replace(r'^="(\d+)"$', "${1}")
    if ids.str.ends_with(".0").any():  # pandas makes floats of whole numbers if one is missing
        ids = ids.str.replace(r"^(-?\d+)\.0$", "${1}")
    if (address := ids.str.contains(".@")).any():
        ids = ids.str.to_lowercase().zip_with(address, ids)
    return ids.set(ids.is_in(NOBODY), None)


def as_ids(column: pl.Series) -> pl.Series:
    """The id that a reading makes of each cell."""
    text = column.cast(pl.String).str.strip_chars(PADDING)
    return tidy_ids(text.set(text == "", None))


def number_ids(column: pl.Series) -> tuple[pl.Series, pl.Series]:
    """The sorted distinct ids, and each row's position among them."""
    values, codes = distinct(column)
    values = tidy_ids(values)
    order = values.arg_sort(nulls_last=True).head(values.count())
    ordered = values.gather(order)
    new = ordered.ne_missing(ordered.shift())
    position = pl.repeat(None, len(values), dtype=pl.Int32, eager=True)
    position.scatter(order, np.cumsum(new.to_numpy(), dtype=np.int32) - 1)
    return ordered.filter(new), position.gather(codes)


def find_ids(values: pl.Series, ids: pl.Series) -> pl.Series:
    """The position of each of `values` in `ids`, null where it is not there."""
    known = ids.to_frame("id").with_row_index("position")
    found = values.to_frame("id").join(known, "id", "left", maintain_order="left")
    return found["position"].cast(pl.Int32)


def without_zeros(ids: pl.Series) -> pl.Series:
    """What a spreadsheet would make of those `ids` that are digits with leading zeros."""
    padded = ids.filter(ids.str.starts_with("0"))
    return padded.filter(padded.str.contains(r"^0+[1-9]\d*$")).str.strip_chars_start("0")
