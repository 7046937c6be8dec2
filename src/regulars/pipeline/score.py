"""Applying a stored model to newer data, with nothing refitted."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

import polars as pl

from regulars.errors import InputError
from regulars.options.declare import Source
from regulars.options.reading import SpellingOptions
from regulars.pipeline.answers import Answers, ReadingRules
from regulars.pipeline.customer_list import finish_list
from regulars.pipeline.forecast import ForecastModel, score_forecast
from regulars.pipeline.output.model_file import opened
from regulars.pipeline.output.result import Result
from regulars.pipeline.reading import load_table
from regulars.pipeline.response import ResponseModel
from regulars.pipeline.rewards import RewardModel, score_rewards
from regulars.pipeline.run import one_tier, tier_numbers
from regulars.pipeline.settings import Settings
from regulars.pipeline.tiers import (
    PresentLadder,
    TierModel,
    present_rewards,
    score_shop,
    score_table,
    tiering,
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


def score(model: Source = None, input: Source = None, **options: Any) -> Result:
    """Apply `model` (a model.json, or the result that holds one) to newer orders or a table."""
    given = model.model if isinstance(model, Result) else model
    settings = Settings.gather("score", options, saved_model=given, input=input)
    saved = opened(settings.values["saved_model"], SavedModel)
    if saved.command == "tiers" and saved.tiers:
        return _score_table(saved.tiers, settings)
    if saved.command in ("run", "forecast"):
        return _score_orders(saved, settings)
    raise InputError(
        f"This model comes from `regulars {saved.command}`, which scores no customers. Give the "
        "model.json of run, forecast or tiers."
    )


def _score_table(model: TierModel, settings: Settings) -> Result:
    read = load_table(settings.values["input"], settings[SpellingOptions])
    stage = score_table(model, read.table)
    assert isinstance(stage.columns, pl.DataFrame)
    summary = {"input": read.account, "tiers": stage.summary}
    return Result(settings, summary, {"customers": stage.columns})


def _score_orders(saved: SavedModel, settings: Settings) -> Result:
    rules = asdict(saved.reading)
    keep = rules.pop("keep")
    answers = Answers.begin(replace(settings, values=rules | settings.values), keep)
    shop = answers.shop
    if saved.forecast:
        answers.add("forecast", score_forecast(saved.forecast, shop))
    if saved.command == "run":
        if saved.tiers:
            names = tiering(answers.add("tiers", score_shop(saved.tiers, shop)), shop).names
        else:
            names = one_tier(answers).names
        present = present_rewards(saved.present_ladder, shop)
        if saved.rewards:
            tier = tier_numbers(answers, names)
            answers.add("rewards", score_rewards(saved.rewards, tier, present, ids=shop.ids))
        finish_list(answers, present)
    return answers.result()
