"""Options for reading a shop's files and describing its customers."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

from regulars.options.declare import Source, option


@dataclass(frozen=True, kw_only=True)
class SpellingOptions:
    """What the files themselves may leave open."""

    date_format: str | None = option(
        None, "How dates are spelt, such as %d/%m/%Y, where that is unclear.", metavar="FORMAT"
    )
    decimal: Literal["point", "comma"] | None = option(
        None, "The decimal mark, where a column such as 1.234 could be read either way."
    )
    encoding: str = option("utf-8", "Encoding of text files, such as cp1252.", metavar="NAME")


@dataclass(frozen=True, kw_only=True)
class ReadingOptions(SpellingOptions):
    activity: Source = option(
        None, "Logins, reviews, friends and so on: customer_id, date, action.", metavar="FILE"
    )
    customers: Source = option(
        None, "Traits: customer_id, last_active (optional) and any others.", metavar="FILE"
    )
    items: Source = option(None, "Catalogue: item_id, category and any statistics.", metavar="FILE")
    offers: Source = option(
        None, "What each customer was offered: customer_id, date, offer.", metavar="FILE"
    )
    until: date | None = option(
        None, "Treat this day as today. Default: the last day in the orders.", metavar="DATE"
    )
    min_gap: int = option(
        0,
        "A purchase at most this many days after the last kept one is a duplicate.",
        metavar="DAYS",
        least=0,
        most=3660,
    )
    max_purchases: int | None = option(
        None, "Leave out customers with more purchases, as resellers.", metavar="N", least=1
    )
    customer_column: str | None = option(None, "The orders' customer column.", metavar="COL")
    date_column: str | None = option(None, "The orders' date column.", metavar="COL")
    amount_column: str | None = option(None, "The orders' amount column, or none.", metavar="COL")
    quantity_column: str | None = option(
        None, "The orders' quantity column, where the amount is a unit price.", metavar="COL"
    )
    discounts: Literal["money", "share"] | None = option(
        None, "What the orders' discount column holds, where 0.25 could be either."
    )
    currency: str | None = option(
        None, "Keep only the orders in this currency, where there are several.", metavar="CODE"
    )


@dataclass(frozen=True, kw_only=True)
class InterestOptions:
    """Who counts as "interested" (Rizzo 2015, definition 1.3)."""

    interested_window: int = option(
        120, "Recent days that decide who is interested.", metavar="DAYS", least=1, most=36600
    )
    interested_purchases: int = option(1, "Purchases needed in those days.", metavar="N", least=0)
    interested_social: int = option(
        1, "Social actions needed, if the activity has any.", metavar="N", least=0
    )
    interested_active_days: int = option(
        2, "Days with a login needed, if the activity has any.", metavar="N", least=0
    )
