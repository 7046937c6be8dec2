"""The log of what customers did apart from buying."""

from dataclasses import replace

import polars as pl

from regulars.inputs import cells, labels, names
from regulars.inputs.ids import distinct, find_ids, number_ids, tidy_ids
from regulars.inputs.loading import Kind
from regulars.inputs.matching import leave_out_later, leave_out_unmatched, match
from regulars.inputs.rows import Rows
from regulars.inputs.table import Table
from regulars.options.reading import ReadingOptions
from regulars.tables import Shop

_ROLES: dict[str, tuple[Kind, names.Ranks]] = {
    "other": ("label", ("other(id)?", "(friend|recipient|target)(id)?|other(customer|user)(id)?")),
    "customer": ("label", names.CUSTOMER),
    "date": ("date", names.DATE),
    "action": ("label", ("action", "(action|event|activity)(type|name)?", "type")),
    "item": ("label", names.ITEM),
    "rating": ("number", ("rating", "stars")),
    "success": ("label", ("success", "successful|accepted")),
}
TABLE = Table("activity", _ROLES, required=("customer", "date", "action"))
_SAME_AS = {
    **dict.fromkeys(("log_in", "sign_in", "signin", "logins"), "login"),
    **dict.fromkeys(("update_profile", "profile_update"), "profile"),
    **dict.fromkeys(("recommendation", "shares"), "share"),
    **dict.fromkeys(("social_network", "networks"), "network"),
    **{f"{action}s": action for action in ("message", "review", "referral", "friend")},
}
_STANDARD = ("login", *dict.fromkeys(_SAME_AS.values()))
MOST_ACTIONS = 50


def with_activity(shop: Shop, rows: Rows, options: ReadingOptions, ordered: pl.Series) -> Shop:
    """`ordered` holds every id in the orders."""
    cells.read_numbers(rows, ["rating"], options.decimal)
    match(rows, "customer", shop.ids, ordered)
    leave_out_later(rows, shop.today)
    unmatched, strangers = pl.col("customer").is_null(), shop.ids.clear()
    if rows.has("other"):
        strangers = _number_both_sides(rows, shop.ids)
        unmatched = pl.min_horizontal("customer", "other") >= len(shop.ids)
    leave_out_unmatched(rows, "customer", unmatched)
    rows.reject("no action", pl.col("action").is_null(), "action", "names no action. Fill it in.")
    cells.reject_numbers(rows, "rating")
    if rows.has("success"):
        column = rows.frame["success"]
        yes = labels.says_yes(column, "success", "successful", "accepted")
        no = labels.says_no(column, "failed", "declined", "pending", "na", "n/a", "nan", "null")
        unread = pl.col("success").is_not_null() & ~yes & ~no
        rows.reject("unreadable success", unread, "success", "is unclear. Write 1 or 0.")
        rows.set(success=yes)
    rows.check()
    items = _number_items(rows, shop.item_ids) if rows.has("item") else shop.item_ids
    optional = filter(rows.has, ("other", "item", "rating", "success"))
    activity = rows.kept("customer", pl.col("date").alias("day"), "action", *optional)
    activity = activity.with_columns(action=_actions(rows, activity["action"]))
    return replace(shop, activity=activity, strangers=strangers, item_ids=items)


def _number_items(rows: Rows, sold: pl.Series) -> pl.Series:
    """Items that no order names are numbered after those `sold`. Returns the ids of both."""
    named, numbers = number_ids(rows.frame["item"])
    used = named.gather(numbers.filter(rows.frame["reason"].is_null()).drop_nulls().unique().sort())
    unsold = used.filter(find_ids(used, sold).is_null())
    if len(sold) and not rows.rulings.part:
        rows.note(f"{rows.name} has", len(unsold), "item id", " that no order names.")
    items = pl.concat([sold, unsold])
    rows.set(item=find_ids(named, items).gather(numbers))
    return items


def _number_both_sides(rows: Rows, ids: pl.Series) -> pl.Series:
    """People with no purchase are numbered after the customers. Returns their ids."""
    values, codes = distinct(rows.frame["other"])
    values = tidy_ids(values)
    known = find_ids(values, ids)
    strange = rows.frame["customer"].is_null()
    strangers, numbers = number_ids(
        pl.concat(
            [values.set(known.is_not_null(), None).alias("id"), rows.frame["id"].filter(strange)]
        )
    )
    numbers += len(ids)
    customer = rows.frame["customer"].clone().scatter(strange.arg_true(), numbers[len(values) :])
    rows.set(customer=customer, other=known.fill_null(numbers[: len(values)]).gather(codes))
    return strangers


def _actions(rows: Rows, column: pl.Series) -> pl.Series:
    """Names in lower case with underscores. Beyond the commonest, the rest become `other`."""
    values, codes = distinct(column)
    words = values.str.normalize("NFKC").str.to_lowercase().str.replace_all(r"\W+", "_")
    plain = words.str.strip_chars("_").str.head(60).replace(_SAME_AS)
    return labels.commonest(rows, "action", plain, codes, MOST_ACTIONS, always=_STANDARD)
