"""Which groups of options each command takes."""

from typing import Any

from regulars.options.common import CommonOptions, MarginOptions, RoutineOptions, SimulationOptions
from regulars.options.experiment import ExperimentOptions
from regulars.options.forecast import ForecastOptions
from regulars.options.reading import InterestOptions, ReadingOptions, SpellingOptions
from regulars.options.response import ResponseOptions, ResponseShopOptions, ResponseTableOptions
from regulars.options.rewards import RewardOptions
from regulars.options.tiers import TierOptions, TierShopOptions, TierTableOptions

_LADDER = (TierShopOptions, TierOptions, InterestOptions)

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
        CommonOptions,
    ),
    "history": (ReadingOptions, InterestOptions, CommonOptions),
    "forecast": (ForecastOptions, MarginOptions, RoutineOptions, ReadingOptions, CommonOptions),
    "tiers": (TierTableOptions, TierOptions, SpellingOptions, CommonOptions),
    "response": (ResponseTableOptions, ResponseOptions, SpellingOptions, CommonOptions),
    "rewards": (CommonOptions,),
    "experiment": (
        ExperimentOptions,
        ResponseShopOptions,
        MarginOptions,
        ReadingOptions,
        *_LADDER,
        CommonOptions,
    ),
    "score": (RoutineOptions, ReadingOptions, CommonOptions),
    "simulate": (SimulationOptions, CommonOptions),
}
