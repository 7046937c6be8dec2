"""What a customer who is active today will do, at the given times from now.

A quantity Q(u) that is known for a life that lasts, such as the purchases made by u, has the mean

    Q(H) S(H) + ∫ Q(u) S(u) h(u) du

at a horizon H. Discounting money at the rate δ is the same as a further hazard δ.
"""

from dataclasses import dataclass, replace

import numpy as np

from regulars.arrays import Floats
from regulars.repurchase.histories import Histories
from regulars.repurchase.lives import Lives, buying_exposure, leaving_exposure, lives_until
from regulars.repurchase.process import Coin, Process, Rates
from regulars.repurchase.quadrature import POINTS, WEIGHTS
from regulars.repurchase.renewal import any_purchase, later_purchases, purchases_until_tails


def times_between(marks: Floats) -> Floats:
    """For marks (marks, …) the nodes that lead up to each, then the mark, (5 · marks, …)."""
    lengths = np.diff(marks, axis=0, prepend=0)
    back = 1 - np.append(POINTS, 1).reshape(-1, *[1] * (marks.ndim - 1))
    times: Floats = marks[:, None] - lengths[:, None] * back
    return times.reshape(-1, *marks.shape[1:])


@dataclass(frozen=True)
class Future:
    """Arrays are (times, rows), at `times_between` the marks."""

    process: Process
    histories: Histories
    times: Floats
    scale: Floats  # (rows,) of the purchase rate, given the history
    buying_time: Floats
    pace: Floats  # (rows,) by which covariates multiply the purchase rate today
    survival: Floats
    hazard: Floats

    @classmethod
    def of(cls, process: Process, histories: Histories, marks: Floats) -> "Future":
        """`marks` (marks, 1 or rows) rise, and neighbours differ by a factor of 3 at most."""
        times = times_between(marks)
        ages = np.vstack([histories.age, histories.age + times])
        row = np.tile(np.arange(len(histories)), len(ages))
        lives = lives_until(histories, row, ages.ravel(), process.regularity)
        exposure = buying_exposure(process, lives).time.reshape(ages.shape)
        survival, hazard = np.ones_like(ages[1:]), np.zeros_like(ages[1:])
        if isinstance(process.leaving, Rates):
            survival, hazard = _survival(process.leaving, lives, ages.shape)
        pace = np.ones(len(histories))
        if covariates := histories.covariates:
            today = covariates.period(row[: len(histories)], histories.age)
            pace = np.exp(np.array(process.buying.effects) @ covariates.values[:, today])
        scale, time = process.buying.scale + exposure[0], np.maximum(exposure[1:] - exposure[0], 0)
        return cls(process, histories, times, scale, time, pace, survival, hazard)

    def if_staying(self, phase: int) -> tuple[Floats, Floats]:
        """The chance of a purchase by each time, and their expected number."""
        process, histories, time = self.process, self.histories, self.buying_time
        k = process.regularity
        shape = process.buying.shape + k * histories.frequency + phase
        bought = any_purchase(shape, self.scale, time, k - phase)
        if isinstance(coin := process.leaving, Coin):
            stays = coin.b + histories.frequency + coin.after_first
            count = purchases_until_tails(shape, self.scale, time, coin.a, stays)
        elif k > 1 or histories.pause:
            scale, days = self.scale / self.pace, time / self.pace
            count = bought + later_purchases(shape, scale, days, k, k - phase, histories.pause)
        else:
            count = time * (shape / self.scale)
        return bought, np.maximum(count, bought)

    def weights(self, discount: float = 0) -> Floats:
        """(marks, 5, rows): the chance of leaving at each node, then of lasting to the mark."""
        kept = np.exp(-discount * self.times)
        shape = (-1, len(POINTS) + 1, len(self.histories))
        weights: Floats = (self.survival * kept * (self.hazard + discount)).reshape(shape)
        weights[:, -1] = (self.survival * kept).reshape(shape)[:, -1]
        nodes = weights[:, :-1]
        nodes += 1e-200
        nodes *= WEIGHTS[:, None]
        nodes *= (-np.diff(weights[:, -1], axis=0, prepend=1) / nodes.sum(axis=1))[:, None]
        return weights


def at_marks(weights: Floats, quantity: Floats) -> Floats:
    """The mean of a quantity (times, rows) at each mark, (marks, rows)."""
    terms = weights * quantity.reshape(weights.shape)
    means: Floats = np.cumsum(terms[:, :-1].sum(axis=1), axis=0) + terms[:, -1]
    return means


def _survival(leaving: Rates, lives: Lives, shape: tuple[int, ...]) -> tuple[Floats, Floats]:
    exposure = leaving_exposure(leaving, replace(lives, left=lives.left + 1))
    time = exposure.time.reshape(shape)
    hazard = leaving.shape * np.exp(exposure.log_pace) / (leaving.scale + exposure.time)
    passed = (time[1:] - time[0]) / (leaving.scale + time[0])
    return np.exp(-leaving.shape * np.log1p(passed)), hazard.reshape(shape)[1:]
