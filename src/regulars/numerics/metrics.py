"""How well chances foretell a yes/no outcome. `y` and `chance` are (rows,)."""

from dataclasses import dataclass

import numpy as np

from regulars.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Calibration:
    """Rows in bins of rising chance. Equal chances share a bin, so bins may differ in size."""

    predicted: Floats  # (bins,) mean chance
    observed: Floats  # (bins,) share of yes
    rows: Ints  # (bins,)


@dataclass(frozen=True)
class Confusion:
    true_positives: int
    false_positives: int
    false_negatives: int
    true_negatives: int


def brier(y: Bools, chance: Floats) -> float:
    return float(np.mean((chance - y) ** 2))


def auc(y: Bools, chance: Floats) -> float | None:
    """The chance that a yes outranks a no, ties counting half; None unless there are both."""
    if y.all() or not y.any():
        return None
    false_rate, true_rate = _whole_roc(y, chance)
    return float(np.trapezoid(true_rate, false_rate))


def roc(y: Bools, chance: Floats, points: int = 41) -> tuple[Floats, Floats]:
    """False and true positive rates at up to `points` cut-offs; empty unless there are both."""
    if y.all() or not y.any():
        return np.empty(0), np.empty(0)
    false_rate, true_rate = _whole_roc(y, chance)
    kept = np.unique(np.searchsorted(false_rate + true_rate, np.linspace(0, 2, points)))
    return false_rate[kept], true_rate[kept]


def calibration(y: Bools, chance: Floats, bins: int = 10) -> Calibration:
    edges = np.unique(np.quantile(chance, np.arange(1, bins) / bins, method="lower"))
    which = np.searchsorted(edges, chance)
    rows = np.bincount(which)
    used = rows > 0
    predicted, observed = (np.bincount(which, v)[used] / rows[used] for v in (chance, y))
    return Calibration(predicted, observed, rows[used])


def confusion(y: Bools, chance: Floats, cutoff: float) -> Confusion:
    """A row is called a yes where its chance is at least `cutoff`."""
    tn, fn, fp, tp = np.bincount(2 * (chance >= cutoff) + (y != 0), minlength=4).tolist()
    return Confusion(tp, fp, fn, tn)


def _whole_roc(y: Bools, chance: Floats) -> tuple[Floats, Floats]:
    order = np.argsort(-chance)
    last_of_ties = np.append(np.flatnonzero(np.diff(chance[order])), len(y) - 1)
    yes = np.append(0, np.cumsum(y[order])[last_of_ties])
    no = np.append(0, last_of_ties + 1) - yes
    return no / no[-1], yes / yes[-1]
