"""The default forecast: candidates weighed by backtests, then corrected by recent behaviour."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

import msgspec
import numpy as np

from regulars.arrays import Floats
from regulars.errors import NotEnoughData
from regulars.repurchase.calendar import Calendar, Promotion
from regulars.repurchase.correction import Correction, Lens, Usual
from regulars.repurchase.fitting import Fit, fit, fit_afresh, start_from
from regulars.repurchase.forecaster import (
    Forecaster,
    Prediction,
    blended,
    rows_on,
    with_correction,
)
from regulars.repurchase.members import Rows, with_groups
from regulars.repurchase.named import Fitted, calendar_of, most_regular
from regulars.repurchase.outlook import Outlook, Question, blend, outlook
from regulars.repurchase.process import Process, Rates
from regulars.repurchase.record import Record
from regulars.repurchase.stacking import Lesson, Recipe, learn_recipe, member_weights
from regulars.repurchase.trial import Trial
from regulars.repurchase.uncertainty import Miss, log_variance

BACKTESTS = 5
_LEAST_WEIGHT = 0.15  # a lighter member is not worth fitting to everyone
_ROUGHLY = {"tolerance": 0.05, "stiffness": 0.3}


def fit_auto(
    record: Record,
    question: Question,
    promotions: tuple[Promotion, ...],
    sample: Record,
    trial_at: Callable[[int, int], Trial],
) -> Fitted:
    """Choose on the `sample`, which `trial_at(day, days)` cuts off, then fit to the `record`."""
    horizon = question.horizon
    sample = replace(sample, group=None)
    plain = fit_afresh(Rows.of(sample).histories, tolerance=0.05, stiffness=0.3).process
    calendar = calendar_of(record, plain, promotions)
    candidates, prior = _candidates(plain, record, sample, calendar)
    trials = (trial_at(day, days) for day, days in _cutoffs(sample, horizon))
    replays = [r for trial in trials if (r := _replay(trial, candidates, calendar))]
    weights = _weights(replays, candidates, prior)

    rows = rows_on(calendar, record, horizon)
    kept = np.flatnonzero(weights)
    fits = [_refit(candidates[place], rows, tolerance=1e-3, stiffness=0.4) for place in kept]
    members = tuple(
        with_groups(each, rows, float(weight))
        for each, weight in zip(fits, weights[kept], strict=True)
    )
    forecaster = Forecaster(members, calendar)
    leader = fits[members.index(forecaster.leader)]
    prediction = blended(members, rows, question)
    if not replays:
        return Fitted(forecaster, leader, rows, prediction)

    lens = Lens(Usual.of(record, candidates[0].buying), calendar)
    lessons = [replay.lesson(weights, lens) for replay in replays]
    recipe = learn_recipe(lessons, lens.usual, max(r.trial.days for r in replays) / horizon)
    correction = _for_today(recipe, lens, record, prediction)
    forecaster = msgspec.structs.replace(forecaster, correction=correction)
    # The level was learnt from these very misses, so only half of it is credited.
    misses = tuple(
        Miss(recipe.level**0.5 * weights @ replay.daily, replay.trial.daily(), lesson.variance)
        for replay, lesson in zip(replays, lessons, strict=True)
    )
    prediction = with_correction(forecaster, record, prediction)
    return Fitted(forecaster, leader, rows, prediction, misses, recipe)


def _candidates(
    plain: Process, record: Record, sample: Record, calendar: Calendar | None
) -> tuple[list[Process], Floats]:
    """Those that suit the shop, with Pareto/NBD first, and their weights before any backtest."""
    rows = rows_on(calendar, sample, 0)
    found = [(_refit(plain, rows, **_ROUGHLY).process if calendar else plain, 1.0)]
    with suppress(NotEnoughData):
        if regular := most_regular(found[0][0], sample, calendar):
            found.append((regular, regular.regularity - 1.0))
    # MBG/NBD lets customers leave only at a purchase, and takes no other evidence.
    if not (record.pause or record.schedule or record.has_activity):
        with suppress(NotEnoughData):
            found.append((fit_afresh(rows.histories, "mbg-nbd", tolerance=0.05).process, 0.15))
    processes, prior = zip(*found, strict=True)
    return list(processes), np.array(prior) / sum(prior)


def _cutoffs(record: Record, horizon: int) -> list[tuple[int, int]]:
    """The day of each backtest in the later part of the past, and the days it looks ahead."""
    step = min(max(horizon, 28) / 2, (record.today - record.opened + 1) / 8)
    backs = (round(step * number) for number in range(1, BACKTESTS + 1))
    return [(record.today - back, min(max(horizon, 7), back)) for back in backs]


@dataclass(frozen=True)
class _Replay:
    """Every candidate's forecast in one backtest."""

    trial: Trial
    rows: Rows
    fit: Fit  # of the first candidate
    outlooks: tuple[Outlook, ...]
    daily: Floats  # (candidates, days)

    def lesson(self, weights: Floats, lens: Lens) -> Lesson:
        mixed, histories = blend(self.outlooks, list(weights)), self.rows.histories
        prediction = Prediction(mixed, self.rows.place, histories.customers, weights @ self.daily)
        return Lesson(
            mixed.take(self.rows.place),
            lens.signals(self.trial.record, self.trial.days),
            self.trial.counts(),
            log_variance(self.fit, histories, prediction),
        )


def _replay(trial: Trial, candidates: list[Process], calendar: Calendar | None) -> _Replay | None:
    """On today's calendar, or else its seasons would be learnt again as errors of the level."""
    if not trial.is_telling:
        return None
    rows = rows_on(calendar, replace(trial.record, group=None), trial.days)
    try:
        fits = [_refit(candidate, rows, **_ROUGHLY) for candidate in candidates]
    except NotEnoughData:
        return None
    question = Question(trial.days)
    outlooks, daily = zip(
        *(outlook(each.process, rows.histories, question) for each in fits), strict=True
    )
    return _Replay(trial, rows, fits[0], outlooks, np.array(daily))


def _refit(process: Process, rows: Rows, *, tolerance: float, stiffness: float) -> Fit:
    start = start_from(process, rows.histories)
    return fit(start, rows.histories, tolerance=tolerance, stiffness=stiffness)


def _weights(replays: list[_Replay], candidates: list[Process], prior: Floats) -> Floats:
    forecasts = [np.array([o.purchases[r.rows.place] for o in r.outlooks]) for r in replays]
    weights = member_weights(forecasts, [replay.trial.counts() for replay in replays], prior)
    weights[weights < _LEAST_WEIGHT] = 0
    if not any(
        w and isinstance(c.leaving, Rates) for c, w in zip(candidates, weights, strict=True)
    ):
        weights[0] = _LEAST_WEIGHT  # so that every shop's parameters have the same names
    weights /= weights.sum()
    return weights


def _for_today(recipe: Recipe, lens: Lens, record: Record, model: Prediction) -> Correction:
    purchases, horizon = model.purchases, len(model.daily)
    sums = [
        recipe.totals(lens.signals(some, horizon), purchases[piece])
        for piece, some in record.in_pieces()
    ]
    return recipe.for_today(lens.usual, np.sum(sums, axis=0))
