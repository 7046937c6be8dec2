"""What a shop's ladder may ask for."""

from collections.abc import Sequence

import polars as pl

from regulars.errors import InputError
from regulars.history import features
from regulars.phrases import suggest
from regulars.tables import Shop

# What a customer can see and act on.
SOCIAL_MEASURES = ("reviews", "friends", "shares", "referrals", "messages", "networks")
BUYING_MEASURES = ("purchases", "spend")

# These fall with activity, depend on what others do, or are not amounts.
_NOT_MEASURES = (
    "days_since_purchase",
    "days_since_login",
    "days_since_social",
    "days_since_seen",
    "missed_visits",
    "friends_spend",
    "rating_of_items",
    "known",
    "interested",
)


def offered_measures(by: Sequence[str], columns: Sequence[str]) -> list[list[str]]:
    """The sets of measures to choose from, in order of preference."""
    if by:
        _check(by, columns, "--by")
        return [list(dict.fromkeys(by))]
    social, buying = (
        [m for m in kind if m in columns] for kind in (SOCIAL_MEASURES, BUYING_MEASURES)
    )
    return [social, social + buying] if social else [buying]


def measures_on(
    shop: Shop, day: int, window: int | None, names: list[str], wanted_by: str
) -> pl.DataFrame:
    """Each customer's measures over the `window` days up to `day`, and whether they are `known`."""
    table = features(shop, day, window, only=names)
    if any(name not in table.columns or name in _NOT_MEASURES for name in names):
        _check(names, features(shop, day, window).columns, wanted_by)
    return table


def _check(names: Sequence[str], columns: Sequence[str], wanted_by: str) -> None:
    usable = [name for name in columns if name not in _NOT_MEASURES]

    def remedy(name: str) -> str:
        if name in _NOT_MEASURES:
            return "does not grow with a customer's own activity. Ask for purchases, say."
        if name in SOCIAL_MEASURES:
            return "needs --activity, with actions of that kind."
        if name == "spend":
            return "needs amounts in the orders."
        return f"these files do not give. {suggest(name, usable)}"

    if unusable := [name for name in names if name not in usable]:
        raise InputError(*(f'{wanted_by} asks for "{n}", which {remedy(n)}' for n in unusable))
