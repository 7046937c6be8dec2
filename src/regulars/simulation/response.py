"""Simulated offers and purchases, with the offers of non-buyers hidden (Rizzo 2015, §3.6.1)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from regulars.arrays import Floats
from regulars.numerics.logit import sigmoid


@dataclass(frozen=True, kw_only=True)
class ResponseDesign:
    """P(buy) = σ(intercept + per_day·days_since_purchase + sensitivity·offer)."""

    intercept: float = -1.0
    per_day: float = -0.04
    sensitivity: float = 3.0
    offer: float = 1.0
    """What is offered, where anything is."""
    shares: tuple[float, ...] | Callable[[Floats], Floats] = (0.3, 0.5, 0.7)
    """The chance of the offer in each equal band of past purchases, or as a function of them."""
    recorded: float = 0.0
    """The share of non-buyers whose offer is known."""
    whole_days: bool = True
    """Without this no two rows are equal."""


def bell(past_purchases: Floats) -> Floats:
    """A chance of the offer that peaks for middling customers."""
    return np.asarray(0.1 + 0.7 * np.exp(-0.5 * ((past_purchases - 500) / 170) ** 2))


def simulate_response(
    size: int = 100_000, seed: int = 0, design: ResponseDesign | None = None
) -> tuple[pl.DataFrame, dict[str, Any]]:
    """A table of bought, offer, days_since_purchase, past_purchases and band, and the truth."""
    design = design or ResponseDesign()
    rng = np.random.default_rng(seed)
    days = rng.integers(0, 101, size) * 1.0 if design.whole_days else rng.uniform(0, 100, size)
    past = 10 * rng.integers(0, 101, size).astype(np.float64)
    bands = 3 if callable(design.shares) else len(design.shares)
    band = (past * bands / 1001).astype(np.int64)
    chance = design.shares(past) if callable(design.shares) else np.take(design.shares, band)
    offer = design.offer * (rng.random(size) < chance)
    log_odds = design.intercept + design.per_day * days + design.sensitivity * offer
    bought = rng.random(size) < sigmoid(log_odds)
    is_recorded = bought | (rng.random(size) < design.recorded)
    table = pl.DataFrame(
        {
            "bought": bought.astype(np.int8),
            "offer": pl.Series(np.where(is_recorded, offer, np.nan), nan_to_null=True),
            "days_since_purchase": days,
            "past_purchases": past,
            "band": band,
        }
    )
    return table, {
        "sensitivity": design.sensitivity,
        "intercept": design.intercept,
        "coefficients": {"days_since_purchase": design.per_day},
        "offer_shares": [float(chance[band == b].mean()) for b in np.unique(band)],
    }
