"""Options that several commands share."""

from dataclasses import dataclass
from typing import Literal

from regulars.options.declare import Source, option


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


@dataclass(frozen=True, kw_only=True)
class RoutineOptions:
    since: Source = option(
        None, "An earlier run's folder: show who moved and how its forecast did.", metavar="DIR"
    )
    name_customers: int = option(
        0, "Name this many of the most valuable customers in the report.", least=0, most=100
    )


@dataclass(frozen=True, kw_only=True)
class SimulationOptions:
    size: int = option(20_000, "Customers to simulate.", least=1, most=20_000_000)


@dataclass(frozen=True, kw_only=True)
class ScoreOptions:
    varying_covariates: Source = option(
        None, "Table of covariates that change, if the model was fitted with one.", metavar="FILE"
    )
