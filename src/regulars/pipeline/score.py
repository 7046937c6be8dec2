"""Applying a stored model to newer data, with nothing refitted."""

from dataclasses import asdict, replace
from functools import partial
from typing import Any

from regulars.errors import InputError
from regulars.options.declare import Source
from regulars.pipeline.answers import Answers
from regulars.pipeline.engine import on_shop, on_table
from regulars.pipeline.output.model_file import opened
from regulars.pipeline.output.result import Result
from regulars.pipeline.reading import LoadedTable
from regulars.pipeline.saved import SavedModel
from regulars.pipeline.settings import Settings
from regulars.pipeline.single import table_result
from regulars.pipeline.tiers import TierModel, score_table


def score(model: Source = None, input: Source = None, **options: Any) -> Result:
    """Apply `model` (a model.json, or the result that holds one) to newer orders or a table."""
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
    rules = asdict(saved.reading)
    keep = rules.pop("keep")
    settings = replace(settings, values=rules | settings.values)
    return on_shop(partial(_score_orders, saved), settings, keep)


def _score_table(model: TierModel, read: LoadedTable, settings: Settings) -> Result:
    return table_result(settings, read, "tiers", score_table(model, read.table))


def _score_orders(saved: SavedModel, answers: Answers) -> Result:
    saved.apply(answers)
    return answers.result()
