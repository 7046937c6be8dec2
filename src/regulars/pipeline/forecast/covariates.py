"""Columns of customers' traits, fixed or changing, as the numbers that the models take."""

import numpy as np
import polars as pl

from regulars.errors import InputError
from regulars.phrases import listing, suggest
from regulars.pipeline.forecast.model import Covariate
from regulars.repurchase.record import Schedule
from regulars.tables import Shop

MOST_COVARIATES = 40
MOST_CHANGES = 20_000_000
_COMMONEST = 12  # texts of one column that get an effect; the rest count as the commonest
_FARTHEST = 6.0  # standard deviations; a value beyond would set the effect by itself


def trait(shop: Shop, column: str, option: str) -> pl.Series:
    known = [] if shop.traits is None else shop.traits.columns
    if shop.traits is None or column not in known:
        raise InputError(
            f'{option}: there is no column "{column}" in the orders or the customers file.'
            f"{suggest(column, known)}"
        )
    return shop.traits[column]


def describe(shop: Shop, columns: tuple[str, ...], varying: pl.DataFrame | None) -> list[Covariate]:
    """The covariates that these columns give. A column that never differs gives none."""
    changing = [] if varying is None else varying.drop("customer", "day", strict=False).columns
    found: list[Covariate] = []
    for column in dict.fromkeys([*columns, *changing]):
        if varying is not None and column in changing:
            cells = varying.filter(pl.col("day") <= shop.today)[column]
        else:
            cells = trait(shop, column, "--covariates")
        found += _covariates_of(cells, column in changing)
    if len(found) > MOST_COVARIATES:
        raise InputError(
            f"{listing(dict.fromkeys(each.column for each in found))} make {len(found)} "
            f"covariates, and the limit is {MOST_COVARIATES}. Name fewer columns."
        )
    return found


def _covariates_of(cells: pl.Series, varies: bool) -> list[Covariate]:
    known = cells.drop_nulls().sort()
    if known.n_unique() < 2:
        return []
    if known.dtype.is_numeric():
        values = known.to_numpy()
        # A 0/1 column keeps its unit, or a rare 1 would be clipped as an outlier.
        scale = np.ptp(values) if known.n_unique() == 2 else values.std()
        return [Covariate(cells.name, float(values.mean()), float(scale), varies=varies)]
    counts = known.rename("text").value_counts().sort("count", "text", descending=[True, False])
    return [
        Covariate(cells.name, count / len(known), 1.0, text, varies)
        for text, count in counts[1 : _COMMONEST + 1].iter_rows()
        if count >= 5
    ]


def schedule(
    shop: Shop, covariates: tuple[Covariate, ...], varying: pl.DataFrame | None
) -> Schedule:
    """Every customer's values, with a row for each day on which they change."""
    everyone = pl.DataFrame({"customer": np.arange(len(shop.ids))})
    changing = {str(place): each for place, each in enumerate(covariates) if each.varies}
    rows = everyone.with_columns(day=pl.lit(0, pl.Int64))
    if changing:
        rows = _changes(everyone, changing, varying)
    who = rows["customer"].to_numpy()
    values = [
        rows[str(place)].to_numpy()
        if each.varies
        else _encoded(trait(shop, each.column, "--covariates"), each).fill_null(0).to_numpy()[who]
        for place, each in enumerate(covariates)
    ]
    return Schedule(who, rows["day"].to_numpy(), np.array(values))


def _changes(
    everyone: pl.DataFrame, changing: dict[str, Covariate], varying: pl.DataFrame | None
) -> pl.DataFrame:
    needed = dict.fromkeys(each.column for each in changing.values())
    if varying is None or not set(needed) <= set(varying.columns):
        raise InputError(
            f"This model needs {listing(needed)} as they change over time. Give their table with "
            "--varying-covariates."
        )
    shared = "customer" not in varying.columns
    rows = varying.select(
        customer=pl.lit(0, pl.Int64) if shared else pl.col("customer").cast(pl.Int64),
        day=pl.col("day").cast(pl.Int64),
        **{name: _encoded(varying[each.column], each) for name, each in changing.items()},
    )
    rows = rows.sort(pl.all()).unique(["customer", "day"], keep="last", maintain_order=True)
    rows = rows.with_columns(pl.col(changing).forward_fill().over("customer").fill_null(0))
    differs = pl.exclude("day").ne_missing(pl.exclude("day").shift())
    rows = rows.filter(pl.any_horizontal(differs))
    if len(rows) * (len(everyone) if shared else 1) > MOST_CHANGES:
        raise InputError(
            f"--varying-covariates: the customers' values change more than {MOST_CHANGES:,} "
            "times. Round them, give them by month, or use --promotions for shop-wide events."
        )
    if shared:
        return everyone.join(rows.drop("customer"), how="cross").sort("customer", "day")
    return everyone.join(rows, "customer", "left").fill_null(0).sort("customer", "day")


def _encoded(cells: pl.Series, covariate: Covariate) -> pl.Series:
    if covariate.level is None:
        values = cells.cast(pl.Float64, strict=False)
    else:
        values = (cells.cast(pl.String) == covariate.level).cast(pl.Float64)
    return ((values - covariate.centre) / covariate.scale).clip(-_FARTHEST, _FARTHEST)
