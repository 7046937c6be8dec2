"""Maximum likelihood for any process. The edges of the parameter space are answers."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from msgspec.structs import replace

from regulars.arrays import Floats
from regulars.errors import NotEnoughData
from regulars.numerics.newton import Optimum, maximise
from regulars.repurchase.grouping import reuse_freed_memory
from regulars.repurchase.histories import Histories
from regulars.repurchase.likelihood import RowByRow, Sweep, Value
from regulars.repurchase.process import Coin, Process, Rates

Family: TypeAlias = Literal["pareto-nbd", "bg-nbd", "mbg-nbd", "ggompertz-nbd"]

# At these bounds a model equals its limit to six digits. Rates are per mean age of the customers.
_SHAPES = (1e-4, 1e8)
_RATES = (1e-9, 1e7)
_AGEING = (1e-7, 30.0)
_LARGEST_EFFECT = 8.0
_ROUGH_ROWS = 1500


@dataclass(frozen=True)
class Fit:
    process: Process
    log_likelihood: float  # of the counts and ages; `Record.log_timing` holds the rest
    covariance: Floats  # (p, p) of `process.vector()`
    information: Floats  # (p, p) for each customer


@dataclass(frozen=True)
class Prior:
    """A normal prior on `Process.vector()`."""

    mean: Floats
    precision: Floats


def first_guess(
    histories: Histories, family: Family = "pareto-nbd", regularity: int = 1
) -> Process:
    customers = histories.customers
    if not customers @ histories.frequency:
        raise NotEnoughData(
            "Nobody has bought a second time, so there is nothing to learn repurchases from. "
            "Use a longer history."
        )
    unit = _mean_age(histories)
    time = float(customers @ (histories.age + histories.recency)) / 2
    effects = (0.0,) * len(histories.covariates.values) if histories.covariates else ()
    buying = Rates(1.0, time / (regularity * float(customers @ histories.frequency)), effects)
    leaving: Rates | Coin = Rates(
        1.0, unit, effects, 1 / unit if family == "ggompertz-nbd" else None
    )
    if family in ("bg-nbd", "mbg-nbd"):
        leaving = Coin(1.0, 3.0, after_first=family == "mbg-nbd")
    activity = None
    if seen := histories.activity:
        watched = customers @ np.maximum(np.minimum(seen.until, histories.age) - seen.since, 0)
        activity = Rates(1.0, float((watched / 2 + 1) / (customers @ seen.events + 1)))
    return Process(buying, leaving, regularity, activity)


def fit(
    start: Process,
    histories: Histories,
    *,
    prior: Prior | None = None,
    tolerance: float = 1e-7,
    stiffness: float = 1,
) -> Fit:
    """The process of the same kind as `start` that is likeliest to have made the histories.

    `tolerance` is the gain in log-likelihood that may be left.
    """
    reuse_freed_memory()
    lower, upper = bounds(start, histories)
    likelihood = (
        Sweep(histories) if Sweep.suits(start, histories) else RowByRow(histories, stiffness)
    )
    placed, leash = np.full(len(lower), 1e9), 0.4

    def objective(vector: Floats) -> Value:
        nonlocal placed
        process = start.at(vector)
        # Nodes stay put near the optimum, so that the function being climbed is smooth.
        if np.abs(vector - placed).max() > leash:
            likelihood.prepare(process)
            placed = vector
        value, gradient, hessian = likelihood(process)
        if prior:
            pull = prior.precision @ (vector - prior.mean)
            value -= float(pull @ (vector - prior.mean)) / 2
            return value, gradient - pull, hessian - prior.precision
        return value, gradient, hessian

    last_step = min(max(0.3 * tolerance**0.5, 0.002), 0.03)

    def climb(vector: Floats, tolerance: float) -> Optimum:
        return maximise(
            objective, vector, lower=lower, upper=upper, tolerance=tolerance, last_step=last_step
        )

    best = climb(start.vector(), tolerance)
    if not best.converged:
        # On a flat ridge, moving the nodes hides small gains. So move them only between climbs.
        leash = np.inf
        for _ in range(3):
            likelihood.prepare(start.at(best.x))
            best = climb(best.x, max(tolerance, 0.01))
    if not best.converged:
        raise NotEnoughData("The model has no best fit to these purchases. Try another --model.")
    value = best.value
    if prior:
        value += float((best.x - prior.mean) @ prior.precision @ (best.x - prior.mean)) / 2
    information = -best.hessian / histories.customers.sum()
    return Fit(start.at(best.x), float(value), best.covariance(), information)


def fit_afresh(
    histories: Histories,
    family: Family = "pareto-nbd",
    regularity: int = 1,
    *,
    prior: Prior | None = None,
    tolerance: float = 1e-7,
    stiffness: float = 1,
) -> Fit:
    """Fit with no starting point. Most of the way is climbed on a few rows that stand for all."""
    start = first_guess(histories, family, regularity)
    if len(histories) > 4 * _ROUGH_ROWS:
        rough = fit(
            start, thinned(histories, _ROUGH_ROWS), tolerance=0.1, stiffness=0.3, prior=prior
        )
        start = inland(rough.process, histories)
    return fit(start, histories, prior=prior, tolerance=tolerance, stiffness=stiffness)


def thinned(histories: Histories, size: int) -> Histories:
    """At most `size` rows: every nth customer, weighted to stand for the rest."""
    if len(histories) <= size:
        return histories
    passed = np.cumsum(histories.customers)
    share = passed[-1] / size
    picks = np.searchsorted(passed, (np.arange(size) + 0.5) * share)
    return histories.with_customers(share * np.bincount(picks))


def bounds(
    process: Process,
    histories: Histories,
    shapes: tuple[float, float] = _SHAPES,
    rates: tuple[float, float] = _RATES,
) -> tuple[Floats, Floats]:
    unit = _mean_age(histories)
    limits: list[Floats] = []
    for part in process.parts:
        if isinstance(part, Coin):
            limits += [np.log([min(rates[0], shapes[0]), shapes[1]]), np.log(shapes)]
            continue
        limits += [np.log(rates) - np.log(unit), np.log(shapes)]
        limits += [np.array([-_LARGEST_EFFECT, _LARGEST_EFFECT])] * len(part.effects)
        if part.ageing is not None:
            limits.append(np.log(_AGEING) - np.log(unit))
    lower, upper = np.transpose(limits)
    return lower, upper


def inland(process: Process, histories: Histories) -> Process:
    """The process moved off any edge, where the likelihood is too flat to show the way."""
    limits = bounds(process, histories, shapes=(0.02, 100.0), rates=(0.01, 1e4))
    return process.at(np.clip(process.vector(), *limits))


def start_from(process: Process, histories: Histories) -> Process:
    """A starting point for these histories, from a fit to others with or without activity."""
    activity = histories.activity and (process.activity or first_guess(histories).activity)
    return inland(replace(process, activity=activity), histories)


def limits_reached(process: Process, oldest: float) -> list[str]:
    """Which simpler models the process has become, for customers up to the age `oldest`."""
    buying, leaving = process.buying, process.leaving
    found = ["one purchase rate"] if buying.shape > 1e4 else []
    if isinstance(leaving, Coin):
        gone, alike = leaving.a / (leaving.a + leaving.b), leaving.a + leaving.b > 1e5
    else:
        time = (
            np.expm1(min(leaving.ageing * oldest, 500)) / leaving.ageing
            if leaving.ageing
            else oldest
        )
        gone, alike = leaving.shape * np.log1p(time / leaving.scale), leaving.shape > 1e4
        if leaving.ageing and leaving.ageing * oldest < 1e-3:
            found.append("no ageing")
    if gone < 1e-5:
        return [*found, "no dropout"]
    return [*found, "one dropout rate"] if alike else found


def _mean_age(histories: Histories) -> float:
    return float(np.average(histories.age, weights=histories.customers))
