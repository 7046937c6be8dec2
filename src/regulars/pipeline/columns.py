"""Columns of a user's table, asked for by name."""

import polars as pl

from regulars.arrays import Bools
from regulars.errors import InputError
from regulars.phrases import listing, suggest

_YES, _NO = ("1", "1.0", "yes", "y", "true", "t"), ("0", "0.0", "no", "n", "false", "f")


def column(table: pl.DataFrame, name: str, option: str) -> pl.Series:
    """The column that `option`, such as "--outcome", names."""
    if not name:
        raise InputError(f"{option} is needed. Name one of {listing(table.columns, 'or')}.")
    if name not in table.columns:
        raise InputError(f'{option}: there is no column "{name}". {suggest(name, table.columns)}')
    return table[name]


def yes_no(values: pl.Series) -> Bools | None:
    """0/1, yes/no or true/false as Booleans. None if any cell is empty or something else."""
    words = values.drop_nulls().unique().sort()
    spelt = words.cast(pl.String).str.strip_chars().str.to_lowercase()
    if values.null_count() or not spelt.is_in(_YES + _NO).all():
        return None
    return values.is_in(words.filter(spelt.is_in(_YES)).to_list()).to_numpy()
