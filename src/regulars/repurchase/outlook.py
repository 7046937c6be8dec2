"""One process's answers for each customer of a shop. Times are in days."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from regulars.arrays import Floats, Ints
from regulars.repurchase.future import Future, at_marks, times_between
from regulars.repurchase.grouping import distinct, pieces
from regulars.repurchase.histories import Histories
from regulars.repurchase.likelihood import still_here
from regulars.repurchase.process import Coin, Process

WINDOWS = (30, 90)


@dataclass(frozen=True)
class Question:
    horizon: int  # days
    discount: float | None = None  # a day; None asks nothing about the time after the horizon

    def marks(self, *, weekly: bool) -> Floats:
        """The days at which the answers are worked out."""
        end = self.horizon if self.discount is None else max(self.horizon, 15 / self.discount)
        near = np.linspace(0, self.horizon, min(self.horizon // 60, 12) + 2)[1:].round()
        if weekly:
            near = np.append(near, np.arange(7, min(self.horizon, 372), 7))
        marks = np.array([1, 3, 10, *WINDOWS, *(270 * 3.0 ** np.arange(10))])
        far = marks[marks < (3 * end if self.discount else end)]
        return np.array(sorted({*near[near > 0], *far}))


@dataclass(frozen=True)
class Outlook:
    """Each array is (rows,), and covers the horizon unless it says otherwise."""

    p_active: Floats
    p_buy: Floats
    purchases: Floats
    p_buy_30: Floats
    p_buy_90: Floats
    purchases_30: Floats
    purchases_90: Floats
    lifetime: Floats  # discounted purchases, for ever
    log_wait: Floats  # median days to the next purchase, if there is one
    spread: Floats  # squared coefficient of variation of the purchase rate
    scatter: Floats  # variance of the count for each purchase, at a known rate: 1 for Poisson
    dropout: Floats  # chance that an active customer leaves

    def table(self) -> list[Floats]:
        return [getattr(self, field.name) for field in fields(self)]

    def take(self, rows: Ints) -> "Outlook":
        return Outlook(*(column[rows] for column in self.table()))

    def in_order(self, horizon: int) -> "Outlook":
        """With no chance above that of a longer time, as rounding may have left it."""
        spans = sorted([(horizon, "p_buy"), (30, "p_buy_30"), (90, "p_buy_90")], reverse=True)
        ceiling, chances = np.minimum(self.p_active, 1), {}
        for _, name in spans:
            ceiling = chances[name] = np.minimum(getattr(self, name), ceiling)
        purchases = np.maximum(self.purchases, chances["p_buy"])
        return replace(self, p_active=np.minimum(self.p_active, 1), purchases=purchases, **chances)


def blend(outlooks: Sequence[Outlook], weights: Sequence[float]) -> Outlook:
    if len(outlooks) == 1:
        return outlooks[0]
    columns = zip(*(outlook.table() for outlook in outlooks), strict=True)
    return Outlook(*(np.array(weights) @ np.array(column) for column in columns))


def outlook(process: Process, histories: Histories, question: Question) -> tuple[Outlook, Floats]:
    """The answers, and all customers' expected purchases on each day of the horizon."""
    here = still_here(process, histories, stiffness=1 if process.regularity == 1 else 0.4)
    rows, state = _states(histories)
    marks = question.marks(weekly=bool(histories.covariates and histories.covariates.vary))
    times = times_between(marks)
    answers = np.empty((len(fields(Outlook)) - 1, process.regularity, len(rows)))
    active = [np.bincount(state, chance * histories.customers, len(rows)) for chance in here]
    growth = np.zeros(len(times))
    for piece in pieces(len(rows), 512):
        future = Future.of(process, histories.take(rows[piece]), marks[:, None])
        weights = future.weights()
        discounted = future.weights(question.discount) if question.discount else weights
        surviving = future.survival - np.diff(future.survival, axis=0, prepend=1) / 2
        for phase in range(process.regularity):
            bought, count = future.if_staying(phase)
            growth += (np.diff(count, axis=0, prepend=0) * surviving) @ active[phase][piece]
            answers[:, phase, piece] = _answers(
                future, question, marks, at_marks(weights, bought), at_marks(weights, count),
                at_marks(discounted, count)[-1], weights[:, -1], phase,
            )  # fmt: skip
    p_active = np.clip(here.sum(axis=0), 1e-100, 1)
    # The last four answers are for an active customer.
    share = (here + 1e-300) / (here + 1e-300).sum(axis=0)
    columns = [np.einsum("kn,kn->n", share, each[:, state]) for each in answers]
    for column in columns[:7]:
        column *= p_active
    result = Outlook(p_active, *columns)
    daily = _daily(histories, times, growth, question.horizon)
    return result, daily * (result.purchases @ histories.customers / max(daily.sum(), 1e-300))


