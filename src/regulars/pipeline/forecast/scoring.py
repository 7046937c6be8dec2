"""A stored forecast applied to a shop, without refitting."""

import numpy as np
import polars as pl
from msgspec.structs import replace

from regulars.arrays import Floats
from regulars.options.forecast import ForecastOptions
from regulars.options.reading import SpellingOptions
from regulars.pipeline.forecast import figures, wording
from regulars.pipeline.forecast.model import ForecastModel
from regulars.pipeline.forecast.records import Records, up_to_date
from regulars.pipeline.forecast.side_tables import varying_covariates
from regulars.pipeline.handover import Section, Stage
from regulars.repurchase.forecaster import Prediction, predict
from regulars.repurchase.interval import purchase_interval
from regulars.repurchase.record import Record
from regulars.tables import Shop


def score_forecast(
    model: ForecastModel,
    shop: Shop,
    options: ForecastOptions | None = None,
    spelling: SpellingOptions | None = None,
) -> Stage[ForecastModel]:
    """Of the `options`, only the table of covariates that change is read."""
    model = replace(model, evidence=up_to_date(model.evidence, shop))
    record = Records.of(shop, model.evidence, varying_covariates(options, shop, spelling)).today()
    columns, summary = scored(model, record, predict(model.forecaster, record, model.question))
    return Stage(wording.worded(summary, shop.currency), model, columns)


def forecast_columns(
    model: ForecastModel,
    shop: Shop,
    options: ForecastOptions | None = None,
    spelling: SpellingOptions | None = None,
) -> pl.DataFrame:
    """The customers' columns alone. Each row depends only on the model and that customer's data.

    An activity log is taken to cover the model's `evidence.log_days`.
    """
    record = Records.of(shop, model.evidence, varying_covariates(options, shop, spelling)).today()
    return _columns(model, record, predict(model.forecaster, record, model.question))


def scored(
    model: ForecastModel, record: Record, prediction: Prediction
) -> tuple[pl.DataFrame, Section]:
    columns = _columns(model, record, prediction)
    return columns, figures.section(model, record, prediction, columns)


def _columns(model: ForecastModel, record: Record, prediction: Prediction) -> pl.DataFrame:
    outlook, place = prediction.outlook, prediction.place
    low, high = purchase_interval(outlook, model.forecaster.leader.process.regularity)
    high = high.clip(max=record.most_in(model.horizon))
    low = np.minimum(low, high)
    next_day = record.today + np.ceil(np.exp(outlook.log_wait) - 1e-9).astype(np.int32)
    purchases, lifetime = prediction.purchases, outlook.lifetime[place]
    spend: Floats | None = None
    if model.spending and record.amount is not None:
        spend = model.spending.each_purchase(record)
    columns = {
        "p_active": outlook.p_active[place],
        "p_buy": outlook.p_buy[place],
        "expected_purchases": purchases,
        "expected_spend": None if spend is None else purchases * spend,
        "p_buy_30": outlook.p_buy_30[place],
        "p_buy_90": outlook.p_buy_90[place],
        "purchases_low": low[place],
        "purchases_high": high[place],
        "next_purchase": pl.Series(next_day[place]).cast(pl.Date),
        "lifetime_purchases": lifetime if spend is None else None,
        "lifetime_value": None if spend is None else lifetime * spend * (model.margin or 1),
    }
    return pl.DataFrame({name: column for name, column in columns.items() if column is not None})
