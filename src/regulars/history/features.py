"""One row per customer as of a day, from dated facts only."""

import polars as pl

from regulars.history import buying, items, social
from regulars.history.columns import tally
from regulars.history.purchases import purchases_until
from regulars.options.reading import InterestOptions
from regulars.tables import Shop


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
    after = -1 if window is None else day - window
    purchases = purchases_until(shop, day)
    span = buying.span(purchases, customers)
    table = buying.totals(purchases, customers, after).with_columns(
        days_since_purchase=day - span["last"],
        days_since_first_purchase=day - span["first"],
        known=span["first"].is_not_null(),
    )
    lately = purchases.day > day - interest.interested_window
    recent = tally([purchases.customer[lately]], customers)
    lines = items.lines_on(shop, day, after)
    interested = pl.col("known") & pl.Series(recent >= interest.interested_purchases)
    if shop.activity is not None:
        activity = shop.activity.filter(pl.col("day") <= day)
        spend = table["spend"].to_numpy() if "spend" in table.columns else None
        table = table.with_columns(
            *social.engagement(activity, customers, day, interest.interested_window),
            *social.activity_counts(activity, customers, after),
            *social.friend_columns(activity, customers, spend),
            *items.item_ratings(lines, activity, customers),
        )
    table = table.with_columns(items.category_mix(lines, customers))
    needs = {
        "active_days": interest.interested_active_days,
        "social_actions": interest.interested_social,
    }
    for name in needs.keys() & table.columns:
        interested &= pl.col(name) >= needs[name]
    return table.with_columns(interested=interested).drop("social_actions", strict=False)
