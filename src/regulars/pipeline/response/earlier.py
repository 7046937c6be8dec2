"""What was known of customers on the eve of their own days, for any number of different days."""

from dataclasses import dataclass

import numpy as np

from regulars.arrays import Bools, Floats, Ints
from regulars.numerics.ordering import timeline
from regulars.pipeline.handover import Tiering
from regulars.tables import Shop

LAST_YEAR = "their purchases in the year before"

_TIER_WORK = 6_000_000
"""Rows of history that may be read, over all days, to work out past tiers."""


@dataclass(frozen=True)
class Timeline:
    """Dated events of all customers on one sorted line, so that counting them is a search."""

    line: Ints  # (events,) customer·2³² + day
    starts: Ints  # (customers,) the place of each one's first event

    @classmethod
    def of(cls, customer: Ints, day: Ints, customers: int) -> "Timeline":
        counts = np.bincount(customer, minlength=customers)
        line = timeline(customer, day)
        line.sort()
        return cls(line, np.cumsum(counts) - counts)

    def before(self, customer: Ints, day: Ints) -> Ints:
        """The place of the customer's first event on or after the day."""
        return np.searchsorted(self.line, timeline(customer, day))

    def any_before(self, customer: Ints, day: Ints) -> Bools:
        return self.before(customer, day) > self.starts[customer]

    def days_since(self, customer: Ints, day: Ints, place: Ints) -> Ints:
        return np.asarray(timeline(customer, day) - self.line[place])


@dataclass(frozen=True)
class Past:
    purchases: Timeline  # as known today
    sales: Timeline  # as each stood on its own day, so that a later refund cannot reach back
    spent: Floats | None  # (sales + 1,) running total along the line
    discounted: Floats | None  # (sales + 1,) running count of those with a discount
    activity: Timeline | None

    @classmethod
    def of(cls, shop: Shop) -> "Past":
        size, log = len(shop.ids), shop.activity
        sales = shop.ledger.sales if shop.ledger else shop.purchases
        purchases = Timeline.of(shop.purchases.customer, shop.purchases.day, size)
        activity = None
        if log is not None and not log.is_empty():
            activity = Timeline.of(log["customer"].to_numpy(), log["day"].to_numpy(), size)
        return cls(
            purchases,
            Timeline.of(sales.customer, sales.day, size) if shop.ledger else purchases,
            None if sales.amount is None else np.r_[0, np.cumsum(sales.amount)],
            None if sales.discount is None else np.r_[0.0, np.cumsum(sales.discount > 0)],
            activity,
        )

    def measures(self, customer: Ints, day: Ints, window: int) -> dict[str, Floats]:
        """Logs of what each customer had done before their `day`, by which they had bought.

        The names are as a sentence would use them.
        """
        sales = self.sales
        first, now = sales.starts[customer], sales.before(customer, day)
        year_ago = sales.before(customer, day - 365)
        same_season = sales.before(customer, day - 365 + min(window, 365)) - year_ago
        purchases = now - first
        silence = sales.days_since(customer, day, now - 1)
        age = sales.days_since(customer, day, first)
        found: dict[str, Floats | Ints] = {
            "their number of purchases": purchases,
            "their latest purchases": now - sales.before(customer, day - 3 * window),
            LAST_YEAR: now - year_ago,
            "their purchases at that time last year": same_season,
            "the time since their last purchase": silence,
            "how long they had been customers": age,
            "how overdue their next purchase was": silence * (purchases - 1) / (age - silence + 30),
        }
        if self.spent is not None:
            since = np.array([first, now - 1])
            spent, latest = np.maximum(self.spent[now] - self.spent[since], 0).round(2)
            found["their spend"] = spent
            found["the size of their orders"] = spent / purchases
            found["the size of their last order"] = latest
        if self.discounted is not None:
            found["their use of discounts"] = self.discounted[now] - self.discounted[first]
        if log := self.activity:
            now = log.before(customer, day)
            for span, days in (("week", 7), ("month", 30), ("year", 365)):
                actions = now - log.before(customer, day - days)
                found[f"their activity in the {span} before"] = actions
        measures = {name: np.log(values + 1.0) for name, values in found.items()}
        measures["whether they had just bought"] = (silence <= window) * 1.0
        measures["whether they had lapsed"] = np.minimum(silence, 365) / 365
        return measures


def tiers_before(shop: Shop, tiering: Tiering, customer: Ints, day: Ints) -> tuple[Ints, int]:
    """Each row's tier on the eve of its day, and the most days by which any is out of date.

    A day's tiers take a pass over the whole history. Where there are too many days for that, a row
    takes the tier of the latest of a few days, and never of a day after its own.
    """
    tier = np.zeros(len(day), np.int64)
    if len(tiering.names) == 1:
        return tier, 0
    days = np.unique(day)
    work = 50_000 + len(shop.purchases.day) + (0 if shop.activity is None else len(shop.activity))
    passes = max(2, _TIER_WORK // work)
    if len(days) > passes:
        days = np.unique(np.quantile(day, np.arange(passes) / passes, method="lower"))
    turn = np.searchsorted(days, day, side="right") - 1
    for number, when in enumerate(days):
        rows = turn == number
        tier[rows] = tiering.on(int(when) - 1)[customer[rows]]
    return tier, int((day - days[turn]).max())
