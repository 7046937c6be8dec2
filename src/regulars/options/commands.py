"""Which groups of options each command takes."""

from typing import Any

from regulars.options.common import (
    CommonOptions,
    MarginOptions,
    RoutineOptions,
    ScoreOptions,
    SimulationOptions,
)
from regulars.options.experiment import ExperimentOptions
from regulars.options.forecast import ForecastOptions
from regulars.options.reading import InterestOptions, ReadingOptions, SpellingOptions
from regulars.options.response import ResponseOptions, ResponseShopOptions, ResponseTableOptions
from regulars.options.rewards import RewardOptions
from regulars.options.spark import EngineOptions
from regulars.options.tiers import TierOptions, TierShopOptions, TierTableOptions

_LADDER = (TierShopOptions, TierOptions, InterestOptions)
_LAST = (EngineOptions, CommonOptions)

GROUPS: dict[str, tuple[type[Any], ...]] = {
    "demo": (SimulationOptions, CommonOptions),
    "run": (
        MarginOptions,
        RoutineOptions,
        ReadingOptions,
        ForecastOptions,
        *_LADDER,
        ResponseShopOptions,
        ResponseOptions,
        RewardOptions,
        *_LAST,
    ),
    "history": (ReadingOptions, InterestOptions, *_LAST),
    "forecast": (ForecastOptions, MarginOptions, RoutineOptions, ReadingOptions, *_LAST),
    "tiers": (TierTableOptions, TierOptions, SpellingOptions, *_LAST),
    "response": (ResponseTableOptions, ResponseOptions, SpellingOptions, *_LAST),
    "rewards": (CommonOptions,),
    "experiment": (
        ExperimentOptions,
        ResponseShopOptions,
        MarginOptions,
        ReadingOptions,
        *_LADDER,
        *_LAST,
    ),
    "score": (RoutineOptions, ScoreOptions, ReadingOptions, *_LAST),
    "simulate": (SimulationOptions, CommonOptions),
}
