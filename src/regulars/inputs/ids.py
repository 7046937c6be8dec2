"""Identifiers. They are text, and each distinct one is handled once."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from regulars.inputs.numbers import MISSING

NOBODY = (*MISSING, "guest", "Guest", "GUEST", "unknown", "Unknown", "anonymous", "Anonymous")

ROUNDED = r"^\d[.,]\d+E\+\d\d$"
"""What a spreadsheet leaves of a long number, such as 1.23457E+12. Many ids become the same."""


def distinct(column: pl.Series) -> tuple[pl.Series, pl.Series]:
    """A column's distinct values as text, and each row's position among them."""
    if not isinstance(column.dtype, pl.Categorical):
        column = column.cast(pl.String).cast(new_categories())
    codes = column.to_physical()
    size = codes.to_frame().select(pl.first().max() + 1).item() or 0
    return pl.int_range(size, dtype=pl.UInt32, eager=True).cat.to(column.dtype).cast(
        pl.String
    ), codes


def new_categories() -> pl.Categorical:
    return pl.Categorical(pl.Categories.random())


def tidy_ids(ids: pl.Series) -> pl.Series:
    """E-mail addresses in lower case, no apostrophe that only guards a cell, null for nobody."""
    text = pl.first()
    if ids.str.starts_with("'").any():
        text = text.str.replace(r"^'([=+@-])", "${1}")
    if ids.str.contains("@", literal=True).any():
        text = pl.when(text.str.contains(".@")).then(text.str.to_lowercase()).otherwise(text)
    return ids.to_frame().select(pl.when(~text.is_in(NOBODY)).then(text)).to_series()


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


def commonest(
    names: pl.Series, codes: pl.Series, most: int, always: Sequence[str] = ()
) -> pl.Series:
    """`names` at `codes` as an Enum of those in use. All but the `most` commonest become "other"."""
    uses = np.bincount(codes.drop_nulls().to_numpy(), minlength=len(names))
    used = pl.DataFrame({"name": names, "uses": uses}).drop_nulls().filter(pl.col("uses") > 0)
    ranked = used.group_by("name").sum().sort("uses", "name", descending=[True, False])["name"]
    kept = {*ranked.head(most), *ranked.filter(ranked.is_in(always))}
    rest = ["other"] if len(kept) < len(ranked) else []
    names = names.set(~names.is_in(list(kept)).fill_null(True), "other")
    return names.cast(pl.Enum(sorted({*kept, *rest})), strict=False).gather(codes)
