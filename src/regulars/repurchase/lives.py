"""The lives that could lie behind each history, and the chance of each.

A customer either is still here or left at some age τ since they were last seen:

    L = A(T) S(T) + ∫ A(τ) S(τ) h(τ) dτ

where A is the chance of all that was seen, S is survival and h the hazard of leaving. Quadrature
turns the integral into a sum over a few such ages. A regular buyer is also at one of k unseen
phases on the way to their next purchase. Each combination is a life.
"""

import math
from dataclasses import dataclass

import numpy as np

from regulars.arrays import Floats, Ints
from regulars.repurchase.factors import (
    Derivatives,
    Exposure,
    MixedEvents,
    MixedTosses,
    aged,
    warped,
)
from regulars.repurchase.histories import Histories
from regulars.repurchase.process import Coin, Process, Rates
from regulars.repurchase.quadrature import Panels, nodes


@dataclass(frozen=True)
class Lives:
    """Each array is (lives,). The first are those still here: phase by phase, one for each row."""

    histories: Histories
    row: Ints
    end: Floats  # age at leaving, or today's
    left: Ints  # 1 or 0
    phase: Ints
    log_weight: Floats  # of the quadrature and the phase
    purchase_events: Ints
    buying_time: Floats


def possible_lives(process: Process, histories: Histories, *, stiffness: float = 1) -> Lives:
    """Lives whose sum is the likelihood at parameters near these.

    The sum is good to about 1e-7, or less closely but sooner with a `stiffness` below 1.
    """
    every: Ints = np.arange(len(histories))
    if isinstance(process.leaving, Coin):
        row = every if process.leaving.after_first else np.flatnonzero(histories.frequency)
        end, log_weight = histories.recency[row], np.zeros(len(row))
    else:
        panels = _smooth_stretches(histories)

        def log_chance(row: Ints, age: Floats) -> Floats:
            return Chances(process, lives_until(histories, row, age, process.regularity)).log

        reach = _reach(process, histories, panels)
        row, end, log_weight = nodes(panels, reach, log_chance, stiffness)

    k, rows = process.regularity, len(every)
    phases = np.arange(k)
    phase = np.concatenate([phases.repeat(rows), phases.repeat(len(row))])
    row = np.concatenate([every] * k + [row] * k)
    end = np.concatenate([histories.age] * k + [end] * k)
    log_weight = np.concatenate([np.zeros(k * rows)] + [log_weight] * k)
    left = np.ones(len(row), dtype=np.int64)
    left[: k * rows] = 0
    waited = histories.waited(row, end)
    if k > 1:
        log_factorials = np.array([math.lgamma(j + 1) for j in range(k)])
        log_weight += phase * np.log(np.maximum(waited, 1e-30)) - log_factorials[phase]
    events = k * histories.frequency[row] + phase
    return Lives(histories, row, end, left, phase, log_weight, events, histories.used[row] + waited)


def lives_until(histories: Histories, row: Ints, age: Floats, regularity: int) -> Lives:
    """Lives of customers who are still here at `age`, at the first phase."""
    none = np.zeros(len(row), dtype=np.int64)
    time = histories.used[row] + histories.waited(row, age)
    events = regularity * histories.frequency[row]
    return Lives(histories, row, age, none, none, np.zeros(len(row)), events, time)


def buying_exposure(process: Process, lives: Lives) -> Exposure:
    covariates = lives.histories.covariates
    if not covariates:
        return Exposure(lives.buying_time)
    period = covariates.period(lives.row, lives.end)
    at_events = process.regularity * covariates.at_purchases[:, lives.row]
    at_events += lives.phase * covariates.values[:, period]
    effects = np.array(process.buying.effects)
    return warped(effects, covariates, covariates.used, period, lives.buying_time, at_events)


def leaving_exposure(leaving: Rates, lives: Lives) -> Exposure:
    covariates = lives.histories.covariates
    if leaving.ageing is not None:
        return aged(leaving.ageing, lives.end, lives.left)
    if not covariates:
        return Exposure(lives.end)
    period = covariates.period(lives.row, lives.end)
    at_events = lives.left * covariates.values[:, period]
    effects = np.array(leaving.effects)
    return warped(effects, covariates, covariates.start, period, lives.end, at_events)


class Chances:
    """The log density of each life together with what was seen: a product of factors."""

    def __init__(self, process: Process, lives: Lives) -> None:
        histories, row, leaving = lives.histories, lives.row, process.leaving
        self.factors: list[MixedEvents | MixedTosses] = [
            MixedEvents(process.buying, lives.purchase_events, buying_exposure(process, lives)),
            MixedTosses(leaving, histories.frequency[row] + leaving.after_first, lives.left)
            if isinstance(leaving, Coin)
            else MixedEvents(leaving, lives.left, leaving_exposure(leaving, lives)),
        ]
        if process.activity and (seen := histories.activity):
            watched = np.maximum(np.minimum(lives.end, seen.until[row]) - seen.since[row], 0)
            self.factors.append(MixedEvents(process.activity, seen.events[row], Exposure(watched)))
        self.log: Floats = sum((factor.log for factor in self.factors), lives.log_weight)

    def differentiate(self) -> Floats:
        """The scores (p, lives)."""
        self._derivatives: list[Derivatives] = [factor.derivatives() for factor in self.factors]
        self._scores = np.array([score for part in self._derivatives for score in part.scores])
        return self._scores

    def second_moment(self, weights: Floats) -> Floats:
        """The weighted sum of the lives' Hessians and squared scores, after `differentiate`."""
        total: Floats = (self._scores * weights) @ self._scores.T
        start = 0
        for part in self._derivatives:
            block = slice(start, start := start + len(part.scores))
            total[block, block] += part.curvature(weights)
        return total


def _smooth_stretches(histories: Histories) -> Panels:
    """From the last sign of life to today, cut wherever a clock starts, stops or changes pace."""
    row: Ints = np.arange(len(histories))
    low, high = histories.last_seen, histories.age
    if (covariates := histories.covariates) and covariates.vary:
        row, ends = covariates.row, np.append(covariates.start[1:], 0)
        low = np.maximum(low[row], covariates.start)
        high = np.where(ends > 0, np.minimum(ends, high[row]), high[row])
    panels = Panels(row, low, high)
    if histories.pause:
        panels = panels.cut(histories.recency + histories.pause)
    if histories.activity:
        panels = panels.cut(histories.activity.since).cut(histories.activity.until)
    return panels.where(panels.high > panels.low)


def _reach(process: Process, histories: Histories, panels: Panels) -> Floats:
    """How far before each panel the nearest factor has its pole."""
    assert isinstance(process.leaving, Rates)
    time = histories.used[panels.row] + histories.waited(panels.row, panels.low)
    reach: Floats = np.minimum(process.buying.scale + time, process.leaving.scale + panels.low)
    if process.activity and histories.activity:
        watched = np.maximum(panels.low - histories.activity.since[panels.row], 0)
        reach = np.minimum(reach, process.activity.scale + watched)
    return reach
