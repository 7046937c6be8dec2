"""The promotion calendar and the covariates that change, read only when they are given."""

import polars as pl

from regulars.options.forecast import ForecastOptions
from regulars.options.reading import SpellingOptions
from regulars.repurchase.calendar import Promotion
from regulars.tables import Shop


def promotions(options: ForecastOptions, spelling: SpellingOptions | None) -> tuple[Promotion, ...]:
    if options.promotions is None:
        return ()
    from regulars.inputs.calendars import read_promotions

    rows = read_promotions(options.promotions, spelling or SpellingOptions())
    rows = rows.select(pl.col("name").fill_null(""), "start", "end")
    return tuple(Promotion(*row) for row in rows.unique().sort("start", "end", "name").iter_rows())


def varying_covariates(
    options: ForecastOptions | None, shop: Shop, spelling: SpellingOptions | None
) -> pl.DataFrame | None:
    if options is None or options.varying_covariates is None:
        return None
    from regulars.inputs.calendars import read_varying

    return read_varying(options.varying_covariates, shop.ids, spelling or SpellingOptions())
