"""Two features that say whether a customer is still around.

A logit that adds up each kind of recency cannot tell that any one sign of life is enough, or that
a month of silence means more in a daily visitor. Without these, tiers are spent on saying so.
"""

import polars as pl

_SIGNS = ("days_since_purchase", "days_since_login", "days_since_social")
_VISITS = ("purchases", "active_days", "reviews", "shares", "referrals_sent", "networks")
_PRIOR_DAYS = 30  # with one visit, so that a newcomer's pace is not taken from a day or two


def with_silence(features: pl.DataFrame, window: int) -> pl.DataFrame:
    """Add `missed_visits`, which the silence would have held at the customer's own pace, and with
    activity `days_since_seen`."""
    signs = [name for name in _SIGNS if name in features.columns]
    visits = pl.sum_horizontal(name for name in _VISITS if name in features.columns)
    days = pl.col("days_since_first_purchase").clip(upper_bound=window)
    silence = pl.min_horizontal(signs)
    added = {"missed_visits": silence * (visits + 1) / (days + _PRIOR_DAYS)}
    return features.with_columns(**added, **{"days_since_seen": silence} if len(signs) > 1 else {})
