"""Options for working on many machines."""

from dataclasses import dataclass
from typing import Literal

from regulars.options.declare import option


@dataclass(frozen=True, kw_only=True)
class EngineOptions:
    engine: Literal["local", "spark"] = option("local", "Where the work is done.")
    sample: int = option(
        500_000, "On Spark, fit on about this many customers. Everyone is scored.", least=100
    )
    tables_at: str | None = option(
        None,
        "On Spark, write the tables here, such as on HDFS or S3, and not in --out.",
        metavar="URI",
    )
