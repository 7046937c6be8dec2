"""One row per customer as of a day, from dated facts only."""

from collections.abc import Collection

import polars as pl

from regulars.history import buying, items, social
from regulars.history.columns import tally
from regulars.history.purchases import purchases_until
from regulars.options.reading import InterestOptions
from regulars.tables import Shop

_USUAL_INTEREST = InterestOptions()


def features(
    shop: Shop,
    day: int,
    window: int | None = None,
    interest: InterestOptions = _USUAL_INTEREST,
    only: Collection[str] | None = None,
) -> pl.DataFrame:
    """A row for each of `shop.ids`, as known at the end of `day`.

    Counts and sums cover the `window` days up to and including `day`, or all time. Friends and the
    days since something look back without limit; the days are null if it never happened. `known`
    says who had bought by then. The columns do not depend on `day`. With `only`, they are `known`
    and those of the named ones that the inputs allow.
    """

    def wanted(*starts: str) -> bool:
        return only is None or any(name.startswith(starts) for name in only)

    customers = len(shop.ids)
    after = -1 if window is None else day - window
    purchases = purchases_until(shop, day)
    span = buying.span(purchases, customers)
    table = buying.totals(purchases, customers, after).with_columns(
        days_since_purchase=day - span["last"],
        days_since_first_purchase=day - span["first"],
        known=span["first"].is_not_null(),
    )
    lines = pl.DataFrame()
    if wanted("category_", "rating_of_items"):
        lines = items.lines_on(shop, day, after)
    if shop.activity is not None:
        log = shop.activity if day >= shop.today else shop.activity.filter(pl.col("day") <= day)
        if wanted("days_since_login", "days_since_social", "active_days", "interested"):
            table = table.with_columns(
                social.engagement(log, customers, day, interest.interested_window)
            )
        actions = social.actions_in(log)
        if only is not None:
            actions = sorted(set(actions) & set(map(social.action_behind, only)))
        table = table.with_columns(social.activity_counts(log, customers, after, actions))
        if wanted("friends"):
            spend = table["spend"].to_numpy() if "spend" in table.columns else None
            table = table.with_columns(social.friend_columns(log, customers, spend))
        table = table.with_columns(items.item_ratings(lines, log, table["known"]))
    table = table.with_columns(items.category_mix(lines, customers))
    if wanted("interested"):
        lately = purchases.customer[purchases.day > day - interest.interested_window]
        recent = pl.Series(tally([lately], customers))
        table = table.with_columns(interested=_interested(table, recent, interest))
    table = table.drop("social_actions", strict=False)
    return table if only is None else table[[c for c in table.columns if c in {*only, "known"}]]


def _interested(table: pl.DataFrame, purchases: pl.Series, interest: InterestOptions) -> pl.Series:
    """Who has made enough recent `purchases`, and been active enough as far as the log can tell."""
    interested = table["known"] & (purchases >= interest.interested_purchases)
    needs = {
        "active_days": interest.interested_active_days,
        "social_actions": interest.interested_social,
    }
    for name in needs.keys() & table.columns:
        interested &= table[name] >= needs[name]
    return interested
