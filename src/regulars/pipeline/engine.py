"""Where a command's job is done: in this process, or on Spark."""

from collections.abc import Callable
from typing import TypeAlias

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
    return job(Answers.begin(settings, keep))


def on_table(job: TableJob, settings: Settings) -> Result:
    if _wants_spark(settings):
        from regulars.pipeline.spark import table_on_spark

        return table_on_spark(job, settings)
    return job(load_table(settings.values[settings.main], settings[SpellingOptions]), settings)


def _wants_spark(settings: Settings) -> bool:
    kinds = (type(settings.values.get(name)) for name in settings.sources)
    is_given = any(kind.__module__.startswith("pyspark.") for kind in kinds)
    return is_given or settings[EngineOptions].engine == "spark"
