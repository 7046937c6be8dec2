"""Columns of a user's table, asked for by name."""

import difflib

import polars as pl

from regulars.arrays import Bools
from regulars.errors import InputError
from regulars.phrases import listing

YES, NO = ("1", "1.0", "yes", "y", "true", "t"), ("0", "0.0", "no", "n", "false", "f")
_LISTED = 20


def column(table: pl.DataFrame, name: str, option: str) -> pl.Series:
    """The column that `option`, such as "--outcome", names, in any case if that is clear."""
    if not name:
        raise InputError(f"{option} is needed. Name one of {_some_of(table.columns)}.")
    alike = [column for column in table.columns if column.casefold() == name.casefold()]
    if name not in alike and len(alike) != 1:
        raise InputError(f'{option}: there is no column "{name}". {_remedy(name, table.columns)}')
    return table[name if name in alike else alike[0]]


def yes_no(values: pl.Series) -> Bools | None:
    """0/1, yes/no or true/false as Booleans. None if any cell is empty or something else."""
    words = values.drop_nulls().unique().sort()
    spelt = words.cast(pl.String).str.strip_chars().str.to_lowercase()
    if values.null_count() or not spelt.is_in(YES + NO).all():
        return None
    return values.is_in(words.filter(spelt.is_in(YES)).to_list()).to_numpy()


def _remedy(name: str, columns: list[str]) -> str:
    spelt = {column.casefold(): column for column in columns}
    near = difflib.get_close_matches(name.casefold(), spelt, n=1)
    return f'Did you mean "{spelt[near[0]]}"?' if near else f"Name one of {_some_of(columns)}."


def _some_of(columns: list[str]) -> str:
    more = [f"{len(columns) - _LISTED:,} more"] if len(columns) > _LISTED else []
    return listing(columns[:_LISTED] + more, "or")
