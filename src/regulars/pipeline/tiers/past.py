"""A shop's history as a table to learn from: features up to a cut-off, and what came after."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from regulars.errors import InputError, NotEnoughData
from regulars.history import features, next_category
from regulars.options.reading import InterestOptions
from regulars.options.tiers import TierShopOptions
from regulars.pipeline.tiers.fitting import Columns
from regulars.pipeline.tiers.inputs import Input
from regulars.pipeline.tiers.outcome import Outcome, check_enough, commonest_categories
from regulars.tables import Shop, date_of
from regulars.tiers.customers import Customers

YEAR = 365
_LONGEST_FUTURE = 120

_SIGNS = ("days_since_purchase", "days_since_login", "days_since_social")
_VISITS = ("purchases", "active_days", "reviews", "shares", "referrals_sent", "networks")
_PRIOR_DAYS = 30  # with one visit, so that a newcomer's pace is not taken from a day or two


@dataclass(frozen=True)
class Past:
    cutoff: int  # the last day that the features see
    window_days: int
    future_days: int
    columns: Columns
    customers: Customers  # those to learn from; their rows are positions in `Shop.ids`
    categories: tuple[str, ...]

    @property
    def features(self) -> tuple[int, ...]:
        return tuple(range(len(self.columns.inputs)))


def past_of(shop: Shop, asked: TierShopOptions, interest: InterestOptions) -> Past:
    history = shop.today - int(shop.purchases.day.min(initial=shop.today)) + 1
    future = min(_LONGEST_FUTURE, history // 3)
    if future == 0:
        raise NotEnoughData("Tiers need a past and a future, and the orders span under three days.")
    cutoff, window = shop.today - future, min(YEAR, history - future)
    outcome = _outcome(shop, cutoff, asked.next_category)
    table = _with_silence(features(shop, cutoff, window, interest), window)
    rows = np.flatnonzero(table["interested" if asked.interested_only else "known"].to_numpy())
    try:
        check_enough(outcome.chose[rows])
    except NotEnoughData as error:
        raise NotEnoughData(
            f"The ladder is learnt from what the {'interested ' * asked.interested_only}customers "
            f"of {date_of(cutoff)} did in the next {future} days. {error}"
        ) from None
    names = [name for name in table.columns if name not in ("known", "interested")]
    values = [table.drop_in_place(name).to_numpy() for name in names]
    customers = Customers(values, outcome.chose, rows, max(len(outcome.categories), 1))
    columns = Columns(tuple(map(Input, names)))
    return Past(cutoff, window, future, columns, customers, outcome.categories)


def _outcome(shop: Shop, cutoff: int, by_category: bool) -> Outcome:
    if not by_category:
        bought = np.zeros(len(shop.ids), dtype=np.int8)
        bought[shop.purchases.customer[shop.purchases.day > cutoff]] = 1
        return Outcome(bought)
    if (category := next_category(shop, cutoff, shop.today - cutoff)) is None:
        raise InputError("--next-category needs a category column in the orders or in --items.")
    return commonest_categories(category)


def _with_silence(table: pl.DataFrame, window: int) -> pl.DataFrame:
    """Add `missed_visits`, which the silence would have held at the customer's own pace, and with
    activity `days_since_seen`.

    A logit that adds up each kind of recency cannot tell that any one sign of life is enough, or
    that a month of silence means more in a daily visitor. Tiers would be spent on saying so.
    """
    signs = [name for name in _SIGNS if name in table.columns]
    visits = pl.sum_horizontal(name for name in _VISITS if name in table.columns)
    days = pl.col("days_since_first_purchase").clip(upper_bound=window)
    silence = pl.min_horizontal(signs)
    table = table.with_columns(missed_visits=silence * (visits + 1) / (days + _PRIOR_DAYS))
    return table.with_columns(days_since_seen=silence) if len(signs) > 1 else table
