"""The social features of Rizzo (2015), table A.2, from the activity log."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from regulars.arrays import Floats, Ints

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


def activity_counts(activity: pl.DataFrame, customers: int, after: int) -> pl.DataFrame:
    """What each customer did and received later than the day `after`."""
    actions = actions_in(activity)
    recent = activity.filter(
        pl.col("day") > after, pl.col("action") != "login" if "login" in actions else True
    )
    done = {action: recent.filter(pl.col("action") == action) for action in actions}
    columns: dict[str, Ints | pl.Series] = {}
    if "referral" in done:
        sent = done["referral"]
        won = sent.filter("success") if "success" in sent.columns else sent
        columns["referrals"] = tally([won["customer"]], customers)
    for name, (action, own, received) in _COUNTS.items():
        sides = ["customer"] * own + ["other"] * (received and "other" in activity.columns)
        if action in done and sides:
            columns[name] = tally(done[action].select(sides), customers)
    if "review" in done and "rating" in activity.columns:
        means = done["review"].group_by("customer").agg(pl.col("rating").mean().round(6))
        columns["mean_rating"] = per_customer(means, customers)["rating"]
    for action in actions:
        if action not in ("login", *SOCIAL_ACTIONS):
            columns[f"action_{action}"] = tally([done[action]["customer"]], customers)
    return pl.DataFrame(columns)


def engagement(activity: pl.DataFrame, customers: int, day: int, recent: int) -> pl.DataFrame:
    """Days since the last login and social action (null if never), and, in the `recent` days up to
    `day`, the `active_days` with a login and the number of `social_actions`."""
    actions = actions_in(activity)
    columns: dict[str, Ints | pl.Series] = {}
    for name, kinds in (("login", ("login",)), ("social", SOCIAL_ACTIONS)):
        if not (logged := [kind for kind in kinds if kind in actions]):
            continue
        rows = (
            activity.filter(pl.col("action").is_in(logged)).select("customer", "day").drop_nulls()
        )
        never = np.iinfo(np.int32).min
        latest = np.full(customers, never, np.int32)
        np.maximum.at(latest, rows["customer"].to_numpy(), rows["day"].cast(pl.Int32).to_numpy())
        columns[f"days_since_{name}"] = day - pl.Series(latest).replace(never, None)
        rows = rows.filter(pl.col("day") > day - recent)
        if name == "login":
            columns["active_days"] = tally([rows.unique()["customer"]], customers)
        else:
            columns["social_actions"] = tally([rows["customer"]], customers)
    return pl.DataFrame(columns)


def friendships(activity: pl.DataFrame) -> tuple[Ints, Ints]:
    """Each pair of customers who are friends, once, whoever added whom and however often."""
    links = activity.filter(pl.col("action") == "friend", pl.col("customer") != pl.col("other"))
    one, two = (links[side].to_numpy().astype(np.int64) for side in ("customer", "other"))
    pairs = np.sort(np.minimum(one, two) << 32 | np.maximum(one, two))
    pairs = pairs[np.diff(pairs, prepend=-1) > 0]
    return pairs >> 32, pairs & 0xFFFFFFFF


def friend_columns(activity: pl.DataFrame, customers: int, spend: Floats | None) -> pl.DataFrame:
    """The number of `friends`, and `friends_spend`: the one feature that needs others' purchases."""
    if "friend" not in actions_in(activity):
        return pl.DataFrame()
    added = activity.filter(pl.col("action") == "friend")
    if "other" not in activity.columns:
        return pl.DataFrame({"friends": tally([added["customer"]], customers)})
    one, two = friendships(added)
    outside = added.filter(pl.col("customer").is_null() | pl.col("other").is_null())
    sides = [pl.Series(one), pl.Series(two), outside["customer"], outside["other"]]
    columns: dict[str, Ints | Floats] = {"friends": tally(sides, customers)}
    if spend is not None:
        theirs = np.bincount(one, spend[two], customers) + np.bincount(two, spend[one], customers)
        columns["friends_spend"] = theirs.astype(float).round(6)
    return pl.DataFrame(columns)


def tally(columns: Iterable[pl.Series], customers: int) -> Ints:
    """How often each customer's number occurs in the columns."""
    counts: Ints = np.zeros(customers, np.int64)
    for column in columns:
        counts += np.bincount(column.drop_nulls().to_numpy(), minlength=customers)
    return counts


def per_customer(rows: pl.DataFrame, customers: int) -> pl.DataFrame:
    """Rows with distinct `customer` numbers as one row for every customer, null where absent."""
    rows = rows.drop_nulls("customer")
    position = pl.repeat(None, customers, dtype=pl.UInt32, eager=True)
    return rows.drop("customer")[position.scatter(rows["customer"], np.arange(rows.height))]
