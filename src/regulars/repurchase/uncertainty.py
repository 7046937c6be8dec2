"""The 90% interval of the shop's purchases: from chance, the parameters and the backtests."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from msgspec import Struct

from regulars.arrays import Floats
from regulars.repurchase.fitting import Fit, thinned
from regulars.repurchase.forecaster import Prediction
from regulars.repurchase.histories import Histories
from regulars.repurchase.interval import purchase_variance
from regulars.repurchase.outlook import Question, outlook

_Z = 1.6449
# No fit or backtest sees dropout that is slower than the history is long. This allows for it, for
# each e-fold by which the horizon is the longer.
_UNSEEN = 0.15


class Errors(Struct, frozen=True):
    """Standard deviations on the log scale."""

    parameters: float  # of the total
    model: float = 0.0  # of the total: what the backtests missed by, beyond chance and parameters
    weekly: float = 0.0  # of one week about the total's path, beyond chance


@dataclass(frozen=True)
class Miss:
    """How one backtest's total went."""

    expected: Floats  # (days,)
    seen: Floats  # (days,)
    variance: float  # of the log of the total, from chance and the parameters

    @property
    def excess(self) -> float:
        """The squared miss, less what chance and the parameters explain."""
        return float(np.log((self.seen.sum() + 1) / (self.expected.sum() + 1)) ** 2 - self.variance)


def parameter_error(fit: Fit, histories: Histories, horizon: int) -> float:
    """Of the log of the total, by a step along each axis of the parameters' covariance."""
    few, question = thinned(histories, 200), Question(horizon)

    def log_total(vector: Floats) -> float:
        return float(np.log(outlook(fit.process.at(vector), few, question)[1].sum() + 1e-12))

    centre = fit.process.vector()
    variances, axes = np.linalg.eigh(fit.covariance)
    spreads = np.sqrt(np.maximum(variances, 0))
    steps, middle = np.minimum(spreads, 0.5), log_total(centre)
    # Along an axis that runs to a limit of the model, nothing more happens after a few units.
    moves = [
        (log_total(centre + step * axis) - middle) * min(spread / step, 6)
        for spread, step, axis in zip(spreads, steps, axes.T, strict=True)
        if step > 0
    ]
    return min(float(np.linalg.norm(moves)), 1.5)


def log_variance(fit: Fit, histories: Histories, prediction: Prediction) -> float:
    """Of the log of a forecast's total, from chance and the parameters."""
    by_chance = purchase_variance(prediction.outlook) @ prediction.customers
    by_chance /= (prediction.daily.sum() + 1) ** 2
    return float(by_chance) + parameter_error(fit, histories, len(prediction.daily)) ** 2


def errors_from(parameters: float, histories_ahead: float, *tests: Sequence[Miss]) -> Errors:
    """Each of the `tests` counts alike, however many overlapping backtests it holds.

    `histories_ahead` is the horizon over the length of the history.
    """
    unseen = _UNSEEN * np.log(max(histories_ahead, 1))
    misses = [miss for test in tests for miss in test]
    if not misses:
        return Errors(parameters, float(unseen))
    excess = [np.mean([miss.excess for miss in test]) for test in tests if test]
    seen = np.concatenate([by_week(m.seen) for m in misses])
    due = np.concatenate(
        [by_week(m.expected) * (m.seen.sum() + 1) / (m.expected.sum() + 1) for m in misses]
    )
    weekly = max((((seen - due) ** 2).sum() - due.sum()) / max(due @ due, 1e-9), 0)
    # A shop's swings last for months, so where weeks strayed, a total that was hit was luck.
    # The median keeps one campaign from passing for such swings; 0.455 is that of chi-squared.
    usual = np.median((seen - due) ** 2 / (due**2 + 1)) / 0.455 - np.median(1 / (due + 1))
    model = max(np.mean(excess), min(weekly, 2 * usual), 0) + unseen**2
    return Errors(parameters, float(np.sqrt(model)), float(np.sqrt(weekly)))


def by_week(daily: Floats) -> Floats:
    """Sums of seven days from the first; the last may be of fewer."""
    return np.add.reduceat(daily, np.arange(0, len(daily), 7))


def intervals(weekly: Floats, variance: float, errors: Errors) -> tuple[Floats, Floats]:
    """(2, weeks) low and high for each week, and for the running total.

    `variance` is that of the whole total by chance.
    """
    running = np.cumsum(weekly)
    total = max(running[-1], 1e-12)
    # Part of the variance comes purchase by purchase; the rest, who is active and keen, persists.
    fresh = min(variance / total, 1)
    lasting = (variance - fresh * total) / total**2 + errors.parameters**2 + errors.model**2
    swings = (errors.weekly * weekly) ** 2
    # The backtests' totals already hold their weeks' swings, so these fade from the running total.
    early = np.cumsum(swings) * (1 - running / total)
    return (
        _bounds(weekly, fresh * weekly + swings + lasting * weekly**2),
        _bounds(running, fresh * running + early + lasting * running**2),
    )


def _bounds(mean: Floats, variance: Floats) -> Floats:
    """Of a gamma distribution, by the Wilson-Hilferty cube, and never past the mean."""
    ninth = np.minimum(variance / np.maximum(mean, 1e-100) ** 2 / 9, 0.5)
    cubes = (1 - ninth + np.array([[-_Z], [_Z]]) * np.sqrt(ninth)) ** 3
    bounds: Floats = mean * np.maximum(cubes, [[0], [1]])
    return bounds
