"""What an executor does with the sample or with one part: it calls the local functions."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from regulars.history.items import item_pairs
from regulars.history.ranking import Ranking, rfm_facts
from regulars.history.social import friendships
from regulars.inputs.rulings import Rulings
from regulars.options.declare import Names
from regulars.options.reading import InterestOptions
from regulars.pipeline.answers import Answers
from regulars.pipeline.engine import ShopJob
from regulars.pipeline.forecast import ForecastModel
from regulars.pipeline.history import shop_history
from regulars.pipeline.output.model_file import opened
from regulars.pipeline.output.result import Result
from regulars.pipeline.saved import SavedModel
from regulars.pipeline.settings import Settings
from regulars.pipeline.spark.sources import Header, Table
from regulars.tables import Shop


@dataclass(frozen=True)
class Reader:
    """Reads a part as if it were a shop's files."""

    settings: Settings
    """With the small inputs as frames, and no Spark table."""
    headers: dict[str, Header]
    keep: Names

    @classmethod
    def of(
        cls, settings: Settings, tables: dict[str, Table], small: dict[str, Any], keep: Names
    ) -> "Reader":
        no_rows = {name: table.header.restored(table.empty()) for name, table in tables.items()}
        headers = {name: table.header for name, table in tables.items()}
        return cls(settings.having(**no_rows, **small), headers, keep)

    def read(self, tables: dict[str, pl.DataFrame], rulings: Rulings, part: bool) -> Answers:
        frames: dict[str, Any] = {n: self.headers[n].restored(rows) for n, rows in tables.items()}
        if (orders := tables.get(main := self.settings.main)) is not None:
            # Overlapping exports are told apart by their file.
            files = orders.sort("file").partition_by("file")
            frames[main] = [self.headers[main].restored(rows) for rows in files]
        return Answers.begin(self.settings.having(**frames), self.keep, rulings, part)


@dataclass(frozen=True)
class Fitted:
    result: Result
    """The job's result on the sample, without its tables."""
    schemas: dict[str, pl.Schema]
    rulings: Rulings
    forecast: ForecastModel | None = None
    """As the job left it: scoring newer data brings the span of the activity log up to date."""
    saved: SavedModel | None = None

    def with_model(self, settings: Settings) -> "Fitted":
        """With the model to score by: the one just fitted, or the one that `score` was given."""
        if not (model := self.result.model or settings.values.get("saved_model")):
            return self
        return replace(self, saved=replace(opened(model, SavedModel), forecast=self.forecast))


def fit(
    job: ShopJob, reader: Reader, rulings: Rulings, share: float, tables: dict[str, pl.DataFrame]
) -> dict[str, Any]:
    if budget := reader.settings.values.get("budget"):
        reader = replace(reader, settings=reader.settings.having(budget=budget * share))
    answers = reader.read(tables, rulings, part=False)
    result = job(answers)
    schemas = {name: table.schema for name, table in result.tables.items()}
    bare = replace(result, settings=reader.settings, tables={})
    fitted = Fitted(bare, schemas, answers.read.rulings, answers.models.get("forecast"))
    return {"fitted": fitted, "offers": result.tables.get("offers", pl.DataFrame())}


def describe(reader: Reader, fitted: Fitted, tables: dict[str, pl.DataFrame]) -> dict[str, Any]:
    """The part's account and customers, and what the steps that span parts need of it."""
    answers = reader.read(tables, fitted.rulings, part=True)
    shop, settings = answers.shop, reader.settings
    results = _account(answers, tables.get("activity"))
    if not len(shop.ids):
        return results
    if settings.command == "history":
        answers.add("history", shop_history(shop, settings[InterestOptions]))
        if "friends_spend" in answers.customers.columns:
            results["friends"] = _friends(shop)
        if pairs := item_pairs(shop):
            results["ratings"], results["lines"] = pairs
    elif fitted.saved:
        fitted.saved.apply(answers, whole_shop=False)
    facts = rfm_facts(shop.purchases, len(shop.ids), shop.today)
    counts = (
        facts.cast(pl.Float64).unpivot(variable_name="fact").group_by(pl.all()).len("customers")
    )
    customers = answers.customers.with_columns(facts.to_struct(" facts"))
    return results | {"counts": counts, "customers": customers}


def ranked(ranking: Ranking, customers: pl.DataFrame) -> pl.DataFrame:
    """The customers, ranked against the whole shop in place of their own part."""
    facts = customers[" facts"].struct.unnest()
    return customers.with_columns(*ranking.scores(facts), likely_reseller=ranking.resellers(facts))


def _account(answers: Answers, activity: pl.DataFrame | None) -> dict[str, Any]:
    """Items go to every part, and some activity to two. Each such row names its `original`."""
    file, copies = pl.col("file"), 0
    original: pl.Expr = pl.when(file == "items").then(pl.col("row").cast(pl.Int64))
    if activity is not None:
        copies = int(activity["is_copy"].sum())
        position = pl.when(file == "activity").then(pl.col("row") - 1)
        shared = activity["row"].set(~activity["shared"], None)
        original = pl.coalesce(original, pl.lit(shared).gather(position))
    left_out = answers.read.left_out.with_columns(file.str.replace(r" \d+$", ""), original=original)
    return {"tally": (answers.read.tally, copies), "left_out": left_out}


def _friends(shop: Shop) -> pl.DataFrame:
    """Each of the part's customers beside each of their friends, wherever those are."""
    assert shop.activity is not None and shop.strangers is not None
    people = pl.concat([shop.ids, shop.strangers])
    one, two = friendships(shop.activity)
    customer, friend = np.concatenate([one, two]), np.concatenate([two, one])
    ours = customer < len(shop.ids)
    return pl.DataFrame({"customer": people[customer[ours]], "friend": people[friend[ours]]})
