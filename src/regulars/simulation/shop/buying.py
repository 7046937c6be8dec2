"""When the simulated shop's customers buy, with and without an offer."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from regulars.arrays import Floats, Ints
from regulars.simulation.shop.design import STATUS_PERIOD, ShopDesign
from regulars.simulation.shop.people import People, poisson_events
from regulars.simulation.shop.social import planted_tiers


@dataclass(frozen=True)
class Habits:
    """Purchase rates that follow the calendar and step with the tier of each period."""

    design: ShopDesign
    people: People
    tiers: dict[int, Ints]  # the first day of each period to every customer's tier in it
    days: Floats
    clock: Floats  # the calendar's busyness, summed up to each of `days`

    @classmethod
    def of(cls, design: ShopDesign, people: People, activity: pl.DataFrame) -> "Habits":
        periods = range(design.end, design.start - STATUS_PERIOD, -STATUS_PERIOD)
        days = np.arange(design.start, design.end + 366, dtype=float)
        return cls(
            design,
            people,
            {first: planted_tiers(design, activity, first) for first in periods},
            days,
            np.r_[0, np.cumsum(design.busyness(days[:-1]))],
        )

    def tier_on(self, day: Ints) -> Ints:
        """Each customer's tier on their own `day`."""
        period = -((day - self.design.end) // STATUS_PERIOD)
        return np.array(list(self.tiers.values()))[period, np.arange(len(day))]

    def span(self, start: Floats | int, stop: Floats | int) -> tuple[Floats, Floats]:
        """Where each customer's life between `start` and `stop` begins and ends on the clock."""
        begins, ends = np.maximum(start, self.people.joined), np.minimum(stop, self.people.left)
        return np.interp(begins, self.days, self.clock), np.interp(ends, self.days, self.clock)

    def rate(self, tier: Ints) -> Floats:
        return self.people.rate * np.take(self.design.tier_lift, tier).astype(np.float64)

    def draw(
        self, rng: np.random.Generator, start: Floats | int, stop: Floats | int, times: Floats | int
    ) -> pl.DataFrame:
        """customer and day of purchases at `times` the usual rate between `start` and `stop`."""
        parts = []
        for first, tier in self.tiers.items():
            last = min(first + STATUS_PERIOD, self.design.end)
            span = self.span(np.maximum(start, first), np.minimum(stop, last))
            who, when = poisson_events(rng, self.rate(tier) * times, *span)
            day = np.interp(when, self.clock, self.days).astype(np.int32)
            parts.append(pl.DataFrame({"customer": who, "day": day}))
        return pl.concat(parts)


def rate_lift(design: ShopDesign, tier: Ints, offer: Floats) -> Floats:
    return np.asarray(np.exp(np.broadcast_to(design.sensitivity, 3)[tier] * offer))


def draw_offers(design: ShopDesign, people: People, rng: np.random.Generator) -> pl.DataFrame:
    """customer, day, offer: one coupon, or none, for everyone who had bought by then."""
    day = design.end - design.coupon_days_ago
    who = np.flatnonzero((people.joined <= day) & (design.coupon != "none"))
    luck = rng.random(len(who))
    keenness = np.log(people.rate[who]) + luck if design.coupon == "aimed" else luck
    arm = np.argsort(np.argsort(keenness)) * len(design.offers) // max(len(who), 1)
    offer = np.array(design.offers)[arm]
    return pl.DataFrame({"customer": who, "day": np.full(len(who), day), "offer": offer})


def with_offers(
    habits: Habits, purchases: pl.DataFrame, offers: pl.DataFrame, rng: np.random.Generator
) -> pl.DataFrame:
    """customer, day, offer: the purchases once each customer has had their one offer."""
    design, window = habits.design, habits.design.offer_window
    opens, offer = np.full(design.size, design.end), np.zeros(design.size)
    opens[offers["customer"]], offer[offers["customer"]] = offers["day"], offers["offer"]
    closes = opens + window
    added = rate_lift(design, habits.tier_on(opens), offer) - 1

    who, day = purchases["customer"].to_numpy(), purchases["day"].to_numpy()
    is_next = (day >= closes[who]) & (day < closes[who] + 2 * window)
    moves = is_next & (rng.random(len(who)) < design.brought_forward * added[who] / 2)
    day = np.where(moves, opens[who] + rng.integers(0, window, len(who)), day).astype(np.int32)
    new = habits.draw(rng, opens * 1.0, closes * 1.0, added * (1 - design.brought_forward))

    both = pl.concat([purchases.with_columns(day=day), new])
    who, day = both["customer"].to_numpy(), both["day"].to_numpy()
    return both.with_columns(offer=offer[who] * ((day >= opens[who]) & (day < closes[who])))
