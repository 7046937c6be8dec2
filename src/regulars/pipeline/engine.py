"""Where a command's job is done: in this process, or on Spark."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import TypeAlias

from threadpoolctl import threadpool_limits

from regulars.options.declare import Names
from regulars.options.reading import SpellingOptions
from regulars.options.spark import EngineOptions
from regulars.pipeline.answers import Answers
from regulars.pipeline.output.result import Result
from regulars.pipeline.reading import LoadedTable, load_table
from regulars.pipeline.settings import Settings

ShopJob: TypeAlias = Callable[[Answers], Result]
TableJob: TypeAlias = Callable[[LoadedTable, Settings], Result]


def on_shop(job: ShopJob, settings: Settings, keep: Names = ()) -> Result:
    if _wants_spark(settings):
        from regulars.pipeline.spark import shop_on_spark

        return shop_on_spark(job, settings, keep)
    with _one_thread():
        return job(Answers.begin(settings, keep))


def on_table(job: TableJob, settings: Settings) -> Result:
    if _wants_spark(settings):
        from regulars.pipeline.spark import table_on_spark

        return table_on_spark(job, settings)
    with _one_thread():
        return job(load_table(settings.values[settings.main], settings[SpellingOptions]), settings)


def _one_thread() -> AbstractContextManager[object]:
    """The matrices are small. Threads gain nothing on them, stall badly on a busy machine, and
    would make the last digits depend on the number of cores."""
    limit: AbstractContextManager[object] = threadpool_limits(1, "blas")
    return limit


def _wants_spark(settings: Settings) -> bool:
    kinds = (type(settings.values.get(name)) for name in settings.sources)
    is_given = any(kind.__module__.startswith("pyspark.") for kind in kinds)
    return is_given or settings[EngineOptions].engine == "spark"
