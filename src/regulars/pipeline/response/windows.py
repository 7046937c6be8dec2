"""The offers of a shop's file that can be judged, each with its window of days."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from regulars.arrays import Bools, Floats, Ints
from regulars.pipeline.response.earlier import Timeline
from regulars.response.balance import centred, check_balance

NOT_OVER = "the window is not over"
OVERLAPS = "the window overlaps another"
NO_CONTRAST = "everyone comparable got the same offer that day"

_FEWEST_IN_STRATUM = 40
"""Days with fewer offers than this are compared together with the next."""
_NEVER = 2**30


@dataclass(frozen=True)
class Windows:
    """A row for each offer that is kept, sorted by customer and day."""

    customer: Ints
    day: Ints
    offer: Floats
    stratum: Ints  # offers are compared only within one: same date, and same previous offer
    followed: Bools  # three windows have passed with no other offer
    left_out: dict[str, int]
    is_selected: bool  # whether an offer came too soon after another depended on what that one was


def offer_windows(offers: pl.DataFrame, sales: Timeline, window: int, today: int) -> Windows:
    """A window runs from the day of its offer for `window` days."""
    given = offers.select("customer", pl.col("day").cast(pl.Int64), "offer").sort(pl.all())
    customer, day, offer = (given[name].to_numpy() for name in given.columns)
    gap = np.where(np.diff(customer) == 0, np.diff(day), _NEVER)
    since, until = np.r_[_NEVER, gap], np.r_[gap, _NEVER]
    # Arms that stay the same from one mailing to the next differ by the first mailing's effect.
    previous = np.where(since < _NEVER, np.roll(offer, 1), -1.0)
    stratum = _strata(day, previous)

    kept = np.ones(len(day), bool)
    left_out: dict[str, int] = {}

    def leave_out(reason: str, rows: Bools) -> None:
        left_out[reason] = left_out.get(reason, 0) + int((kept & rows).sum())
        kept[rows] = False

    # Of those who had never bought, only the ones who went on to buy are in the orders.
    leave_out("the customer had not bought before", ~sales.any_before(customer, day))
    leave_out(NOT_OVER, day + window - 1 > today)
    leave_out(OVERLAPS, (since < window) | (until == 0))
    soon = until < window
    is_selected = soon[kept].any() and (
        check_balance(offer[kept], {"soon": soon[kept] * 1.0}, stratum[kept]).worst is not None
    )
    leave_out(OVERLAPS, soon)
    scatter = np.bincount(
        stratum[kept], centred(offer[kept], stratum[kept]) ** 2, stratum.max() + 1
    )
    leave_out(NO_CONTRAST, (scatter < 1e-12)[stratum])
    followed = (until >= 3 * window) & (day + 3 * window - 1 <= today)
    return Windows(
        customer[kept],
        day[kept],
        offer[kept],
        stratum[kept],
        followed[kept],
        {reason: rows for reason, rows in left_out.items() if rows},
        bool(is_selected),
    )


def _strata(day: Ints, previous: Floats) -> Ints:
    """A number for each date, or run of thin dates, and previous offer."""
    sizes = np.bincount(day - day.min())
    block, filled = np.zeros(len(sizes), np.int64), _FEWEST_IN_STRATUM
    for place, size in enumerate(sizes.tolist()):
        is_new = size > 0 and max(filled, size) >= _FEWEST_IN_STRATUM
        block[place], filled = is_new, size if is_new else filled + size
    whole_percent = np.rint(100 * previous).astype(np.int64).clip(-1, 100) + 1
    code = np.cumsum(block)[day - day.min()] * 102 + whole_percent
    stratum: Ints = (np.cumsum(np.bincount(code) > 0) - 1)[code]
    return stratum
