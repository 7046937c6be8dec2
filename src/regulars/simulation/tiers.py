"""A simulated table of customers with a planted ladder."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from regulars.numerics.logit import softmax

MEASURES = ("reviews", "friends", "shares", "referrals", "messages", "networks")
CATEGORIES = ("books", "games", "music", "toys")


@dataclass(frozen=True, kw_only=True)
class TierDesign:
    size: int = 20_000
    seed: int = 0
    ladder: tuple[tuple[int, ...], ...] = ((2, 3), (5, 6))
    """For each tier above the lowest, the least of each measure. Measures are equally likely to
    take each of `levels` values from 0."""
    levels: int = 10
    features: int = 3
    """Standard normal features beside the measures."""
    contrast: float = 1.0
    """The step in log-odds from tier to tier. Slopes differ by a third of it; 0 plants nothing."""
    categories: int = 1
    """More than one makes the outcome a choice among them, or "none"."""


def simulate_tiers(design: TierDesign) -> tuple[pl.DataFrame, dict[str, Any]]:
    """The measures, features x1, x2, … and `bought`; and the truth."""
    rng = np.random.default_rng(design.seed)
    ladder = np.array(design.ladder)
    names = MEASURES[: ladder.shape[1]]
    measures = rng.integers(0, design.levels, (len(names), design.size))
    features = rng.normal(size=(design.features, design.size))
    tier = (measures >= ladder[..., None]).all(axis=1).sum(axis=0)

    shape = (len(ladder) + 1, design.categories, design.features)
    slopes = rng.normal(0, 0.4, shape[1:]) + design.contrast / 3 * rng.normal(size=shape)
    intercepts = -1.0 + design.contrast * (np.arange(shape[0]) - len(ladder) / 2)
    log_odds = np.zeros((design.categories, design.size))
    for k in range(shape[0]):
        log_odds[:, tier == k] = intercepts[k] + slopes[k] @ features[:, tier == k]
    chose = (rng.random(design.size) < softmax(log_odds)[0].cumsum(axis=0)).sum(axis=0)
    labels = pl.Series(
        [0, 1] if design.categories == 1 else ["none", *CATEGORIES[: shape[1]][::-1]]
    )

    columns = dict(zip(names, measures, strict=True))
    columns |= {f"x{j}": feature for j, feature in enumerate(features, start=1)}
    truth = {
        "requires": [
            {},
            *({n: t for n, t in zip(names, row, strict=True) if t} for row in design.ladder),
        ],
        "customers": np.bincount(tier, minlength=shape[0]).tolist(),
        "intercepts": intercepts.tolist(),
        "slopes": slopes.tolist(),
    }
    return pl.DataFrame(columns).with_columns(bought=labels.gather(chose)), truth
