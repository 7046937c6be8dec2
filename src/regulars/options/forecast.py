"""Options of the repurchase forecast."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from regulars.options.declare import Names, Source, option

ModelName: TypeAlias = Literal[
    "auto", "pareto-nbd", "bg-nbd", "mbg-nbd", "ggompertz-nbd", "regular", "seasonal"
]


@dataclass(frozen=True, kw_only=True)
class ForecastOptions:
    horizon: int = option(365, "Days ahead to forecast.", metavar="DAYS", least=1, most=3660)
    model: ModelName = option(
        "auto", "auto combines models by backtest; a named model is used alone and uncorrected."
    )
    covariates: Names = option(
        (), "Customer or order columns that may move buying and dropout.", metavar="COL,..."
    )
    varying_covariates: Source = option(
        None,
        "Table of covariates that change: customer_id (optional), date, and a column for each. "
        "A row holds from its date until the next.",
        metavar="FILE",
    )
    promotions: Source = option(
        None,
        "Calendar of past and planned promotions: start, end, name (optional).",
        metavar="FILE",
    )
    group_by: str | None = option(
        None, "Fit each market or platform in this column; small ones lean on all.", metavar="COL"
    )
    use_activity: bool = option(
        True, "Take an activity log or a last-active date as a sign that a customer has not left."
    )
    annual_discount_rate: float = option(
        0.1, "Yearly rate at which lifetime value discounts later money.", least=0.001, most=10
    )
    equal_halves: bool = option(
        False, "Judge the forecast on the second half of the history, fitted on the first."
    )
