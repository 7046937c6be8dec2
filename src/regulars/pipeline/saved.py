"""What model.json holds, and how it is applied to a shop."""

from dataclasses import dataclass, field

from regulars.options.forecast import ForecastOptions
from regulars.options.reading import SpellingOptions
from regulars.pipeline.answers import Answers, ReadingRules
from regulars.pipeline.customer_list import finish_list, tiering_or_one
from regulars.pipeline.forecast import ForecastModel, forecast_columns, score_forecast
from regulars.pipeline.handover import Stage
from regulars.pipeline.response import ResponseModel
from regulars.pipeline.rewards import RewardModel, score_rewards
from regulars.pipeline.tiers import (
    PresentLadder,
    TierModel,
    present_rewards,
    score_shop,
    tier_numbers,
)


@dataclass(frozen=True)
class SavedModel:
    """The layout of model.json. A stage that did not run is absent."""

    command: str
    reading: ReadingRules = field(default_factory=ReadingRules)
    forecast: ForecastModel | None = None
    tiers: TierModel | None = None
    present_ladder: PresentLadder | None = None
    response: ResponseModel | None = None
    rewards: RewardModel | None = None

    def apply(self, answers: Answers, whole_shop: bool = True) -> None:
        """Add the stages' answers. The forecast of only a part of a shop is not summarised."""
        shop = answers.shop
        given = shop, answers.settings[ForecastOptions], answers.settings[SpellingOptions]
        if self.forecast and whole_shop:
            answers.add("forecast", score_forecast(self.forecast, *given))
        elif self.forecast:
            answers.add("forecast", Stage({}, None, forecast_columns(self.forecast, *given)))
        if self.command != "run":
            return
        if self.tiers:
            answers.add("tiers", score_shop(self.tiers, shop, self.present_ladder))
        tiers = tiering_or_one(answers, self.tiers)
        present = present_rewards(self.present_ladder, shop)
        if self.rewards:
            tier = tier_numbers(answers.customers["tier"], tiers.names)
            answers.add("rewards", score_rewards(self.rewards, tier, present, ids=shop.ids))
        finish_list(answers, present)
