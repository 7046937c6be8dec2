"""The rows that a response is fitted to, and the few levels that their offers come in."""

from dataclasses import dataclass, replace

import numpy as np

from regulars.arrays import Bools, Floats, Ints
from regulars.numerics.ordering import order_by_content

MOST_LEVELS = 20
"""Beyond this many distinct offers, neighbouring ones share a level."""


@dataclass(frozen=True)
class Rows:
    """One customer's chance to buy under one offer, or `count` equal ones."""

    x: Floats  # (rows, features), with no column of ones
    bought: Bools  # (rows,)
    offer: Floats  # (rows,) NaN where it was not recorded
    cell: Ints  # (rows,) rows of one cell have the same offer shares
    tier: Ints  # (rows,)
    count: Floats  # (rows,)

    @classmethod
    def of(
        cls,
        bought: Bools,
        offer: Floats,
        x: Floats | None = None,
        cell: Ints | None = None,
        tier: Ints | None = None,
    ) -> "Rows":
        size = len(bought)
        zeros = np.zeros(size, np.int64)
        return cls(
            np.empty((size, 0)) if x is None else x,
            bought,
            offer,
            zeros if cell is None else cell,
            zeros if tier is None else tier,
            np.ones(size),
        )

    @property
    def seen(self) -> Bools:
        return ~np.isnan(self.offer)

    def take(self, chosen: Bools | Ints) -> "Rows":
        return Rows(*(values[chosen] for values in vars(self).values()))

    def grouped(self) -> "Rows":
        """Equal rows merged, in an order that does not depend on the order given."""
        columns = [*self.x.T, self.bought, np.nan_to_num(self.offer), self.seen]
        columns += [self.cell, self.tier]
        order = order_by_content(columns)
        repeats = np.ones(len(order) - 1, bool)
        for column in columns:
            in_order = column[order]
            repeats &= in_order[1:] == in_order[:-1]
        first = np.flatnonzero(np.r_[True, ~repeats])
        return replace(self.take(order[first]), count=np.add.reduceat(self.count[order], first))

    def seen_rates(self) -> tuple[float, float]:
        """The shares of non-buyers and of buyers whose offers were recorded."""
        total = np.bincount(self.bought, self.count, 2)
        rates = np.bincount(self.bought, self.count * self.seen, 2) / np.maximum(total, 1)
        return float(rates[0]), float(rates[1])


def offer_levels(offers: Floats, counts: Floats | Ints) -> Floats:
    """The distinct offers, or the means of ten slices where there are too many. Sorted."""
    values, which = np.unique(offers, return_inverse=True)
    if len(values) <= MOST_LEVELS:
        return values
    weight = np.bincount(which, counts)
    # No offer at all stays apart from the smallest ones.
    band = np.where(values == 0, 10, equal_slices(weight, 10))
    band = np.unique(band, return_inverse=True)[1]
    return np.sort(np.bincount(band, weight * values) / np.bincount(band, weight))


def level_of(offers: Floats, levels: Floats) -> Ints:
    """The nearest level to each offer."""
    return np.searchsorted((levels[1:] + levels[:-1]) / 2, offers)


def equal_slices(weight: Floats | Ints, slices: int) -> Ints:
    """For sorted values with these weights, which of `slices` equally heavy slices each is in."""
    middle = np.cumsum(weight) - weight / 2
    return np.asarray(middle * slices / weight.sum()).astype(np.int64)


def quantile_bins(values: Floats | Ints, bins: int) -> Ints:
    """Up to `bins` bins of about equal size, numbered from 0 with no gaps. Ties stay together."""
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) > bins:
        distinct = distinct[np.unique(equal_slices(counts, bins), return_index=True)[1]]
    return np.searchsorted(distinct[1:], values, side="right")
