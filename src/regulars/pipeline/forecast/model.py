"""What model.json keeps of a forecast."""

import math
from typing import Literal

from msgspec import Struct

from regulars.repurchase.forecaster import Forecaster
from regulars.repurchase.outlook import Question
from regulars.repurchase.spending import Spending
from regulars.repurchase.uncertainty import Errors


class Covariate(Struct, frozen=True, omit_defaults=True):
    """One number made from a column: (value − centre) / scale, or 0 where the cell is empty."""

    column: str
    centre: float
    scale: float
    level: str | None = None  # of a text column: the value is 1 for this text and else 0
    varies: bool = False  # it comes from the table of covariates that change

    @property
    def name(self) -> str:
        return self.column if self.level is None else f"{self.column} = {self.level}"


class Evidence(Struct, frozen=True, omit_defaults=True):
    """What the forecast reads of a shop, beside its purchases."""

    pause: int = 0
    group_by: str | None = None
    groups: tuple[str, ...] = ()  # those large enough for a fit of their own
    covariates: tuple[Covariate, ...] = ()
    activity: Literal["log", "last active"] | None = None
    log_days: tuple[int, int] | None = None  # first and last that the activity log covered


class ForecastModel(Struct, frozen=True):
    name: str
    horizon: int
    annual_discount_rate: float
    margin: float | None
    evidence: Evidence
    forecaster: Forecaster
    spending: Spending | None
    errors: Errors

    @property
    def question(self) -> Question:
        return question_of(self.horizon, self.annual_discount_rate)


def question_of(horizon: int, annual_discount_rate: float) -> Question:
    return Question(horizon, math.log1p(annual_discount_rate) / 365)
