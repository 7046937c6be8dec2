"""What is planted in a simulated shop."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

import numpy as np

from regulars.arrays import Floats
from regulars.tables import day_of

TIER_NAMES = ("Member", "Silver", "Gold")
STATUS_PERIOD = 120
"""A customer's tier is set every this many days, counted back from the last day..."""
STATUS_WINDOW = 365
"""...from their friends, and their reviews over this many days before."""


@dataclass(frozen=True, kw_only=True)
class ShopDesign:
    size: int = 20_000
    seed: int = 0
    last_day: date = date(2026, 9, 30)
    days: int = 1095
    margin: float = 0.4
    yearly_purchases: float = 2.0
    """Mean rate of an active Member."""
    holiday_peak: float = 2.0
    """How many times busier the shop is in mid-December."""
    ladder: tuple[tuple[int, int], tuple[int, int]] = ((2, 2), (5, 4))
    """Reviews and friends that Silver and Gold need."""
    tier_lift: tuple[float, float, float] = (1.0, 2.5, 6.0)
    """Each tier's purchase rate as a multiple of a Member's."""
    coupon: Literal["random", "aimed", "none"] = "random"
    """`aimed` gives the larger offers to customers with higher purchase rates."""
    offers: tuple[float, ...] = (0.0, 0.05, 0.1, 0.2)
    coupon_days_ago: int = 120
    offer_window: int = 30
    sensitivity: float | tuple[float, float, float] = 4.0
    """An offer r multiplies the purchase rate by exp(sensitivity · r); one value or one a tier.
    The log-odds of buying at all within a window move somewhat more."""
    brought_forward: float = 0.0
    """Share of an offer's added purchases that are taken from the next two windows."""

    @property
    def end(self) -> int:
        """The first day after the history."""
        return day_of(self.last_day) + 1

    @property
    def start(self) -> int:
        return self.end - self.days

    def busyness(self, days: Floats) -> Floats:
        """The calendar's multiplier of every purchase rate: a holiday peak and busier weekends."""
        from_peak = (days - day_of(date(2000, 12, 12)) + 182.6) % 365.2425 - 182.6
        holiday = 1 + (self.holiday_peak - 1) * np.exp(-0.5 * (from_peak / 14) ** 2)
        is_weekend = (days + 3) % 7 >= 5
        return np.asarray(holiday * np.where(is_weekend, 1.2, 0.92))
