"""Applying a stored model to newer data, with nothing refitted."""

from dataclasses import replace
from functools import partial
from typing import Any

from regulars.errors import InputError
from regulars.options.declare import Source
from regulars.pipeline.answers import Answers, ReadingRules
from regulars.pipeline.engine import on_shop, on_table
from regulars.pipeline.output.model_file import opened
from regulars.pipeline.output.result import Result
from regulars.pipeline.reading import LoadedTable
from regulars.pipeline.saved import SavedModel
from regulars.pipeline.settings import Settings
from regulars.pipeline.single import table_result
from regulars.pipeline.tiers import TierModel, score_table
from regulars.tables import day_of

_SAME_START = 30
"""Days by which newer orders may begin later and still be taken for the whole history."""


def score(model: Source = None, input: Source = None, **options: Any) -> Result:
    """Apply `model` (a model.json, or the result that holds one) to newer orders or a table."""
    if isinstance(model, Result) and model.model is None:
        raise InputError("This result holds no model. Give that of run, forecast or fit_tiers.")
    given = model.model if isinstance(model, Result) else model
    settings = Settings.gather("score", options, saved_model=given, input=input)
    saved = opened(settings.values["saved_model"], SavedModel)
    if saved.command == "tiers" and saved.tiers:
        return on_table(partial(_score_table, saved.tiers), settings)
    if saved.command not in ("run", "forecast"):
        raise InputError(
            f"This model comes from `regulars {saved.command}`, which scores no customers. Give "
            "the model.json of run, forecast or tiers."
        )
    settings = replace(settings, values=ReadingRules.options_of(saved.reading) | settings.values)
    return on_shop(partial(_score_orders, saved), settings, saved.reading.keep)


def _score_table(model: TierModel, read: LoadedTable, settings: Settings) -> Result:
    return table_result(settings, read, "tiers", score_table(model, read.table))


def _score_orders(saved: SavedModel, answers: Answers) -> Result:
    account, began = answers.summary["input"], saved.reading.first_day
    if began and answers.read.tally.first_day > day_of(began) + _SAME_START:
        account["answer"] += (
            f" The model's own orders began on {began}. Anyone whose earlier orders are missing "
            "here is scored as newer than they are: give all the orders, not only the latest."
        )
    saved.apply(answers)
    return answers.result()
