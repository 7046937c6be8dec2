"""What the user declares about how the offers were assigned."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from regulars.arrays import Ints
from regulars.errors import InputError
from regulars.options.declare import Shares
from regulars.options.response import ResponseOptions
from regulars.response.shares import MOST_GROUP_VALUES, ONE_CELL, Cells, make_cells


def declared_shares(options: ResponseOptions) -> Shares | None:
    shares = options.offer_shares
    if not shares:
        return None
    total = sum(shares.values())
    # Thirds are typed as 0.33.
    if min(shares.values()) < 0 or not abs(total - 1) <= 0.0201:
        raise InputError(
            f"--offer-shares: the shares must be fractions that add up to 1, not {total:g}. "
            "Give one for every offer and for no offer, such as 0=0.5,0.1=0.5."
        )
    return {offer: share for offer, share in shares.items() if share > 0}


def codes(values: pl.Series) -> Ints:
    """Each value's place among the distinct ones, in sorted order, with empty cells last."""
    rank = values.rank("dense")
    return rank.fill_null(rank.drop_nulls().n_unique() + 1).to_numpy().astype(np.int64) - 1


def is_curve(values: pl.Series) -> bool:
    return values.dtype.is_numeric() and values.drop_nulls().n_unique() > MOST_GROUP_VALUES


def offer_cells(columns: Sequence[pl.Series]) -> tuple[Ints | None, Cells]:
    """Each row's cell and the cells, from the columns of `--offer-depends-on`."""
    if not columns:
        return None, ONE_CELL
    curves = [values for values in columns if is_curve(values)]
    groups = [codes(values) for values in columns if not is_curve(values)]
    groups += [codes(values.is_null()) for values in curves if values.null_count()]
    along = [values.fill_null(strategy="min").cast(pl.Float64).to_numpy() for values in curves]
    return make_cells(groups, along)
