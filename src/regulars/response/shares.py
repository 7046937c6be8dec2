"""How the offer shares f_z(r) may vary with what is known of a customer, z.

Customers are put in cells: a group, crossed with narrow bins of any continuous columns. Maximum
likelihood gives the shares a multinomial logit on a basis of the cells, which is free in each group
and a cubic spline along each continuous column. NPM averages over a window of neighbouring cells.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regulars.arrays import Floats, Ints
from regulars.errors import InputError
from regulars.numerics.logit import LogitFit, fit_logit, softmax
from regulars.response.rows import quantile_bins

MOST_GROUP_VALUES = 20
"""A column with more distinct values gets a smooth curve."""
MOST_GROUPS = 100
MOST_CELLS = 2500

_PIECES = (1, 2, 3, 5, 8, 12)
_BANDWIDTHS = (0.011, 0.021, 0.031, 0.051, 0.081, 0.12, 0.18, 0.3, 0.5, 1.0)


@dataclass(frozen=True)
class Cells:
    group: Ints  # (cells,)
    position: Floats  # (cells, continuous columns) rank among the customers, from 0 to 1


ONE_CELL = Cells(np.zeros(1, np.int64), np.empty((1, 0)))


def make_cells(groups: Sequence[Ints], curves: Sequence[Floats]) -> tuple[Ints, Cells]:
    """Each row's cell, and the cells, from columns of group numbers and continuous columns."""
    bins = [quantile_bins(curve, 100 if len(curves) == 1 else 12) for curve in curves]
    group = _crossed(groups, len([*groups, *curves][0]))
    cell = _crossed([group, *bins], len(group))
    if group.max() >= MOST_GROUPS or cell.max() >= MOST_CELLS:
        raise InputError(
            "--offer-depends-on splits the customers too finely: the limit is "
            f"{MOST_GROUPS} groups, or {MOST_CELLS:,} cells with curves. Name fewer columns."
        )
    member = np.empty(cell.max() + 1, np.int64)
    member[cell] = np.arange(len(cell))
    position = np.empty((len(member), len(bins)))
    for column, binned in enumerate(bins):
        size = np.bincount(binned)
        position[:, column] = ((np.cumsum(size) - size / 2) / len(cell))[binned[member]]
    return cell, Cells(group[member], position)


def _crossed(columns: Sequence[Ints], size: int) -> Ints:
    code: Ints = np.zeros(size, np.int64)
    for column in columns:
        code = np.unique(code * (column.max() + 1) + column, return_inverse=True)[1]
    return code


def choose_basis(cells: Cells, counts: Floats) -> Floats:
    """The basis (cells, q) whose splines suit the recorded offers (cells, levels) best, by AIC."""
    groups = np.eye(cells.group.max() + 1)[cells.group]
    if not cells.position.size:
        return groups

    def merit(basis: Floats) -> float:
        fit = fit_shares(basis, counts)
        return fit.log_likelihood - fit.coefficients.size

    choices = (
        np.column_stack([groups, *(_spline(along, pieces) for along in cells.position.T)])
        for pieces in _PIECES
    )
    return max(choices, key=merit)


def _spline(position: Floats, pieces: int) -> Floats:
    """Cubic B-splines on equal pieces of [0, 1], less the first, as together they sum to 1."""
    distance = np.abs(position[:, None] * pieces - np.arange(pieces + 2))
    return np.asarray(np.maximum(2 - distance, 0) ** 3 / 6 - np.maximum(1 - distance, 0) ** 3 / 1.5)


def fit_shares(basis: Floats, counts: Floats, start: Floats | None = None) -> LogitFit:
    """The multinomial logit of counts (cells, levels). Coefficients are (levels − 1, q)."""
    total = counts.sum(axis=1)
    chosen = counts[:, 1:] / np.maximum(total, 1e-300)[:, None]
    return fit_logit(basis, chosen, weights=total, start=start)


def log_shares(basis: Floats, coefficients: Floats, levels: int) -> Floats:
    """log f, (cells, levels)."""
    log_odds = coefficients.reshape(levels - 1, -1) @ basis.T
    return np.asarray(np.vstack([np.zeros(len(basis)), log_odds]) - softmax(log_odds)[1]).T


def choose_window(cells: Cells, counts: Floats) -> tuple[Floats, float | None]:
    """Which cells each cell's local average covers (cells, cells), and the bandwidth.

    The bandwidth is a share of the customers on either side. It is the one that best predicts each
    recorded offer from the others. Groups alone need none.
    """
    same_group = cells.group[:, None] == cells.group
    if not cells.position.size:
        return same_group.astype(np.float64), None
    distance = np.max([np.abs(along[:, None] - along) for along in cells.position.T], axis=0)

    def window(bandwidth: float) -> Floats:
        return np.asarray(same_group & (distance < bandwidth), dtype=np.float64)

    def merit(bandwidth: float) -> float:
        nearby = window(bandwidth) @ counts + 0.5
        chance = (nearby - 1) / np.maximum(nearby.sum(axis=1, keepdims=True) - 1, 0.5)
        return float(counts[counts > 0] @ np.log(chance[counts > 0]))

    best = max(_BANDWIDTHS, key=merit)
    return window(best), best
