"""Whether the offers in a table can have been random."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from regulars.arrays import Floats, Ints
from regulars.pipeline.response.declared import is_curve
from regulars.pipeline.response.table_columns import MOST_CATEGORIES, features_of
from regulars.response.balance import Balance, check_balance
from regulars.response.rows import Rows, level_of, offer_levels, quantile_bins
from regulars.response.verdict import Doubt, Finding

_SOUNDS_EARLIER = re.compile(
    r"(^|[^a-zA-Z])(?i:past|prior|prev|previous|earlier|before|history|recency)([^a-z]|$)"
)
_MOST_UNNAMED = 20


def earlier_columns(table: pl.DataFrame) -> list[pl.Series]:
    """The columns whose names say that they come from before the offer, such as past_orders."""
    return [values for values in _comparable(table) if _SOUNDS_EARLIER.search(values.name)]


def unlike_columns(rows: Rows, table: pl.DataFrame) -> list[str]:
    """The columns on which the arms differ. Only the user knows whether the offer caused that.

    The money spent, which is the same for all non-buyers, and the arm's own name are passed over.
    """
    non_buyers = pl.Series(~rows.bought)
    return [
        values.name
        for values in _comparable(table)[:_MOST_UNNAMED]
        if values.filter(non_buyers).n_unique() > 1
        and compare_arms(rows, features_of([values]))[1]
        and not fixed_by(rows, [values])
    ]


def _comparable(table: pl.DataFrame) -> list[pl.Series]:
    return [v for v in table if v.dtype.is_numeric() or v.n_unique() <= MOST_CATEGORIES]


def _ranked(measures: dict[str, Floats], rows: Rows) -> dict[str, Ints]:
    """The recorded rows' ranks, which a few huge values cannot swamp."""
    return {name: quantile_bins(values, 50)[rows.seen] for name, values in measures.items()}


def compare_arms(rows: Rows, earlier: dict[str, Floats]) -> tuple[Balance | None, list[Doubt]]:
    """Buyers alone differ between random arms too, so this needs some non-buyers' offers."""
    rates = np.array(rows.seen_rates())
    if not earlier or not rates.all():
        return None, []
    seen = rows.take(rows.seen)
    weight = 1 / rates[seen.bought.astype(int)]
    balance = check_balance(seen.offer, _ranked(earlier, rows), 0 * seen.cell, weight)
    return balance, [] if balance.worst is None else [Doubt("unlike arms", f'"{balance.worst}"')]


def confounders(rows: Rows, drivers: Sequence[pl.Series]) -> list[Doubt]:
    """Shares may differ by a column only if it does not also predict buying."""
    seen = rows.take(rows.seen)
    if not drivers or not len(seen.count):
        return []
    as_groups = [each if is_curve(each) else each.cast(pl.String) for each in drivers]
    level = level_of(seen.offer, offer_levels(seen.offer, seen.count))
    worst = check_balance(
        seen.bought.astype(np.float64), _ranked(features_of(as_groups), rows), level
    ).worst
    return [] if worst is None else [Doubt("confounder", f'"{worst}"')]


def fixed_by(rows: Rows, columns: Sequence[pl.Series]) -> Finding | None:
    """No answer, where the offer differs only between the groups of a column."""
    seen = rows.seen
    offers = pl.Series("offer", rows.offer[seen])
    for values in columns:
        pairs = pl.DataFrame({"group": values.filter(pl.Series(seen)), "offer": offers}).unique()
        if offers.n_unique() > 1 and not is_curve(values) and pairs["group"].is_unique().all():
            return Finding("unknown", (Doubt("rule", f'"{values.name}"'),))
    return None
