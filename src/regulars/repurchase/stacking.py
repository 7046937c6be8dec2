"""What the backtests teach: each model's weight, and how far to correct their blend.

Every choice is shrunk toward making none, so that a few noisy backtests change little.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from regulars.arrays import Floats
from regulars.numerics.newton import maximise
from regulars.repurchase.correction import (
    MEMORIES,
    Correction,
    Signals,
    Usual,
    chance_by_habit,
    chance_by_model,
)
from regulars.repurchase.outlook import Outlook

# A weight of 1 away from its prior must earn this share of the squared error.
_MEMBER_SHRINKAGE = 0.03
_SIGNAL_SHRINKAGE = 0.003
_LUMPY_SHRINKAGE = 0.3
_FEW_BUYERS = 12  # backtests with so few buyers teach next to nothing
_TILT_SHRINKAGE = 60.0  # purchases' worth of evidence for no tilt
_LASTING = 0.75  # share of the backtests' miss of the total that is expected again
_HABIT = 1 + len(MEMORIES)  # where its shares start
_DISPERSIONS = 2.0 ** np.arange(-2, 4.1, 0.5)


@dataclass(frozen=True)
class Lesson:
    """One backtest. Arrays are by customer."""

    outlook: Outlook
    signals: Signals
    bought: Floats
    variance: float  # of the log of the total, by chance

    @property
    def miss(self) -> float:
        return float(np.log((self.bought.sum() + 1) / (self.outlook.purchases.sum() + 1)))


def member_weights(forecasts: Sequence[Floats], bought: Sequence[Floats], prior: Floats) -> Floats:
    """From each backtest's forecasts (members, customers) and what was bought."""
    evenly = [np.ones(len(each)) for each in bought]
    return _stack(forecasts, bought, evenly, prior, _MEMBER_SHRINKAGE)


@dataclass(frozen=True)
class Recipe:
    """A correction in terms that hold on any day: shares of the total, and a factor on it."""

    shares: Floats  # (9,) of the momentum's rows, then the habit's
    tilt: Floats  # (3,)
    level: float
    dispersion: float = 1.0

    @property
    def summary(self) -> dict[str, float]:
        momentum, habit = self.shares[1:_HABIT].sum(), self.shares[_HABIT:].sum()
        return {"momentum": float(momentum), "habit": float(habit), "level": self.level}

    def for_today(self, usual: Usual, sums: Floats) -> Correction:
        """`sums` are this recipe's `totals` over all of a shop's customers."""
        plain, tilted = np.maximum(sums, 1e-100)
        weights = self.shares * plain[0] / plain
        share = float(min(self.shares[_HABIT:].sum(), 1 - 1e-9))
        return Correction(
            usual,
            tuple(np.maximum(weights[:_HABIT] / (1 - share), 1e-9 * np.eye(_HABIT)[0]).tolist()),
            tuple((weights[_HABIT:] / max(share, 1e-9)).tolist()),
            share,
            tuple(self.tilt.tolist()),
            float(self.level * plain[0] / (weights @ tilted)),
            self.dispersion,
        )

    def totals(self, signals: Signals, purchases: Floats) -> Floats:
        """(2, 9) of each signal's forecast, without and with the tilt."""
        forecasts = _forecasts(signals, purchases)
        return np.array([forecasts.sum(axis=1), forecasts @ np.exp(self.tilt @ signals.traits)])


def learn_recipe(lessons: Sequence[Lesson], usual: Usual, reach: float = 1) -> Recipe:
    """`reach` is the length of the longest backtest, in horizons."""
    bought = [lesson.bought for lesson in lessons]
    # Each forecast is given the true total, so that the shares tell only who buys.
    forecasts = [_forecasts(lesson.signals, lesson.outlook.purchases) for lesson in lessons]
    forecasts = [
        each * ((seen.sum() + 1) / (each.sum(axis=1, keepdims=True) + 1e-100))
        for each, seen in zip(forecasts, bought, strict=True)
    ]
    # Halfway from squared error to Poisson's, so that a few heavy buyers do not decide alone.
    care = [(each[0] / (each[0].mean() + 1e-100) + 0.3) ** -0.5 for each in forecasts]
    shares = _stack(forecasts, bought, care, np.eye(len(forecasts[0]))[0], _SIGNAL_SHRINKAGE)
    tilt = _tilt(lessons, [shares @ each for each in forecasts])
    miss = np.mean([lesson.miss for lesson in lessons])
    noise = np.mean([lesson.variance for lesson in lessons])
    believed = _LASTING * min(2 * reach, 1) * max(1 - noise / (miss**2 + 1e-12), 0)
    recipe = Recipe(shares, tilt, float(np.exp(believed * miss)))
    return Recipe(shares, tilt, recipe.level, _dispersion(lessons, recipe, usual))


