"""The forecast stage: from a shop to each customer's columns, a summary and a stored model."""

from regulars.pipeline.forecast.model import ForecastModel
from regulars.pipeline.forecast.scoring import forecast_columns, score_forecast
from regulars.pipeline.forecast.stage import forecast_shop

__all__ = ["ForecastModel", "forecast_columns", "forecast_shop", "score_forecast"]
