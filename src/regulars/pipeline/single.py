"""The commands that run one stage. Each imports only its own stage, to start quickly.

Every function takes the options of its command as keywords (`--min-gap 50` is `min_gap=50`), or
from the TOML file that `config=` names, and a path or a frame wherever the command takes a file.
"""

from typing import Any

import polars as pl

from regulars.options.common import CommonOptions, MarginOptions
from regulars.options.declare import Source
from regulars.options.experiment import ExperimentOptions
from regulars.options.forecast import ForecastOptions
from regulars.options.reading import InterestOptions, SpellingOptions
from regulars.options.response import ResponseOptions, ResponseShopOptions, ResponseTableOptions
from regulars.options.tiers import TierOptions, TierTableOptions
from regulars.pipeline.answers import Answers
from regulars.pipeline.output.model_file import stored
from regulars.pipeline.output.result import Result
from regulars.pipeline.reading import load_table
from regulars.pipeline.settings import Settings


def build_history(orders: Source = None, **options: Any) -> Result:
    """One row per customer: purchases, spend, RFM scores, and what the other inputs add."""
    from regulars.pipeline.history import shop_history

    answers = Answers.begin(Settings.gather("history", options, orders=orders))
    answers.add("history", shop_history(answers.shop, answers.settings[InterestOptions]))
    return answers.result("history")


def forecast(orders: Source = None, **options: Any) -> Result:
    """Each customer's chance of buying again, expected purchases and spend, and their total."""
    from regulars.pipeline.forecast import forecast_shop

    settings = Settings.gather("forecast", options, orders=orders)
    answers = Answers.begin(settings)
    margin = settings[MarginOptions].margin
    answers.add(
        "forecast", forecast_shop(answers.shop, settings[ForecastOptions], margin, answers.seed)
    )
    return answers.result()


def plan_experiment(orders: Source = None, **options: Any) -> Result:
    """The arms, size, duration and cost of a coupon test, and a random assignment to them."""
    from regulars.pipeline.experiment import plan_shop_experiment
    from regulars.pipeline.run import add_tiers

    settings = Settings.gather("experiment", {"bootstrap": 0} | options, orders=orders)
    answers = Answers.begin(settings)
    plan, offers = plan_shop_experiment(
        answers.shop,
        add_tiers(answers),
        settings[ExperimentOptions],
        settings[MarginOptions].margin,
        answers.seed,
        settings[ResponseShopOptions].offer_window,
    )
    summary = {"input": answers.summary["input"], "experiment": plan}
    return Result(settings, summary, {"offers": offers, **answers.tables})


def fit_tiers(table: Source = None, **options: Any) -> Result:
    """A ladder of nested tiers on the `by` columns, found jointly with a logit of `outcome`."""
    from regulars.pipeline.tiers import tier_table

    settings = Settings.gather("tiers", options, table=table)
    read = load_table(settings.values["table"], settings[SpellingOptions])
    seed = settings[CommonOptions].seed
    stage = tier_table(read.table, settings[TierTableOptions], settings[TierOptions], seed)
    assert isinstance(stage.columns, pl.DataFrame)
    summary = {"input": read.account, "tiers": stage.summary}
    return Result(
        settings, summary, {"customers": stage.columns}, stored("tiers", tiers=stage.model)
    )


def fit_response(table: Source = None, **options: Any) -> Result:
    """How much `offer` moves `outcome`, where the offers of non-buyers may be unknown."""
    from regulars.pipeline.response import response_table

    settings = Settings.gather("response", options, table=table)
    read = load_table(settings.values["table"], settings[SpellingOptions])
    seed = settings[CommonOptions].seed
    stage = response_table(
        read.table, settings[ResponseTableOptions], settings[ResponseOptions], seed
    )
    summary = {"input": read.account, "response": stage.summary}
    return Result(settings, summary, model=stored("response", response=stage.model))


def plan_rewards(scenario: Source = None, **options: Any) -> Result:
    """The best price and reward for each tier of a scenario: a TOML file or its contents."""
    from regulars.pipeline.rewards import reward_scenario

    settings = Settings.gather("rewards", options, scenario=scenario)
    return Result(settings, {"rewards": reward_scenario(settings.values["scenario"]).summary})
