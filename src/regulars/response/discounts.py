"""Offer levels from the discounts on orders, and the rules that make a discount no evidence."""

from collections.abc import Mapping

import numpy as np

from regulars.arrays import Floats, Ints
from regulars.response.rows import level_of, quantile_bins

_MOST_ROUND_LEVELS = 6
_ENOUGH_ROWS = 20_000
_EXPLAINED = 0.6
"""A measure that accounts for this much of the variance of the discounts is taken to set them."""


def discount_levels(rates: Floats) -> Floats:
    """Each share of the list price taken off, as one of a few levels.

    Shops give round percentages, which rounding to cents and part-discounted baskets blur. So the
    commonest whole percentages are the levels if they cover most discounts, and else four slices.
    """
    rates = rates.round(2)
    given = rates[rates > 0]
    if not len(given):
        return rates
    values, counts = np.unique(given, return_counts=True)
    common = np.argsort(-counts, kind="stable")[:_MOST_ROUND_LEVELS]
    common = common[counts[common] >= 0.03 * len(given)]
    if counts[common].sum() >= 0.8 * len(given):
        levels = np.sort(values[common])
    else:
        band = quantile_bins(given, 4)
        levels = np.unique((np.bincount(band, given) / np.bincount(band)).round(2))
    return np.where(rates > 0, levels[level_of(rates, levels)], 0.0)


def rule_behind(offer: Floats, measures: Mapping[str, Floats | Ints]) -> str | None:
    """The measure that all but sets the buyers' offers, if one does. NaN is a value not known."""
    some = slice(None, None, 1 + len(offer) // _ENOUGH_ROWS)
    explained = {name: _explained(offer[some], values[some]) for name, values in measures.items()}
    name = max(explained, key=explained.__getitem__, default=None)
    return name if name is not None and explained[name] >= _EXPLAINED else None


def _explained(offer: Floats, values: Floats | Ints) -> float:
    """Adjusted R² of the offer on bins of the values."""
    known = ~np.isnan(values)
    offer, size = offer[known], int(known.sum())
    if size < 20 or np.ptp(offer) == 0:
        return 0.0
    band = quantile_bins(values[known], min(60, size // 5))
    left = offer - (np.bincount(band, offer) / np.bincount(band))[band]
    return float(1 - (left @ left) / (size - band.max() - 1) / offer.var(ddof=1))
