"""The simulated shop's customers: when they come and go, and who they are."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from regulars.arrays import Floats, Ints
from regulars.simulation.shop.design import ShopDesign


@dataclass(frozen=True)
class People:
    """Each field has one entry a customer. Times are day numbers with fractions."""

    ids: pl.Series
    joined: Floats  # the end of the day of the first purchase
    left: Floats
    rate: Floats  # purchases a day as a Member
    basket: Floats  # mean list price of an order
    sociability: Floats  # mean 1
    traits: pl.DataFrame


def draw_people(design: ShopDesign, rng: np.random.Generator) -> People:
    size = design.size
    joined = np.sort(rng.integers(design.start, design.end, size)).astype(float) + 1
    channel = rng.choice(3, size, p=[0.5, 0.3, 0.2])
    dropout = rng.gamma(1.0, np.array([1.0, 1.4, 0.6])[channel] / 900)
    age = pl.Series(np.clip(rng.normal(41, 13, size), 18, 90).astype(int))
    return People(
        ids=("C" + pl.int_range(1, size + 1, eager=True).cast(pl.String).str.zfill(7)),
        joined=joined,
        left=joined + rng.exponential(1 / dropout),
        rate=rng.gamma(1.5, design.yearly_purchases / 365 / 1.5, size),
        basket=rng.lognormal(np.log(48), 0.4, size),
        sociability=rng.gamma(1.5, 1 / 1.5, size),
        traits=pl.DataFrame(
            {
                "channel": pl.Series(["search", "social", "referral"]).gather(channel),
                "region": pl.Series(["north", "south", "east", "west"]).gather(
                    rng.integers(0, 4, size)
                ),
                "age": age.scatter(np.flatnonzero(rng.random(size) < 0.15), None),
            }
        ),
    )


def poisson_events(
    rng: np.random.Generator, rate: Floats, start: Floats, stop: Floats
) -> tuple[Ints, Floats]:
    """Who and when, for a Poisson process at each `rate` between each `start` and `stop`."""
    length = np.maximum(stop - start, 0)
    who = np.repeat(np.arange(len(rate)), rng.poisson(rate * length))
    return who, start[who] + rng.random(len(who)) * length[who]
