"""Words that repeat down a column: categories, groups, statuses and flags."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from regulars.inputs.ids import distinct
from regulars.inputs.rows import Rows

_MOST_LABELS = 1000
"""A column with more distinct values holds ids or free text, which stay as they are."""


def is_one_of(column: pl.Series, words: Sequence[str]) -> pl.Series:
    """Which cells hold one of the words, in any case or spacing. A word may be a pattern."""
    values, codes = distinct(column)
    plain = _plain(values).str.strip_prefix("wc-").str.replace_all(r"[\s_-]|\.0+$", "")
    return plain.str.contains(f"^({'|'.join(words)})$").gather(codes).fill_null(False)


def says_yes(column: pl.Series, *more: str) -> pl.Series:
    return is_one_of(column, ("1", "true", "yes", "y", "t", *more))


def says_no(column: pl.Series, *more: str) -> pl.Series:
    return is_one_of(column, ("0", "false", "no", "n", "f", *more))


def one_spelling(rows: Rows, role: str, column: pl.Series) -> pl.Series:
    """The labels, with "OSLO" and "Oslo." spelt like the commonest of their kind."""
    usual = rows.ruling(f"spellings of {role}", lambda: _usual_spellings(column))
    if not usual:
        return column
    values, codes = distinct(column)
    spelt = _plain(values).replace_strict(usual, default=values, return_dtype=pl.String)
    if spelt.equals(values):
        return column
    if changed := int((spelt != _composed(values)).gather(codes).sum()):
        rows.note(
            f"In {rows.name}, labels that differ only in case, spacing or a full stop were taken "
            "as the same, in",
            changed,
            "cell",
            ".",
        )
    return spelt.gather(codes).alias(column.name)


def commonest(
    rows: Rows, role: str, names: pl.Series, codes: pl.Series, most: int, always: Sequence[str] = ()
) -> pl.Series:
    """`names` at `codes` as an Enum of those in use. Beyond the `most` commonest, it is "other"."""

    def decide() -> list[str]:
        ranked = _by_use(names, codes)
        kept = {*ranked.head(most), *ranked.filter(ranked.is_in(always))}
        return sorted(kept | ({"other"} if len(kept) < len(ranked) else set()))

    kept = rows.ruling(f"kinds of {role}", decide)
    names = names.set(~names.is_in(kept).fill_null(True), "other")
    return names.cast(pl.Enum(kept), strict=False).gather(codes)


def _plain(values: pl.Series) -> pl.Series:
    lower = values.str.normalize("NFKC").str.to_lowercase()
    return lower.str.replace_all(r"\s+", " ").str.strip_suffix(".")


def _composed(values: pl.Series) -> pl.Series:
    return values.str.normalize("NFC").str.replace_all("\xa0", " ", literal=True)


def _usual_spellings(column: pl.Series) -> dict[str, str]:
    if column.head(10 * _MOST_LABELS).n_unique() > _MOST_LABELS:
        return {}
    ranked = _by_use(*distinct(column)).reverse()
    if len(ranked) > _MOST_LABELS:
        return {}
    return dict(zip(_plain(ranked), _composed(ranked), strict=True))


def _by_use(names: pl.Series, codes: pl.Series) -> pl.Series:
    """The distinct names that are in use, the commonest first."""
    uses = np.bincount(codes.drop_nulls().to_numpy(), minlength=len(names))
    used = pl.DataFrame({"name": names, "uses": uses}).drop_nulls().filter(pl.col("uses") > 0)
    return used.group_by("name").sum().sort("uses", "name", descending=[True, False])["name"]