def _forecasts(signals: Signals, purchases: Floats) -> Floats:
    return np.vstack([signals.momentum * purchases, signals.habit])


def _stack(
    forecasts: Sequence[Floats],
    bought: Sequence[Floats],
    care: Sequence[Floats],
    prior: Floats,
    shrinkage: float,
) -> Floats:
    """Weights of at least 0 that sum to 1, by each backtest's squared error beside the prior's."""
    errors = [
        w * (prior @ f - seen) ** 2 for f, seen, w in zip(forecasts, bought, care, strict=True)
    ]
    # Where a few customers make most of the error, the backtests say little.
    lumpiness = np.mean([(error @ error + 1) / (error.sum() ** 2 + 1) for error in errors] or [1])
    buyers = np.mean([int(np.count_nonzero(seen)) for seen in bought] or [0])
    shrinkage += float(_LUMPY_SHRINKAGE * lumpiness + (_FEW_BUYERS / (buyers + 1)) ** 2)
    curvature = shrinkage * np.eye(len(prior)) + 100  # the 100 holds their sum at 1
    pull = shrinkage * prior + 100
    for each, seen, weight, error in zip(forecasts, bought, care, errors, strict=True):
        weighted = each * weight / (len(bought) * (error.sum() + 1))
        curvature += weighted @ each.T
        pull += weighted @ seen

    def objective(weights: Floats) -> tuple[float, Floats, Floats]:
        slope = pull - curvature @ weights
        return float(weights @ (pull + slope) / 2), slope, -curvature

    weights = maximise(objective, prior, lower=0, tolerance=1e-12).x
    weights /= weights.sum()
    return weights


def _tilt(lessons: Sequence[Lesson], forecasts: Sequence[Floats]) -> Floats:
    """A ridge regression of who made each purchase on the traits, with the forecast as offset."""
    cases = []
    for lesson, expected in zip(lessons, forecasts, strict=True):
        seen = lesson.bought
        dispersion = max(((seen - expected) ** 2).sum() / (seen.sum() + 1), 1)
        care = np.sqrt(expected / (expected.mean() + 1e-100) + 1)
        care *= expected.sum() / (care @ expected + 1e-100) / dispersion / len(lessons)
        cases.append((lesson.signals.traits, care * expected + 1e-100, care * seen))

    def objective(tilt: Floats) -> tuple[float, Floats, Floats]:
        hessian = -_TILT_SHRINKAGE * np.eye(len(tilt))
        value, gradient = tilt @ hessian @ tilt / 2, hessian @ tilt
        for traits, expected, seen in cases:
            tilted = expected * np.exp(tilt @ traits)
            centred = traits - (traits @ tilted / tilted.sum())[:, None]
            value += tilt @ traits @ seen - seen.sum() * np.log(tilted.sum())
            gradient += centred @ seen
            hessian -= (centred * tilted) @ centred.T * (seen.sum() / tilted.sum())
        return float(value), gradient, hessian

    return maximise(objective, np.zeros(len(cases[0][0])), tolerance=1e-6).x


def _dispersion(lessons: Sequence[Lesson], recipe: Recipe, usual: Usual) -> float:
    """The one under which the chances of buying had the least squared error."""
    errors = np.zeros(len(_DISPERSIONS))
    for lesson in lessons:
        model = lesson.outlook
        correction = recipe.for_today(usual, recipe.totals(lesson.signals, model.purchases))
        level = correction.level / recipe.level * np.exp(lesson.miss)
        factor, habit = replace(correction, level=level).parts(lesson.signals)
        by_model = (1 - correction.share) * chance_by_model(model.p_buy, model.p_active, factor)
        left = (lesson.bought > 0) - by_model
        errors += [
            np.mean((left - correction.share * chance_by_habit(habit, dispersion)) ** 2)
            for dispersion in _DISPERSIONS
        ]
    return float(_DISPERSIONS[errors.argmin()])
