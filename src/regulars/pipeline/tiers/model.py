"""A fitted ladder as model.json holds it, with the names that the core does without."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from regulars.arrays import Floats, Ints
from regulars.pipeline.columns import column
from regulars.pipeline.tiers.inputs import Input, numbers
from regulars.tiers.customers import Customers
from regulars.tiers.fitted import Fitted
from regulars.tiers.ladder import Ladder
from regulars.tiers.terms import Term

NAMES = ("Member", "Silver", "Gold", "Platinum", "Diamond", "Elite")
POINTS = "points"


@dataclass(frozen=True)
class Rule:
    """A customer is in the highest tier whose requirements they meet."""

    names: tuple[str, ...]
    requires: tuple[dict[str, int | float], ...]  # for each tier, the least of each measure
    points: dict[str, int | float] | None = None  # for a unit of each; tiers then ask for a total

    @property
    def asked(self) -> list[str]:
        return list(dict.fromkeys(name for needs in self.requires for name in needs))

    @property
    def measures(self) -> list[str]:
        return list(self.points or self.asked)

    def ladder(self) -> Ladder:
        thresholds = [[needs.get(name, -np.inf) for name in self.asked] for needs in self.requires]
        points = np.array(list(self.points.values()), dtype=float) if self.points else None
        return Ladder(np.array(thresholds, dtype=float)[1:], points)

    def values(self, table: pl.DataFrame) -> list[Floats]:
        return [
            numbers(column(table, name, "The model")).cast(pl.Float64).to_numpy()
            for name in self.measures
        ]

    def tier_of(self, table: pl.DataFrame) -> Ints:
        if len(self.names) == 1:
            return np.zeros(table.height, dtype=np.int8)
        return self.ladder().tier_of(self.values(table))


@dataclass(frozen=True)
class TierModel:
    rule: Rule
    inputs: tuple[Input, ...]
    terms: tuple[Term, ...]  # a term's feature is a position in `inputs`
    coefficients: Floats  # (tiers, choices, 1 + terms)
    categories: tuple[str, ...] = ()  # of a choice among several
    window_days: int | None = None  # of a shop: the days that measures count
    future_days: int | None = None  # and those in which the logits foretell a purchase

    def chances(self, table: pl.DataFrame) -> Floats:
        """Of each choice, (choices, rows)."""
        columns = [*(source.values(table) for source in self.inputs), *self.rule.values(table)]
        measures = tuple(range(len(self.inputs), len(columns)))
        fitted = Fitted(measures, self.rule.ladder(), self.terms, self.coefficients)
        rows = np.arange(table.height)
        return fitted.chances(Customers(columns, rows, rows))


def rule_of(ladder: Ladder, measures: Sequence[str]) -> Rule:
    asked, points = measures, None
    if ladder.points is not None and ladder.tiers > 1:
        asked = [POINTS]
        points = {m: plain(w) for m, w in zip(measures, ladder.points, strict=True) if w > 0}
    requires = [
        {name: plain(least) for name, least in zip(asked, row, strict=True) if least > -np.inf}
        for row in ladder.thresholds
    ]
    return Rule(NAMES[: ladder.tiers], ({}, *requires), points)


def model_of(fitted: Fitted, inputs: Sequence[Input], categories: tuple[str, ...]) -> TierModel:
    """Keeps only the inputs that the logits use, so that scoring asks for no others."""
    used = sorted({term.feature for term in fitted.terms})
    return TierModel(
        rule_of(fitted.ladder, [inputs[j].column for j in fitted.measures]),
        tuple(inputs[j] for j in used),
        tuple(replace(term, feature=used.index(term.feature)) for term in fitted.terms),
        fitted.coefficients,
        categories,
    )


def plain(value: float) -> int | float:
    """5 rather than 5.0."""
    return int(value) if value == round(value) and abs(value) < 2**53 else float(value)
