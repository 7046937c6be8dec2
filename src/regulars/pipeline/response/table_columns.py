"""The columns of a user's table as outcomes, offers and features."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from regulars.arrays import Bools, Floats
from regulars.errors import InputError
from regulars.phrases import count
from regulars.pipeline.columns import yes_no
from regulars.pipeline.response.declared import codes

MOST_CATEGORIES = 50
MOST_FEATURES = 200


def outcome_of(values: pl.Series) -> Bools:
    if values.null_count():
        raise InputError(
            f'--outcome: "{values.name}" is empty in {count(values.null_count(), "row")}, first in '
            f"data row {values.is_null().arg_true()[0] + 1}. Write 0 for no purchase."
            " Remove rows whose outcome is not known."
        )
    bought = yes_no(values)
    if bought is None:
        some = ", ".join(map(str, values.unique().sort().head(5)))
        raise InputError(
            f'--outcome: "{values.name}" holds {some}. It must say who bought, '
            "as 0/1, yes/no or true/false."
        )
    return bought


def offers_of(values: pl.Series) -> Floats:
    if values.dtype.is_numeric() or values.null_count() == len(values):
        return values.cast(pl.Float64).to_numpy()
    if (offered := yes_no(values.drop_nulls())) is not None:
        offer = np.full(len(values), np.nan)
        offer[values.is_not_null().to_numpy()] = offered
        return offer
    place = (values.cast(pl.Float64, strict=False).is_null() & values.is_not_null()).arg_max() or 0
    raise InputError(
        f'--offer: "{values.name}" holds "{values[place]}" in data row {place + 1}. Write offers '
        "as numbers (0.1 for 10% off, 0 for nothing), and leave a cell empty where it is unknown."
    )


def categories(values: pl.Series) -> list[str]:
    """The distinct values as text, in the order of `codes`."""
    distinct = values.unique().sort(nulls_last=True)
    if len(distinct) > MOST_CATEGORIES:
        raise InputError(
            f'"{values.name}" has {len(distinct):,} different values and the limit for groups is '
            f"{MOST_CATEGORIES}. Merge them into fewer, or leave the column out."
        )
    return ["(empty)" if v is None else v if isinstance(v, str) else f"{v:.15g}" for v in distinct]


def features_of(columns: Sequence[pl.Series]) -> dict[str, Floats]:
    """Numbers as given, with a flag where empty; text as a flag for each value but the first."""
    features: dict[str, Floats] = {}
    for values in columns:
        if values.dtype.is_numeric():
            features[values.name] = values.cast(pl.Float64).fill_null(0).to_numpy()
            if values.null_count():
                features[f"{values.name}=(empty)"] = values.is_null().cast(pl.Float64).to_numpy()
        else:
            names, code = categories(values), codes(values)
            features |= {
                f"{values.name}={n}": np.where(code == k, 1.0, 0.0)
                for k, n in enumerate(names)
                if k
            }
    if len(features) > MOST_FEATURES:
        raise InputError(f"The features make over {MOST_FEATURES} columns. Name fewer.")
    return features
