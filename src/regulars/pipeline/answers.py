"""The answers about one shop, gathered stage by stage into a result."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from typing import Any, Literal, TypeVar

import polars as pl

from regulars.errors import NotEnoughData
from regulars.inputs.rulings import Rulings
from regulars.options.common import CommonOptions, RoutineOptions
from regulars.options.declare import Names
from regulars.options.forecast import ForecastOptions
from regulars.options.reading import ReadingOptions
from regulars.pipeline.changes import Earlier, compare, read_earlier
from regulars.pipeline.handover import Section, Stage
from regulars.pipeline.output.model_file import stored
from regulars.pipeline.output.result import Result
from regulars.pipeline.reading import Loaded, load_shop
from regulars.pipeline.settings import Settings
from regulars.tables import Shop, date_of

Model = TypeVar("Model")

_FIRST = ("customer", "p_active", "p_buy", "expected_purchases", "expected_spend", "tier", "reward")


@dataclass(frozen=True)
class ReadingRules:
    """The rules under which a model's orders were read. Later orders are read under the same."""

    min_gap: int = 0
    max_purchases: int | None = None
    currency: str | None = None
    customer_column: str | None = None
    date_column: str | None = None
    amount_column: str | None = None
    quantity_column: str | None = None
    discounts: Literal["money", "share"] | None = None
    keep: Names = ()
    first_day: date | None = None
    """Of the orders. Later orders should reach as far back."""

    @staticmethod
    def options_of(holder: "ReadingRules | ReadingOptions") -> dict[str, Any]:
        """The values that are both rules and options."""
        shared = vars(ReadingRules()).keys() & vars(ReadingOptions()).keys()
        return {name: value for name, value in vars(holder).items() if name in shared}


@dataclass
class Answers:
    settings: Settings
    read: Loaded
    earlier: Earlier | None
    summary: dict[str, Section]
    customers: pl.DataFrame
    models: dict[str, Any]
    files: dict[str, str] = field(default_factory=dict)

    @classmethod
    def begin(
        cls, settings: Settings, keep: Names, rulings: Rulings | None = None, part: bool = False
    ) -> "Answers":
        """Read the shop's files, and the earlier run to compare with."""
        since, forecast = settings[RoutineOptions].since, settings[ForecastOptions]
        earlier = None if since is None else read_earlier(since)
        keep = (*keep, *forecast.covariates, *filter(None, [forecast.group_by]))
        reading = settings[ReadingOptions]
        read = load_shop(settings.values[settings.main], reading, keep, rulings, part)
        first_day = date_of(read.tally.first_day)
        rules = ReadingRules(**ReadingRules.options_of(reading), keep=keep, first_day=first_day)
        customers = read.shop.ids.to_frame("customer")
        return cls(settings, read, earlier, {"input": read.account}, customers, {"reading": rules})

    @property
    def shop(self) -> Shop:
        return self.read.shop

    @property
    def seed(self) -> int:
        return self.settings[CommonOptions].seed

    def add(self, name: str, stage: Stage[Model]) -> Model:
        self.summary[name] = stage.summary
        self.models[name] = stage.model
        self.files |= stage.files
        if stage.columns is not None:
            self.customers = self.customers.with_columns(stage.columns)
        return stage.model

    @contextmanager
    def unless_unsupported(self, name: str) -> Iterator[None]:
        """Skip the stage, with its reason, if the data cannot support it."""
        try:
            yield
        except NotEnoughData as reason:
            self.summary.setdefault("skipped", {})[name] = " ".join(reason.problems)

    def result(self, table: str = "customers") -> Result:
        if self.earlier:
            self.add("changes", compare(self.earlier, self.shop, self.customers, self.summary))
        if named := self.settings[RoutineOptions].name_customers:
            self.summary["named"] = {"customers": most_valuable(self.customers, named)}
        first = [name for name in _FIRST if name in self.customers.columns]
        customers = self.customers.select(*first, pl.exclude(first))
        command = self.settings.command
        return Result(
            self.settings,
            self.summary,
            {table: customers, "left_out": self.read.left_out},
            stored(command, **self.models) if command in ("run", "forecast") else None,
            self.files,
            self.earlier.paths if self.earlier else (),
        )


def most_valuable(customers: pl.DataFrame, count: int) -> list[dict[str, Any]]:
    worth = [name for name in ("expected_spend", "expected_purchases") if name in customers.columns]
    shown = customers.select(name for name in (*_FIRST, "action") if name in customers.columns)
    return (
        shown.sort(worth[0], descending=True, maintain_order=True).head(count).to_dicts()
        if worth
        else []
    )
