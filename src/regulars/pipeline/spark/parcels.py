"""Moving Polars frames and other values through Spark, as rows of (part, name, contents)."""

import pickle
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias, TypeVar

import polars as pl
import polars.selectors as cs
import pyarrow as pa
from pyspark import StorageLevel
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema

from regulars.errors import InputError

T = TypeVar("T")

Parcel: TypeAlias = tuple[int, str, Any]
Work: TypeAlias = Callable[[dict[str, pl.DataFrame]], dict[str, Any]]
"""From the tables of one part to named results: frames, or any small values."""

_SCHEMA = "part int, name string, contents binary"
_CHUNK = 500_000
_ROWS = 20_000
"""In one parcel, so that none is large in the executor's Java heap."""
_REFUSAL = "refusal"


def packed(
    rows: DataFrame, name: str, route: Callable[[pl.DataFrame], Iterable[tuple[int, pl.DataFrame]]]
) -> DataFrame:
    """The rows as parcels. `route` says which of them go to which part."""

    def pack(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for chunk in _chunks(batches):
            yield from _wrapped((part, name, frame) for part, frame in route(chunk))

    return rows.mapInArrow(pack, _SCHEMA)


def worked_at_once(rows: DataFrame, work: Callable[[pl.DataFrame], T]) -> T:
    """The result of `work` on all the rows, on one executor."""
    parcels = packed(rows, "rows", lambda chunk: [(0, chunk)])
    results = worked(
        parcels, 1, lambda tables: {"result": work(tables.get("rows", pl.DataFrame()))}
    )
    result: T = values(results, "result")[0]
    results.unpersist()
    return result


def worked(parcels: DataFrame, parts: int, work: Work) -> DataFrame:
    """The results of `work` on the tables of each part."""

    def gathered(batches: Iterable[pa.RecordBatch]) -> Iterator[dict[str, Any]]:
        pieces: dict[str, list[pl.DataFrame]] = {}
        for _, name, frame in _unwrapped(batches):
            pieces.setdefault(name, []).append(frame)
        yield work({name: pl.concat(pieces.pop(name)) for name in list(pieces)})

    return _results(parcels.repartitionById(parts, "part"), gathered)


def worked_in_place(rows: DataFrame, work: Callable[[pl.DataFrame], dict[str, Any]]) -> DataFrame:
    """The results of `work` on the rows, a chunk at a time, wherever they are."""
    return _results(rows, lambda batches: map(work, _chunks(batches)))


def _results(
    rows: DataFrame, work: Callable[[Iterable[pa.RecordBatch]], Iterator[dict[str, Any]]]
) -> DataFrame:
    """They are kept on the executors' disks. An executor's refusal is raised on the driver."""

    def as_parcels(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        try:
            for results in work(batches):
                yield from _wrapped((0, name, result) for name, result in results.items())
        except InputError as error:
            yield from _wrapped([(0, _REFUSAL, without_row_numbers(error))])

    results = kept(rows.mapInArrow(as_parcels, _SCHEMA))
    for error in values(results, _REFUSAL):
        raise error
    return results


def without_row_numbers(error: InputError) -> InputError:
    """A row's number within a part would lead the user to the wrong row."""
    return type(error)(*(re.sub(r", row \d+|(?<=\()row \d+: ", "", x) for x in error.problems))


def kept(parcels: DataFrame) -> DataFrame:
    """On the executors' disks, one at a time: Spark would gather 10,000 in memory first."""
    conf, key = parcels.sparkSession.conf, "spark.sql.inMemoryColumnarStorage.batchSize"
    usual = conf.get(key)
    conf.set(key, 1)
    try:
        return parcels.persist(StorageLevel.DISK_ONLY)
    finally:
        conf.set(key, str(usual))


def values(parcels: DataFrame, name: str, reduce: Callable[[Any], Any] | None = None) -> list[Any]:
    """The results of this name, on the driver. They must be small, or be made so by `reduce`."""

    def reduced(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        assert reduce
        return _wrapped((0, name, reduce(contents)) for _, _, contents in _unwrapped(batches))

    chosen = parcels.filter(parcels["name"] == name)
    rows = (chosen.mapInArrow(reduced, _SCHEMA) if reduce else chosen).collect()
    return [pickle.loads(row.contents) for row in rows]


def table(
    parcels: DataFrame,
    name: str,
    schema: pl.Schema,
    finish: Callable[[pl.DataFrame], pl.DataFrame] = lambda frame: frame,
) -> DataFrame:
    """The frames of this name as one Spark table with the columns of `schema`."""
    spark_schema = from_arrow_schema(_for_spark(schema.to_frame()).schema)
    arrow_schema = to_arrow_schema(spark_schema)

    def unpack(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for _, _, frame in _unwrapped(batches):
            yield from _for_spark(finish(frame)[schema.names()]).cast(arrow_schema).to_batches()

    return parcels.filter(parcels["name"] == name).mapInArrow(unpack, spark_schema)


def _chunks(batches: Iterable[pa.RecordBatch]) -> Iterator[pl.DataFrame]:
    """Spark's small batches joined into frames that are worth a call."""
    waiting: list[pa.RecordBatch] = []
    for batch in batches:
        waiting.append(batch)
        if sum(map(len, waiting)) >= _CHUNK:
            yield pl.DataFrame(pa.Table.from_batches(waiting))
            waiting = []
    if waiting:
        yield pl.DataFrame(pa.Table.from_batches(waiting))


def _for_spark(frame: pl.DataFrame) -> pa.Table:
    """Spark has neither categories nor unsigned numbers."""
    types = {cs.enum() | cs.categorical(): pl.String, cs.unsigned_integer(): pl.Int64}
    return frame.cast(types).to_arrow(compat_level=pl.CompatLevel.oldest())  # type: ignore[arg-type]


def _wrapped(parcels: Iterable[Parcel]) -> Iterator[pa.RecordBatch]:
    for part, name, contents in parcels:
        for piece in (
            contents.iter_slices(_ROWS) if isinstance(contents, pl.DataFrame) else [contents]
        ):
            columns = [pa.array([part], pa.int32()), [name], [pickle.dumps(piece)]]
            yield pa.record_batch(columns, names=["part", "name", "contents"])


def _unwrapped(batches: Iterable[pa.RecordBatch]) -> Iterator[Parcel]:
    for batch in batches:
        for row in batch.to_pylist():
            yield row["part"], row["name"], pickle.loads(row["contents"])
