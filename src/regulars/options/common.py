"""Options that several commands share."""

from dataclasses import dataclass
from typing import Literal

from regulars.options.declare import option


@dataclass(frozen=True, kw_only=True)
class CommonOptions:
    seed: int = option(0, "Seed of every random choice.", least=0)
    report: bool = option(True, "Write report.html.")
    format: Literal["csv", "parquet"] = option("csv", "File type of the tables.")


@dataclass(frozen=True, kw_only=True)
class MarginOptions:
    margin: float | None = option(
        None, "Share of the list price left after the cost of goods: 0.35 is 35%.", above=0, most=1
    )
