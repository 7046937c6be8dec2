"""The factors of the likelihood, with their first and second derivatives.

Purchases, other activity and leaving are all events at a gamma-distributed rate, so one factor
serves them all: with the rate mixed out, k events in time w have the density

    NB(k, w) = Γ(shape + k) / Γ(shape) · scale^shape / (scale + w)^(shape + k)

Staying until an age is NB(0, age), and leaving then is NB(1, age). Arrays hold one value for each
of n cases, and derivatives are by the entries of the part's `vector()`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from regulars.arrays import Floats, Ints
from regulars.repurchase.covariates import Covariates
from regulars.repurchase.process import Coin, Rates


class Derivatives(NamedTuple):
    scores: list[Floats]  # p of (n,)
    curvature: Callable[[Floats], Floats]  # weights (n,) to the weighted sum of Hessians (p, p)


@dataclass(frozen=True)
class Exposure:
    """Time on a clock with q parameters, whose pace also multiplies the density of each event."""

    time: Floats  # (n,)
    log_pace: Floats | float = 0.0  # (n,) summed over the events
    slopes: Callable[[], tuple[Floats, Floats]] | None = None  # of log time and log_pace, (q, n)
    bend: Callable[[Floats, Floats], Floats] | None = None  # their Hessians, by weights, (q, q)


def aged(ageing: float, age: Floats, events: Ints) -> Exposure:
    """Gompertz's clock, whose pace is exp(ageing · age)."""
    growth = np.clip(ageing * age, 1e-300, 500)
    slope = growth / -np.expm1(-growth) - 1

    def bend(on_time: Floats, on_pace: Floats) -> Floats:
        second = slope + 1 - (growth / 2 / np.sinh(growth / 2)) ** 2
        return np.array([[on_time @ second + on_pace @ (events * growth)]])

    return Exposure(
        np.expm1(growth) / ageing,
        events * growth,
        lambda: (slope[None], (events * growth)[None]),
        bend,
    )


def warped(
    effects: Floats,
    covariates: Covariates,
    starts: Floats,
    period: Ints,
    time: Floats,
    at_events: Floats,
) -> Exposure:
    """The covariates' clock. `at_events` (q, n) sums their values over the events."""
    values = covariates.values
    pace = np.exp(effects @ values)
    total = np.maximum(covariates.accumulate(pace, starts, period, time), 1e-100)

    def slope() -> Floats:
        return covariates.accumulate(pace * values, starts, period, time) / total

    def bend(on_time: Floats, _: Floats) -> Floats:
        on_time = np.where(time > 0, on_time, 0)
        spent = covariates.share_out(on_time / total, starts, period, time)
        mean = slope()
        return (values * (pace * spent)) @ values.T - (mean * on_time) @ mean.T

    return Exposure(total, effects @ at_events, lambda: (slope(), at_events), bend)


def rising(base: float, most: int) -> Floats:
    """log(Γ(base + k) / Γ(base) / base^k) and two derivatives by log base, for k = 0…most."""
    steps = np.arange(most) / base
    terms = np.zeros((3, most + 1))
    terms[:, 1:] = np.log1p(steps), -steps / (1 + steps), steps / (1 + steps) ** 2
    return np.cumsum(terms, axis=1)


class MixedEvents:
    """log NB(events, time), in a form that stays exact as the shape grows without limit."""

    def __init__(self, rates: Rates, events: Ints, exposure: Exposure) -> None:
        self.rates, self.events, self.exposure = rates, events, exposure
        self.rising = rising(rates.shape, int(events.max(initial=0)))
        self.ratio = exposure.time / rates.scale
        self.log_ratio = np.log1p(self.ratio)
        self.power = rates.shape + events
        by_count = self.rising[0] + np.arange(self.rising.shape[1]) * np.log(rates.mean)
        self.log: Floats = by_count[events] - self.power * self.log_ratio + exposure.log_pace

    def derivatives(self) -> Derivatives:
        shape, exposure = self.rates.shape, self.exposure
        rest = 1 / (1 + self.ratio)
        share = self.ratio * rest
        pull = self.power * share  # minus the slope by log time
        scores: list[Floats] = [
            np.subtract(self.events, pull),
            self.rising[1][self.events] - shape * self.log_ratio + pull,
        ]
        if exposure.slopes:
            of_time, of_pace = exposure.slopes()
            scores.extend(of_pace - pull * of_time)

        def curvature(weights: Floats) -> Floats:
            stiff = pull * rest
            by_mean, by_share = -(weights @ stiff), shape * (weights @ share)
            hessian = np.empty((len(scores), len(scores)))
            hessian[0, 0] = by_mean
            hessian[0, 1] = hessian[1, 0] = -by_share - by_mean
            hessian[1, 1] = (
                weights @ self.rising[2][self.events]
                - shape * (weights @ self.log_ratio)
                + 2 * by_share
                + by_mean
            )
            if exposure.bend:
                weighted = of_time * weights
                hessian[0, 2:] = hessian[2:, 0] = -weighted @ stiff
                hessian[1, 2:] = hessian[2:, 1] = weighted @ (stiff - shape * share)
                hessian[2:, 2:] = exposure.bend(-weights * pull, weights)
                hessian[2:, 2:] -= (weighted * stiff) @ of_time.T
            return hessian

        return Derivatives(scores, curvature)


class MixedTosses:
    """log B(a + left, b + stayed) / B(a, b): the chance of a run of tosses of the coin."""

    def __init__(self, coin: Coin, tosses: Ints, left: Ints) -> None:
        def series(base: float, count: Ints) -> Floats:
            terms: Floats = rising(base, int(count.max(initial=0)))[:, count]
            terms[0] += count * np.log(base)
            terms[1] += count
            return terms

        self.share = coin.a / (coin.a + coin.b)
        self.leaves, self.stays = series(coin.a, left), series(coin.b, tosses - left)
        self.both = series(coin.a + coin.b, tosses)
        self.log: Floats = self.leaves[0] + self.stays[0] - self.both[0]

    def derivatives(self) -> Derivatives:
        shares = np.array([self.share, 1 - self.share])
        outer = np.outer(shares, shares)

        def curvature(weights: Floats) -> Floats:
            _, slope, bend = self.both @ weights
            own = np.diag([self.leaves[2] @ weights, self.stays[2] @ weights])
            hessian: Floats = own - bend * outer - slope * (np.diag(shares) - outer)
            return hessian

        slope = self.both[1]
        return Derivatives(
            [self.leaves[1] - shares[0] * slope, self.stays[1] - shares[1] * slope], curvature
        )
