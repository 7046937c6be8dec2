"""What one stage hands to `run`, and through it to the next stage."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeAlias, TypeVar

import polars as pl

from regulars.arrays import Floats, Ints

Section: TypeAlias = dict[str, Any]
"""One section of summary.json. Beside its figures, a stage's section holds the plain sentences that
the terminal and the report show: `answer`, `trust`, `next` and a list of `notes`."""

Model = TypeVar("Model")


@dataclass(frozen=True)
class Stage(Generic[Model]):
    summary: Section
    model: Model
    """Its section of model.json: frozen dataclasses, arrays and plain values; no customer data."""
    columns: pl.DataFrame | None = None
    """Its columns of the customer list: a row for each of `Shop.ids` or each input row, no id."""
    files: Mapping[str, str] = field(default_factory=dict)
    """Further text files to write, by name."""


@dataclass(frozen=True)
class Tiering:
    """A ladder as the later stages need it. Tier 0 is the lowest."""

    names: tuple[str, ...]
    on: Callable[[int], Ints]
    """A day to each customer's tier at the end of it, (customers,); 0 before a first purchase."""


@dataclass(frozen=True)
class Demand:
    """The response to an offer, as the choice of rewards needs it."""

    verdict: str
    log_odds: Floats | None  # (customers,) of buying within the window from today, with no offer
    sensitivity: Floats  # (tiers,) per unit of offer: log-odds or, without those, log purchases
    lasting: float  # share of the added purchases that is not merely brought forward, 0 to 1
    sensitivity_draws: Floats  # (draws, tiers) from the estimate's sampling distribution
    lasting_draws: Floats  # (draws,) paired with `sensitivity_draws`
    lasting_is_measured: bool  # False while three windows have not passed since the offers
    offer_range: tuple[float, float]  # lowest and highest offer observed
    window: int  # days
    bend: float = 0.0  # an offer r acts as r + bend × hump(r)
    bend_draws: Floats | float = 0.0  # (draws,) paired with `sensitivity_draws`
