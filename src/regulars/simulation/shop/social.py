"""The simulated shop's activity log and friend network, and the tiers that they earn."""

import numpy as np
import polars as pl

from regulars.arrays import Ints
from regulars.simulation.shop.design import STATUS_WINDOW, ShopDesign
from regulars.simulation.shop.people import People, poisson_events

YEARLY_RATES = {
    "login": 8.0,
    "review": 4.0,
    "friend": 2.5,
    "share": 1.0,
    "message": 1.0,
    "network": 0.5,
    "referral": 0.3,
    "profile": 0.3,
}
_BETWEEN_TWO = ("friend", "share", "message", "referral")


def draw_activity(
    design: ShopDesign, people: People, item_ids: pl.Series, rng: np.random.Generator
) -> pl.DataFrame:
    """customer, day, action, other, item_id, rating, success."""
    stop = np.minimum(people.left, design.end)
    parts = []
    for action, yearly in YEARLY_RATES.items():
        taste = rng.gamma(2.0, 0.5, design.size)
        rate = people.sociability * taste * yearly / 365
        who, when = poisson_events(rng, rate, people.joined, stop)
        events = pl.DataFrame({"customer": who, "day": when.astype(np.int32)})
        if action in _BETWEEN_TWO:
            events = _paired(events.with_columns(when=when).sort("when").drop("when"))
        if action == "review":
            events = events.with_columns(
                item_id=item_ids.gather(rng.integers(0, len(item_ids), events.height)),
                rating=rng.choice([1, 2, 3, 4, 5], events.height, p=[0.04, 0.06, 0.15, 0.3, 0.45]),
            )
        if action == "referral":
            events = events.with_columns(success=(rng.random(events.height) < 0.4).astype(np.int8))
        parts.append(events.with_columns(action=pl.lit(action)))
    return pl.concat(parts, how="diagonal").sort("day", "customer", maintain_order=True)


def _paired(events: pl.DataFrame) -> pl.DataFrame:
    """Join events that follow each other in time into one between two people, once a pair."""
    later = events.gather_every(2, offset=1)
    pairs = later.with_columns(other=events["customer"].gather_every(2).head(later.height))
    ends = pl.min_horizontal("customer", "other"), pl.max_horizontal("customer", "other")
    is_new = pl.struct(low=ends[0], high=ends[1]).is_first_distinct()
    return pairs.filter(is_new & (pl.col("customer") != pl.col("other")))


def planted_tiers(design: ShopDesign, activity: pl.DataFrame, day: int) -> Ints:
    """Each customer's tier at the start of `day`."""
    past = activity.filter(pl.col("day") < day)
    reviewers = past.filter(pl.col("day") >= day - STATUS_WINDOW, action="review")["customer"]
    friendships = past.filter(action="friend")
    befriended = pl.concat([friendships["customer"], friendships["other"]])
    reviews, friends = (
        np.bincount(who.to_numpy(), minlength=design.size) for who in (reviewers, befriended)
    )
    return np.asarray(np.sum([(reviews >= r) & (friends >= f) for r, f in design.ladder], axis=0))
