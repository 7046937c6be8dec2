"""A shop's customers as a few groups in each tier, whatever their number."""

import numpy as np

from regulars.arrays import Floats, Ints
from regulars.rewards.scenario import Group, Tier

_BIN = 0.25
"""Width of a group in log-odds. The lift bends so little that a tier's sales are off by under
0.02%."""
_RANGE = (-5.0, 4.0)
"""Beyond these log-odds the lift hardly changes, so each tail is one group."""


def grouped_tiers(
    names: tuple[str, ...], tier: Ints, spend: Floats, present: Floats, log_odds: Floats | None
) -> tuple[Tier, ...]:
    """Each tier's spend by present reward and band of log-odds. Arrays are (customers,)."""
    levels = np.unique(present)
    keenness = np.zeros(len(tier)) if log_odds is None else np.clip(log_odds, -20, 20)
    band = ((np.clip(keenness, *_RANGE) - _RANGE[0]) / _BIN).astype(np.intp)
    shape = (len(names), len(levels), round((_RANGE[1] - _RANGE[0]) / _BIN) + 1)
    cell = np.ravel_multi_index((tier, np.searchsorted(levels, present), band), shape)
    customers, sales, moment = (
        np.bincount(cell, weights, np.prod(shape)).reshape(shape)
        for weights in (None, spend, spend * keenness)
    )

    def group(cell: tuple[int, int, int]) -> Group:
        mean = round(float(moment[cell] / (sales[cell] or 1)), 4)
        return Group(
            sales=float(f"{sales[cell]:.9g}"),
            log_odds=None if log_odds is None else mean,
            present_reward=float(levels[cell[1]]),
        )

    return tuple(
        Tier(
            name=name,
            customers=int(customers[k].sum()),
            groups=tuple(group((k, level, band)) for level, band in np.argwhere(customers[k])),
        )
        for k, name in enumerate(names)
    )
