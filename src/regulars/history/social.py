"""The social features of Rizzo (2015), table A.2, from the activity log."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from regulars.arrays import Floats, Ints
from regulars.history.columns import mean, tally, total
from regulars.history.purchases import starts
from regulars.numerics.ordering import timeline

SOCIAL = (
    "days_since_login",
    "days_since_social",
    "active_days",
    "referrals",
    "referrals_received",
    "reviews",
    "messages",
    "shares",
    "shares_received",
    "networks",
    "friends",
    "friends_spend",
    "profile_updates",
    "referrals_sent",
    "mean_rating",
)
"""The columns that activity can add. Any other action adds a count named `action_<name>`."""

SOCIAL_ACTIONS = ("profile", "message", "review", "share", "referral", "network", "friend")

# column: the action, and whether it counts for the one who did it and for the one who received it
_COUNTS = {
    "referrals_received": ("referral", False, True),
    "reviews": ("review", True, False),
    "messages": ("message", True, True),
    "shares": ("share", True, False),
    "shares_received": ("share", False, True),
    "networks": ("network", True, False),
    "profile_updates": ("profile", True, False),
    "referrals_sent": ("referral", True, False),
}


def actions_in(activity: pl.DataFrame) -> list[str]:
    """The kinds of action that the log can hold, which decide the columns."""
    kinds = activity.schema["action"]
    found = kinds.categories if isinstance(kinds, pl.Enum) else activity["action"].unique()
    return sorted(found)


def action_behind(column: str) -> str:
    """The one action from which a count or mean is made."""
    special = {"referrals": "referral", "mean_rating": "review"}
    return (
        _COUNTS[column][0] if column in _COUNTS else special.get(column, column[len("action_") :])
    )


def activity_counts(
    activity: pl.DataFrame, customers: int, after: int, actions: Iterable[str]
) -> pl.DataFrame:
    """What each customer did and received of the `actions`, later than the day `after`."""
    done = {
        action: activity.filter(pl.col("action") == action, pl.col("day") > after)
        for action in actions
        if action not in ("login", "friend")
    }
    columns: dict[str, Ints | pl.Series] = {}
    if (sent := done.get("referral")) is not None:
        won = sent.filter("success") if "success" in sent.columns else sent
        columns["referrals"] = tally([won["customer"]], customers)
    for name, (action, own, received) in _COUNTS.items():
        sides = ["customer"] * own + ["other"] * (received and "other" in activity.columns)
        if action in done and sides:
            columns[name] = tally(done[action].select(sides), customers)
    if (reviews := done.get("review")) is not None and "rating" in activity.columns:
        columns["mean_rating"] = mean(reviews["customer"], reviews["rating"], customers)
    for action, rows in done.items():
        if action not in SOCIAL_ACTIONS:
            columns[f"action_{action}"] = tally([rows["customer"]], customers)
    return pl.DataFrame(columns)


def engagement(activity: pl.DataFrame, customers: int, day: int, recent: int) -> pl.DataFrame:
    """Days since the last login and the last social action, null if there was none.

    Also, in the `recent` days up to `day`, the `active_days` with a login and the `social_actions`.
    """
    columns: dict[str, Ints | pl.Series] = {}
    for name, kinds in (("login", ("login",)), ("social", SOCIAL_ACTIONS)):
        if not (logged := [kind for kind in actions_in(activity) if kind in kinds]):
            continue
        theirs = pl.col("action").is_in(logged) & (pl.col("customer") < customers)
        who, when = _arrays(activity, theirs, "customer", "day")
        latest = np.zeros(customers, when.dtype)
        np.maximum.at(latest, who, when)
        columns[f"days_since_{name}"] = day - pl.Series(latest).replace(0, None)
        lately = when > day - recent
        if name == "login":
            days = _distinct(timeline(who[lately], when[lately]))
            columns["active_days"] = tally([days >> 32], customers)
        else:
            columns["social_actions"] = tally([who[lately]], customers)
    return pl.DataFrame(columns)


def friendships(activity: pl.DataFrame) -> tuple[Ints, Ints]:
    """Each pair of friends once, the lower number first, whoever added whom and however often."""
    linked = (pl.col("action") == "friend") & (pl.col("customer") != pl.col("other"))
    one, two = _arrays(activity, linked, "customer", "other")
    pairs = _distinct(np.minimum(one, two).astype(np.int64) << 32 | np.maximum(one, two))
    return pairs >> 32, pairs & 0xFFFFFFFF


def friend_columns(activity: pl.DataFrame, customers: int, spend: Floats | None) -> pl.DataFrame:
    """The number of `friends`, and `friends_spend`, which needs other customers' purchases."""
    if "friend" not in actions_in(activity):
        return pl.DataFrame()
    added = pl.col("action") == "friend"
    if "other" not in activity.columns:
        return pl.DataFrame({"friends": tally(_arrays(activity, added, "customer"), customers)})
    unnamed = _arrays(activity, added & pl.col("other").is_null(), "customer")
    one, two = friendships(activity)
    columns: dict[str, Ints | Floats] = {"friends": tally([one, two, *unnamed], customers)}
    if spend is not None:
        one, two = one[two < customers], two[two < customers]
        both_ways = total(one, spend[two], customers) + total(two, spend[one], customers)
        columns["friends_spend"] = both_ways.round(6)
    return pl.DataFrame(columns)


def _arrays(activity: pl.DataFrame, where: pl.Expr, *columns: str) -> list[Ints]:
    return [column.to_numpy() for column in activity.lazy().filter(where).select(columns).collect()]


def _distinct(keys: Ints) -> Ints:
    keys.sort()
    return keys[starts(keys)]
