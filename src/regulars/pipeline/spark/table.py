"""A job on any table: fit on a sample of its rows, then score them all."""

from dataclasses import replace
from functools import partial, reduce
from operator import add
from typing import Any

import polars as pl

from regulars.inputs.account import table_account
from regulars.options.common import CommonOptions
from regulars.options.reading import SpellingOptions
from regulars.options.spark import EngineOptions
from regulars.pipeline.engine import TableJob
from regulars.pipeline.output.result import Result
from regulars.pipeline.reading import load_table
from regulars.pipeline.settings import Settings
from regulars.pipeline.spark import parcels
from regulars.pipeline.spark.account import without_places
from regulars.pipeline.spark.parts import Fitted
from regulars.pipeline.spark.result import SparkResult
from regulars.pipeline.spark.sources import Header, explained, open_table, session_of
from regulars.pipeline.spark.whole import Figures, whole_summary
from regulars.pipeline.tiers import score_table


def table_on_spark(job: TableJob, settings: Settings) -> Result:
    with explained():
        table = open_table(session_of(settings), settings, settings.main)
        plain = settings.having(**{settings.main: table.header.restored(table.empty())})
        share = min(1.0, settings[EngineOptions].sample / max(table.rows.count(), 1))
        sample = table.rows.sample(share, settings[CommonOptions].seed)
        fitted = parcels.worked_at_once(sample, partial(_fit, job, plain, table.header))
        fitted = fitted.with_model(settings)
        described = parcels.worked_in_place(table.rows, partial(_score, fitted, table.header))
        account = table_account(without_places(reduce(add, parcels.values(described, "tally"))))
        figures = reduce(add, parcels.values(described, "figures"))
        tables = {}
        if scores := fitted.schemas.get("customers"):
            schema = _beside(plain.values[settings.main], scores.to_frame()).schema
            tables["customers"] = parcels.table(described, "customers", schema)
    summary = whole_summary(fitted.result.summary, account, figures, share < 1, settings)
    return SparkResult.of(fitted.result, settings, summary, tables)


def _fit(job: TableJob, settings: Settings, header: Header, rows: pl.DataFrame) -> Fitted:
    given = header.restored(rows) if rows.height else settings.values[settings.main]
    read = load_table(given, settings[SpellingOptions])
    result = job(read, settings)
    schemas = {name: table.schema for name, table in result.tables.items()}
    return Fitted(replace(result, tables={}), schemas, read.rulings)


def _score(fitted: Fitted, header: Header, rows: pl.DataFrame) -> dict[str, Any]:
    settings, given = fitted.result.settings, header.restored(rows)
    given = given.filter(~pl.all_horizontal(pl.all().is_null()))
    read = load_table(given, settings[SpellingOptions], fitted.rulings, part=True)
    tiers = fitted.saved.tiers if fitted.saved else None
    scores = score_table(tiers, read.table).columns if tiers else None
    if scores is None:
        return {"tally": read.tally, "figures": Figures.of(settings, pl.DataFrame())}
    used = given.filter(~pl.int_range(1, pl.len() + 1).is_in(read.left_out["row"].implode()))
    figures = Figures.of(settings, scores)
    return {"tally": read.tally, "figures": figures, "customers": _beside(used, scores)}


def _beside(rows: pl.DataFrame, scores: pl.DataFrame) -> pl.DataFrame:
    """Spark keeps no row order, so each row's own columns come along."""
    return scores.hstack([column for column in rows if column.name not in scores.columns])
