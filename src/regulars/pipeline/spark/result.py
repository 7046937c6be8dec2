"""A result whose tables stay on the cluster."""

from functools import partial
from pathlib import Path
from typing import Any

import polars as pl
from pyspark.sql import DataFrame

from regulars.errors import InputError
from regulars.options.spark import EngineOptions
from regulars.pipeline.output.folder import Writer
from regulars.pipeline.output.result import Result
from regulars.pipeline.settings import Settings
from regulars.pipeline.spark.sources import explained


class SparkResult(Result):
    """Its tables are Spark DataFrames, and each is saved as a folder of Parquet files."""

    @classmethod
    def of(
        cls, fitted: Result, settings: Settings, summary: dict[str, Any], tables: dict[str, Any]
    ) -> "SparkResult":
        return cls(settings, summary, tables, fitted.model, fitted.files)

    @property
    def _shown(self) -> dict[str, Any]:
        if not (spark := self.summary.get("spark")):
            return self.summary
        stages = (self.summary.get(name, {}) for name in ("input", "forecast", "tiers"))
        notes = ["Every figure below is for that sample alone. For everyone:"]
        notes += [stage["answer"] for stage in stages if stage]
        return dict(spark["sample"], spark={"answer": spark["answer"], "notes": notes})

    def _table_writers(self) -> dict[str, Writer]:
        tables: dict[str, Any] = {f"{name}.parquet": table for name, table in self.tables.items()}
        if not (place := self.settings[EngineOptions].tables_at):
            return {name: partial(_write, table) for name, table in tables.items()}
        with explained():
            for name, table in tables.items():
                table.write.parquet(f"{place.rstrip('/')}/{name}")
        return {}


def _write(table: DataFrame, path: Path) -> None:
    """Executors that do not share the driver's disk would each keep their files, so count them."""
    with explained():
        table.write.parquet(f"file://{path.absolute()}")
        expected = table.count()
    files = sorted(path.glob("*.parquet"))
    if expected and (
        not files
        or pl.scan_parquet(files, glob=False).select(pl.len()).collect().item() != expected
    ):
        raise InputError(
            "The executors cannot write into --out. Give a folder that all machines share, or "
            "send the tables to HDFS or S3 with --tables-at."
        )
