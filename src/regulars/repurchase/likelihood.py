"""The log-likelihood of a process, with its gradient and Hessian, as a sum over possible lives."""

from typing import TypeAlias

import numpy as np

from regulars.arrays import Floats
from regulars.repurchase.grouping import distinct, pieces
from regulars.repurchase.histories import Histories
from regulars.repurchase.lives import Chances, Lives, possible_lives
from regulars.repurchase.process import Process, Rates

Value: TypeAlias = tuple[float, Floats, Floats]

ROWS_AT_ONCE = 4096


def still_here(process: Process, histories: Histories, stiffness: float = 1) -> Floats:
    """The chance that each customer is active and at each phase, (phases, rows)."""
    k = process.regularity
    here = np.empty((k, len(histories)))
    for piece in pieces(len(histories), ROWS_AT_ONCE // k):
        lives = possible_lives(process, histories.take(piece), stiffness=stiffness)
        _, posterior = _posterior(lives, Chances(process, lives).log)
        here[:, piece] = posterior[: k * len(lives.histories)].reshape(k, -1)
    return here


def _posterior(lives: Lives, log: Floats) -> tuple[Floats, Floats]:
    """Each row's log-likelihood, and the chance of each life given its row."""
    top = np.full(len(lives.histories), -np.inf)
    np.maximum.at(top, lives.row, log)
    chance = np.exp(log - top[lives.row])
    total = np.bincount(lives.row, chance)
    return top + np.log(total), chance / total[lives.row]


class RowByRow:
    """The likelihood of any histories. Its cost is in proportion to the rows."""

    def __init__(self, histories: Histories, stiffness: float) -> None:
        self.histories, self.stiffness = histories, stiffness

    def prepare(self, process: Process) -> None:
        """Place the quadrature nodes for parameters near these."""
        self.near = process
        self.kept: dict[int, Lives] = {}

    def __call__(self, process: Process) -> Value:
        size = len(process.vector())
        value, gradient, hessian = 0.0, np.zeros(size), np.zeros((size, size))
        for piece in pieces(len(self.histories), ROWS_AT_ONCE // process.regularity):
            lives = self._lives(piece)
            chances, customers = Chances(process, lives), lives.histories.customers
            log_likelihood, posterior = _posterior(lives, chances.log)
            scores = np.array(
                [np.bincount(lives.row, score * posterior) for score in chances.differentiate()]
            )
            value += float(customers @ log_likelihood)
            gradient += scores @ customers
            hessian += chances.second_moment(posterior * customers[lives.row])
            hessian -= (scores * customers) @ scores.T
        return value, gradient, hessian

    def _lives(self, piece: slice) -> Lives:
        lives = self.kept.get(piece.start) or possible_lives(
            self.near, self.histories.take(piece), stiffness=self.stiffness
        )
        if len(self.kept) < 32:  # the rest are made afresh, to bound the memory
            self.kept[piece.start] = lives
        return lives


class Sweep:
    """The likelihood where customers of one frequency share their integrand J = A·S.

    The ages that occur with a frequency cut its time into steps, each integrated once. Sweeping
    them backward gives R(t) = ∫ J(u) h(u) du / J(t) from t on, and then for any customer

        L = J(recency) · [R(recency) + J(age) / J(recency) · (1 − R(age))]

    Each term lies in [0, 1], so nothing overflows.
    """

    def __init__(self, histories: Histories) -> None:
        frequency = np.concatenate([histories.frequency, histories.frequency])
        times = np.concatenate([histories.recency, histories.age])
        points, place = distinct(frequency, times)
        frequency, times = frequency[points], times[points]
        self.last, self.today = place.reshape(2, -1)
        self.customers = histories.customers
        # A step runs from the point before to this one, so its customer is "still here" at a point.
        self.opens = np.diff(frequency, prepend=-1) > 0
        before = np.where(self.opens, times, np.roll(times, 1))
        self.steps = Histories(frequency, before, times, np.ones(len(points)))
        self.longest = int(np.bincount(frequency).max())

    @staticmethod
    def suits(process: Process, histories: Histories) -> bool:
        plain = not (histories.clock or histories.pause or histories.covariates or process.activity)
        return plain and process.regularity == 1 and isinstance(process.leaving, Rates)

    def prepare(self, process: Process) -> None:
        lives = possible_lives(process, self.steps)
        points = len(self.steps)
        # From here on a life that ends within a step belongs to the point at which the step starts.
        self.lives, self.start = lives, lives.row[points:] - 1

    def __call__(self, process: Process) -> Value:
        points, last, today = len(self.steps), self.last, self.today
        chances = Chances(process, self.lives)
        scores, log_j = chances.differentiate(), chances.log[:points]
        leaves = np.exp(chances.log[points:] - log_j[self.start])
        onward = np.exp(np.where(self.opens[1:], -np.inf, np.diff(log_j)))
        steps = [leaves, *(scores[:, points:] * leaves)]
        moments = np.array([np.bincount(self.start, step, points) for step in steps], np.float64)
        ahead = self._sweep(moments[:, ::-1], onward[::-1])[:, ::-1].copy()
        staying = np.vstack([np.ones(points), scores[:, :points]]) - ahead

        size = len(scores)
        value, gradient, hessian = 0.0, np.zeros(size), np.zeros((size, size))
        entering, stayed = np.zeros(points), np.zeros(points)
        for piece in pieces(len(last), 8 * ROWS_AT_ONCE):
            since, until, customers = last[piece], today[piece], self.customers[piece]
            at_last = log_j[since]
            fall = np.exp(log_j[until] - at_last)
            total = ahead.take(since, axis=1) + fall * staying.take(until, axis=1)
            weight = customers / total[0]
            value += customers @ (at_last + np.log(total[0]))
            gradient += total[1:] @ weight
            hessian -= (total[1:] * (weight / total[0])) @ total[1:].T
            entering += np.bincount(since, weight, points)
            stayed += np.bincount(until, weight * fall, points)
        at_risk = self._sweep((entering - stayed)[None], onward)[0]
        hessian += chances.second_moment(np.concatenate([stayed, leaves * at_risk[self.start]]))
        return value, gradient, hessian

    def _sweep(self, terms: Floats, carry: Floats) -> Floats:
        """y[i] = terms[i] + carry[i − 1] · y[i − 1], by doubling the stride."""
        total, stride = terms.copy(), 1
        while stride < self.longest:
            total[:, stride:] += carry * total[:, :-stride]
            carry = carry[stride:] * carry[:-stride]
            stride *= 2
        return total
