"""How far a customer's number of purchases may fall from its mean.

The count is taken to be zero with the forecast's own chance, and otherwise negative binomial over
a life that may end within the horizon. This one form serves every process and their blends.
"""

import numpy as np

from regulars.arrays import Floats, Ints
from regulars.repurchase.grouping import distinct
from regulars.repurchase.outlook import Outlook

_LEVELS = 200
_LIVES = (np.arange(6) + 0.5) / 6


def purchase_interval(outlook: Outlook, regularity: int) -> tuple[Ints, Ints]:
    """The 5th and 95th percentiles of each row's purchases over the horizon."""
    low, high = np.zeros((2, len(outlook.p_buy)), dtype=np.int32)
    rows = np.flatnonzero(outlook.p_buy > 0.05)
    if not len(rows):
        return low, high
    buyers = outlook.take(rows)
    log_mean = np.log(buyers.purchases / buyers.p_active / _life_moments(buyers.dropout)[0])
    # Rounded to cells, customers need only a few thousand distributions.
    cells = (
        np.rint(log_mean * np.where(log_mean > 2, 40, 16)) / np.where(log_mean > 2, 40, 16),
        np.rint(np.log(np.maximum(buyers.spread, 1e-4)) * 3) / 3,
        np.rint(np.sqrt(np.clip(buyers.dropout, 0, 1)) * 14) / 14,
    )
    first, cell = distinct(
        *(np.rint(c * scale) for c, scale in zip(cells, (80, 3, 14), strict=True))
    )
    mean, spread, dropout = np.exp(cells[0][first]), np.exp(cells[1][first]), cells[2][first] ** 2
    quantiles = _quantiles(mean, spread, np.clip(dropout, 1e-9, 0.99), regularity)
    for bound, beyond in ((low, 0.95), (high, 0.05)):
        level = 1 - beyond / buyers.p_buy
        bound[rows] = np.where(level > 0, quantiles[cell, (level.clip(0) * _LEVELS).astype(int)], 0)
    return low, high


def purchase_variance(outlook: Outlook) -> Floats:
    mean, square = _life_moments(outlook.dropout)
    if_active = outlook.purchases / np.maximum(outlook.p_active, 1e-300)
    pairs = outlook.purchases * if_active * (1 + outlook.spread) * square / mean**2
    chance = np.maximum(outlook.purchases * outlook.scatter + pairs - outlook.purchases**2, 0)
    return np.maximum(chance, outlook.p_buy * (1 - outlook.p_buy))


def _life_moments(dropout: Floats) -> tuple[Floats, Floats]:
    """The mean and mean square of the share of the horizon that an active customer stays."""
    dropout = np.clip(dropout, 1e-4, 0.99)
    hazard = -np.log1p(-dropout)
    mean = dropout / hazard
    return mean, 2 * (mean - 1 + dropout) / hazard


def _quantiles(mean: Floats, spread: Floats, dropout: Floats, regularity: int) -> Ints:
    """(cells, levels) of the count given that it is positive. `mean` is for a life that lasts."""
    life = np.vstack([np.log1p(-dropout * _LIVES[:, None]) / np.log1p(-dropout), 0 * mean + 1])
    weight = np.vstack([dropout / len(_LIVES)] * len(_LIVES) + [1 - dropout])
    shape, odds = 1 / spread, regularity * mean * spread * life
    log_term, log_step = -shape * np.log1p(odds), -np.log1p(1 / odds)
    passed = np.zeros((len(mean), _LEVELS + 1), dtype=np.int32)
    cell, beyond, positive = np.arange(len(mean)), np.ones(len(mean)), np.ones(len(mean))
    events = 0
    while len(cell):
        beyond -= (weight * np.exp(log_term)).sum(axis=0)
        log_term += log_step + np.log((shape + events) / (events + 1))
        events += 1
        # A customer is on average half way to their next purchase.
        count, phase = divmod(events + regularity // 2, regularity)
        if phase:
            continue
        if count == 1:
            positive = np.maximum(beyond, 1e-12)
        level = np.rint(_LEVELS * np.clip(1 - beyond / positive, 0, 1)).astype(int)
        passed[cell, level] += 1
        going = level < 0.955 * _LEVELS
        if going.mean() < 0.8:
            cell = cell[going]
            beyond, positive, shape = (a[going] for a in (beyond, positive, shape))
            weight, log_term, log_step = (a[:, going] for a in (weight, log_term, log_step))
    return np.maximum(np.cumsum(passed, axis=1), 1)
