"""How a shop's history is split into a past, for features, and a future, for the outcome."""

from dataclasses import dataclass

import polars as pl

from regulars.errors import InputError
from regulars.history import features
from regulars.phrases import suggest
from regulars.tables import Shop

LONGEST_FUTURE = 120
LONGEST_PAST = 365
FLAGS = ("known", "interested")


@dataclass(frozen=True)
class Windows:
    past: int  # days
    future: int


def windows_of(shop: Shop) -> Windows:
    history = shop.today - int(shop.purchases.day.min(initial=shop.today)) + 1
    future = min(LONGEST_FUTURE, history // 3)
    return Windows(min(LONGEST_PAST, history - future), future)


def measures_on(
    shop: Shop, day: int, window: int | None, names: list[str], wanted_by: str
) -> pl.DataFrame:
    """Each customer's measures over the `window` days up to `day`, and whether they are `known`."""
    table = features(shop, day, window)
    check_measures(names, table.columns, wanted_by)
    return table


def check_measures(names: list[str], columns: list[str], wanted_by: str) -> None:
    known = [name for name in columns if name not in FLAGS]
    problems = [
        f'{wanted_by} asks for "{name}", which these files do not give. {suggest(name, known)} '
        "Social measures need --activity, and spend needs amounts."
        for name in names
        if name not in known
    ]
    if problems:
        raise InputError(*problems)
