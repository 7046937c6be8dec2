"""Options of the response to offers."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from regulars.options.declare import Names, Shares, option

Method: TypeAlias = Literal["mle", "npm", "em", "naive"]


@dataclass(frozen=True, kw_only=True)
class ResponseOptions:
    method: Method = option(
        "mle", "How offers that were not recorded are dealt with. naive is biased, to show it."
    )
    randomised: bool = option(False, "The offers were assigned at random.")
    offer_shares: Shares | None = option(
        None, "The offers were assigned at random, in these shares.", metavar="0=0.5,0.1=0.5"
    )
    offer_depends_on: Names = option(
        (),
        "Columns that moved the chance of an offer: groups up to 20 distinct values, "
        "a smooth curve beyond.",
        metavar="COL,COL",
    )


@dataclass(frozen=True, kw_only=True)
class ResponseTableOptions:
    outcome: str = option(
        "", "Column that says who bought (0/1, yes/no, true/false).", metavar="COL"
    )
    offer: str = option(
        "", "Column of what was offered: 0 for nothing, empty where unknown.", metavar="COL"
    )
    features: Names = option(
        (), "Columns from before the offer that predict buying, used as given.", metavar="COL,COL"
    )
    tier_column: str | None = option(
        None, "Estimate a sensitivity for each tier in this column.", metavar="COL"
    )
    balance_on: Names = option(
        (),
        "More columns from before the offer on which random arms must agree. "
        "Default: those named like past_orders or recency.",
        metavar="COL,COL",
    )


@dataclass(frozen=True, kw_only=True)
class ResponseShopOptions:
    offer_window: int = option(
        30,
        "Days, from the day of an offer, in which a purchase counts.",
        metavar="DAYS",
        least=1,
        most=366,
    )
