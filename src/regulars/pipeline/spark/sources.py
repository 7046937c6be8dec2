"""The Spark session, and each input as a Spark table."""

import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Any

import polars as pl
from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as sql
from pyspark.sql.pandas.types import to_arrow_schema

from regulars.errors import InputError
from regulars.inputs.sheet import column_names
from regulars.options.declare import Source
from regulars.options.reading import SpellingOptions
from regulars.pipeline.settings import Settings


@dataclass(frozen=True)
class Header:
    """A table's own column names. In Spark they are c0, c1, …, so that any name is safe."""

    names: tuple[str, ...]

    def column(self, name: str) -> Column:
        return sql.col(f"c{self.names.index(name)}")

    def restored(self, frame: pl.DataFrame) -> pl.DataFrame:
        return pl.DataFrame({name: frame[f"c{at}"] for at, name in enumerate(self.names)})


@dataclass(frozen=True)
class Table:
    rows: DataFrame
    """The header's columns, and the `file` that each row comes from."""
    header: Header

    def empty(self) -> pl.DataFrame:
        return pl.DataFrame(to_arrow_schema(self.rows.schema).empty_table())

    def collected(self) -> pl.DataFrame:
        return self.header.restored(pl.DataFrame(self.rows.toArrow()))


def session_of(settings: Settings) -> SparkSession:
    for name in settings.sources:
        if isinstance(frame := settings.values.get(name), DataFrame):
            return frame.sparkSession
    if running := SparkSession.getActiveSession():
        return running
    # Parquet keeps instants in UTC, which is also the day that the local reader takes from them.
    builder = SparkSession.builder.appName("regulars").config("spark.sql.session.timeZone", "UTC")
    if "PYSPARK_GATEWAY_PORT" not in os.environ:  # spark-submit sets it, and all of these
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
        builder = builder.config("spark.log.level", "OFF").config("spark.ui.enabled", False)
        builder = builder.config("spark.ui.showConsoleProgress", False)
    return builder.getOrCreate()


def open_table(spark: SparkSession, settings: Settings, name: str) -> Table:
    source = settings.values[name]
    parts = source if isinstance(source, list | tuple) else [source]
    opened = [_frame(spark, part, settings[SpellingOptions].encoding) for part in parts]
    header, frames = Header(tuple(column_names(opened[0][0].columns))), []
    for number, (frame, file) in enumerate(opened):
        if tuple(column_names(frame.columns)) != header.names:
            raise InputError(f"On Spark, all the files of {name} need the same columns, in order.")
        frame = frame.toDF(*(f"c{at}" for at in range(len(header.names))))
        frames.append(frame.withColumn("file", sql.concat(sql.lit(f"{number} "), file)))
    frame = reduce(DataFrame.union, frames)
    days = {name: frame[name].cast("date") for name, kind in frame.dtypes if kind == "timestamp"}
    return Table(frame.withColumns(days), header)


@contextmanager
def explained() -> Iterator[None]:
    """Spark's own failures as a message. A fault in the work on an executor is left as it is."""
    try:
        with warnings.catch_warnings():
            # Frames travel as Arrow, so its doubts about pandas do not apply.
            warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")
            yield
    except (PySparkException, Py4JJavaError) as error:
        if "Traceback" in str(error):
            raise
        lines = [line for line in str(error).splitlines() if "[" in line] or [str(error)]
        raise InputError(
            f"Spark failed: {lines[0].strip()[:400]}",
            "It needs Java 17 or later. It reads Parquet, and CSV with the header on line 1 "
            "and equally many cells in every row. For other files, use --engine local.",
        ) from None


def _frame(spark: SparkSession, source: Source, encoding: str) -> tuple[DataFrame, Column]:
    """The rows, and each one's file. A frame or a Parquet folder is one export, as if one file."""
    if isinstance(source, DataFrame):
        return source, sql.lit("")
    if not isinstance(source, str | os.PathLike):
        frame: Any = source.collect() if isinstance(source, pl.LazyFrame) else source
        return spark.createDataFrame(pl.DataFrame(frame).to_arrow()), sql.lit("")
    path = os.fspath(source)
    path = path if "://" in path or not Path(path).exists() else str(Path(path).absolute())
    files = spark.read.format("binaryFile").load(path).inputFiles()
    suffixes = {Path(file).suffix.lower() for file in files}
    if suffixes & {".parquet", ".pq"}:
        return spark.read.parquet(path), sql.lit("")
    if not files or suffixes - {".csv", ".tsv", ".txt", ".gz"}:
        raise InputError(f"{path}: Spark reads only Parquet and CSV. Use --engine local.")
    first = spark.read.text(files[0]).first()
    rows = spark.read.csv(
        path,
        sep=max(",;\t|", key=(first.value if first else "").count),
        encoding=encoding,
        escape='"',
        header=True,
        enforceSchema=False,
        multiLine=True,
        mode="FAILFAST",
    )
    return rows, sql.input_file_name()