def _states(histories: Histories) -> tuple[Ints, Ints]:
    """Rows that have one future if they are active, whenever they were last seen."""
    keys: list[Floats | Ints] = [histories.frequency, histories.age]
    if covariates := histories.covariates:
        keys += [np.arange(len(histories))] if covariates.vary else [*covariates.values]
    if histories.paused is not None:
        keys += [histories.paused, np.minimum(histories.age - histories.recency, histories.pause)]
    return distinct(*keys)


def _answers(
    future: Future,
    question: Question,
    marks: Floats,
    bought: Floats,
    count: Floats,
    lifetime: Floats,
    staying: Floats,
    phase: int,
) -> list[Floats]:
    """An active customer's answers, in the order of `Outlook`."""
    process = future.process
    end, *windows = np.searchsorted(marks, [question.horizon, *WINDOWS]).clip(max=len(marks) - 1)
    shape = process.buying.shape + process.regularity * future.histories.frequency + phase
    dropout = 1 - staying[end]
    if isinstance(coin := process.leaving, Coin):
        dropout = count[end] * coin.a / (coin.a + coin.b + future.histories.frequency + 1)
    wait = _log_median(marks, bought)
    within = [bought[end], count[end], *bought[windows], *count[windows]]
    # Only the share of time that is not paused is left to chance.
    rate = shape / future.scale * future.pace / process.regularity
    free = 1 / (1 + future.histories.pause * rate) ** 2
    return [*within, lifetime, wait, free / shape, free / process.regularity, dropout]


def _log_median(marks: Floats, chance: Floats) -> Floats:
    """The log of the time by which half of the chance (marks, rows) has built up."""
    share = np.clip(chance / np.maximum(chance[-1], 1e-300), 1e-6, 1 - 1e-6)
    after = (share < 0.5).sum(axis=0).clip(1, max(len(marks) - 1, 1)) % len(marks)
    rows = np.arange(chance.shape[1])
    # The log of the cumulative hazard is nearly straight in the log of time.
    low, high = (np.log(-np.log1p(-share[mark, rows]) / np.log(2)) for mark in (after - 1, after))
    part = np.clip(-low / np.maximum(high - low, 1e-9), 0, 1)
    wait: Floats = np.log(marks[after - 1]) * (1 - part) + np.log(marks[after]) * part
    return wait


def _daily(histories: Histories, times: Floats, growth: Floats, horizon: int) -> Floats:
    """Purchases between the times as a smooth rate by the clock, then day by day."""
    edges, days = np.append(0, times), np.arange(horizon + 1.0)
    if histories.clock:
        edges, days = histories.clock.at(edges), histories.clock.at(days)
    lengths = np.diff(edges)
    rate = growth / np.maximum(lengths, 1e-12)
    daily: Floats = np.diff(days) * np.interp(
        days[1:] - np.diff(days) / 2, edges[1:] - lengths / 2, rate
    )
    return np.maximum(daily, 0)
