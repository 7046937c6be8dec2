"""One suggested action for each customer. These are rules of thumb, not measured effects."""

import numpy as np
import polars as pl

from regulars.tables import Purchases

NEW_FOR_DAYS = 30
QUIET_AFTER_DAYS = 90
QUIET_AFTER_GAPS = 3
LOST_AFTER_DAYS = 730
NEARLY_THERE = 0.6

ACTIONS = {
    "welcome": "welcome {}",
    "nudge to the next tier": "nudge {} to the next tier",
    "win back": "win back {}",
    "leave alone": "leave {} alone",
}
"""Each action, and how it is said of some customers."""

_ALONE = "leave alone"
_REPEATED, _SILENCE, _QUIET = pl.col("purchases") > 1, pl.col("silence"), pl.col("quiet")
_RULES = (
    (~_REPEATED & (_SILENCE < NEW_FOR_DAYS), "welcome", "first purchase in the last 30 days"),
    (_SILENCE > LOST_AFTER_DAYS, _ALONE, "no purchase for over two years"),
    (_REPEATED & _QUIET, "win back", "a repeat buyer who has gone quiet"),
    (_QUIET, _ALONE, "bought once and has gone quiet"),
    (pl.col("progress") >= NEARLY_THERE, "nudge to the next tier", "close to the next tier"),
    (_REPEATED, _ALONE, "a repeat buyer who has not gone quiet"),
    (pl.lit(True), _ALONE, "bought once; too early to tell"),
)


def habits(purchases: Purchases, today: int, p_active: pl.Series | None, size: int) -> pl.DataFrame:
    """purchases, silence (days) and quiet, for customers 0 to `size` - 1.

    A customer is quiet if they have more likely left than not, or if they have been silent for
    90 days and for three times their own usual gap. The second rule serves shops where the
    forecast finds no dropout, and those with no forecast.
    """
    count = np.bincount(purchases.customer, minlength=size)
    last = np.maximum(np.cumsum(count) - 1, 0)
    first = np.minimum(last - count + 1, last)
    silence = today - purchases.day[last]
    gap = (purchases.day[last] - purchases.day[first]) / np.maximum(count - 1, 1)
    quiet = silence >= np.where(
        count > 1, np.maximum(QUIET_AFTER_DAYS, QUIET_AFTER_GAPS * gap), 365
    )
    if p_active is not None:
        quiet |= (p_active.fill_null(1) < 0.5).to_numpy() & (silence >= NEW_FOR_DAYS)
    return pl.DataFrame({"purchases": count, "silence": silence, "quiet": quiet & (count > 0)})


def suggest_actions(habit: pl.DataFrame, progress: pl.Series | None) -> pl.DataFrame:
    """action and action_reason, by the first rule that fits. `progress` is toward the next tier."""
    conditions, actions, reasons = zip(*_RULES, strict=True)
    facts = habit.with_columns(progress=pl.lit(0.0) if progress is None else progress)
    rule = facts.select(
        pl.coalesce(pl.when(fits).then(number) for number, fits in enumerate(conditions))
    ).to_series()
    return pl.DataFrame(
        {
            "action": pl.Series(actions, dtype=pl.Enum([*ACTIONS])).gather(rule),
            "action_reason": pl.Series(reasons, dtype=pl.Enum(reasons)).gather(rule),
        }
    )
