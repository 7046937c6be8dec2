"""The commands that run one stage. Each imports only its own stage, to start quickly.

Every function takes the options of its command as keywords (`--min-gap 50` is `min_gap=50`), or
from the TOML file that `config=` names, and a path or a frame wherever the command takes a file.
"""

from functools import partial
from typing import TYPE_CHECKING, Any

from regulars.options.common import CommonOptions, MarginOptions
from regulars.options.declare import Source
from regulars.options.experiment import ExperimentOptions
from regulars.options.forecast import ForecastOptions
from regulars.options.reading import InterestOptions, SpellingOptions
from regulars.options.response import ResponseOptions, ResponseShopOptions, ResponseTableOptions
from regulars.options.tiers import TierOptions, TierShopOptions, TierTableOptions
from regulars.pipeline.answers import Answers
from regulars.pipeline.engine import on_shop, on_table
from regulars.pipeline.handover import Stage
from regulars.pipeline.output.model_file import stored
from regulars.pipeline.output.result import Result
from regulars.pipeline.reading import LoadedTable
from regulars.pipeline.settings import Settings

if TYPE_CHECKING:
    from regulars.pipeline.tiers import PresentLadder


def build_history(orders: Source = None, **options: Any) -> Result:
    """One row per customer: purchases, spend, RFM scores, and what the other inputs add."""
    return on_shop(_history, Settings.gather("history", options, orders=orders))


def _history(answers: Answers) -> Result:
    from regulars.pipeline.history import shop_history

    answers.add("history", shop_history(answers.shop, answers.settings[InterestOptions]))
    return answers.result("history")


def forecast(orders: Source = None, **options: Any) -> Result:
    """Each customer's chance of buying again, expected purchases and spend, and their total."""
    return on_shop(_forecast, Settings.gather("forecast", options, orders=orders))


def _forecast(answers: Answers) -> Result:
    add_forecast(answers)
    return answers.result()


def add_forecast(answers: Answers) -> None:
    from regulars.pipeline.forecast import forecast_shop

    options, margin = answers.settings[ForecastOptions], answers.settings[MarginOptions].margin
    spelling = answers.settings[SpellingOptions]
    answers.add("forecast", forecast_shop(answers.shop, options, margin, answers.seed, spelling))


def plan_experiment(orders: Source = None, **options: Any) -> Result:
    """The arms, size, duration and cost of a coupon test, and a random assignment to them."""
    from regulars.pipeline.tiers import read_present

    settings = Settings.gather("experiment", options, orders=orders)
    return on_shop(partial(_experiment, read_present(settings[TierShopOptions])), settings)


def _experiment(present: "PresentLadder | None", answers: Answers) -> Result:
    from regulars.pipeline.experiment import plan_shop_experiment
    from regulars.pipeline.run import add_tiers

    settings = answers.settings
    # The ladder only sorts customers into strata, so its stability is not needed.
    answers.settings = settings.having(bootstrap=0)
    plan, offers = plan_shop_experiment(
        answers.shop,
        add_tiers(answers, present),
        settings[ExperimentOptions],
        settings[MarginOptions].margin,
        answers.seed,
        settings[ResponseShopOptions].offer_window,
    )
    summary = {"input": answers.summary["input"], "experiment": plan}
    return Result(settings, summary, {"offers": offers, "left_out": answers.read.left_out})


def fit_tiers(table: Source = None, **options: Any) -> Result:
    """A ladder of nested tiers on the `by` columns, found jointly with a logit of `outcome`."""
    return on_table(_tiers, Settings.gather("tiers", options, table=table))


def _tiers(read: LoadedTable, settings: Settings) -> Result:
    from regulars.pipeline.tiers import tier_table

    options = settings[TierTableOptions], settings[TierOptions]
    stage = tier_table(read.table, *options, settings[CommonOptions].seed)
    return table_result(settings, read, "tiers", stage)


def fit_response(table: Source = None, **options: Any) -> Result:
    """How much `offer` moves `outcome`, where the offers of non-buyers may be unknown."""
    return on_table(_response, Settings.gather("response", options, table=table))


def _response(read: LoadedTable, settings: Settings) -> Result:
    from regulars.pipeline.response import response_table

    options = settings[ResponseTableOptions], settings[ResponseOptions]
    stage = response_table(read.table, *options, settings[CommonOptions].seed)
    return table_result(settings, read, "response", stage)


def table_result(settings: Settings, read: LoadedTable, name: str, stage: Stage[Any]) -> Result:
    tables = {} if stage.columns is None else {"customers": stage.columns}
    return Result(
        settings,
        {"input": read.account, name: stage.summary},
        tables | {"left_out": read.left_out},
        None if settings.command == "score" else stored(name, **{name: stage.model}),
    )


def plan_rewards(scenario: Source = None, **options: Any) -> Result:
    """The best price and reward for each tier of a scenario: a TOML file or its contents."""
    from regulars.pipeline.rewards import reward_scenario

    settings = Settings.gather("rewards", options, scenario=scenario)
    return Result(settings, {"rewards": reward_scenario(settings.values["scenario"]).summary})
