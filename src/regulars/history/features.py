"""One row per customer as of a day, from dated facts only."""

import polars as pl

from regulars.history import buying, social
from regulars.history.purchases import purchases_until
from regulars.options.reading import InterestOptions
from regulars.tables import Shop

_LONG_AGO = -(10**6)


def features(
    shop: Shop,
    day: int,
    window: int | None = None,
    interest: InterestOptions = InterestOptions(),  # noqa: B008
) -> pl.DataFrame:
    """A row for each of `shop.ids`, as known at the end of `day`.

    Counts and sums cover the `window` days up to and including `day`, or all time. Friends and the
    days since something look back without limit; the days are null if it never happened. `known`
    says who had bought by then. The columns do not depend on `day`.
    """
    customers = len(shop.ids)
    after = _LONG_AGO if window is None else day - window
    purchases = purchases_until(shop, day)
    span = buying.span(purchases, customers)
    table = buying.totals(purchases, customers, after).with_columns(
        days_since_purchase=day - span["last"],
        days_since_first_purchase=day - span["first"],
        known=span["first"].is_not_null(),
    )
    recent = social.tally(
        [pl.Series(purchases.customer[purchases.day > day - interest.interested_window])], customers
    )
    interested = pl.col("known") & pl.Series(recent >= interest.interested_purchases)
    if shop.activity is not None:
        activity = shop.activity.filter(pl.col("day") <= day)
        spend = table["spend"].to_numpy() if "spend" in table.columns else None
        table = table.with_columns(
            *social.engagement(activity, customers, day, interest.interested_window),
            *social.activity_counts(activity, customers, after),
            *social.friend_columns(activity, customers, spend),
        )
    needs = {
        "active_days": interest.interested_active_days,
        "social_actions": interest.interested_social,
    }
    for name in needs.keys() & table.columns:
        interested &= pl.col(name) >= needs[name]
    return table.with_columns(interested=interested).drop("social_actions", strict=False)
