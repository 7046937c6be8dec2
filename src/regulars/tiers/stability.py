"""How much the ladder owes to chance, and to rounding."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from regulars import progress
from regulars.arrays import Floats
from regulars.tiers.customers import Customers, rows_of
from regulars.tiers.demand import Demand
from regulars.tiers.grid import grid_of
from regulars.tiers.ladder import Ladder
from regulars.tiers.learn import Learnt, Task, demand_for, problem_of
from regulars.tiers.polish import polish
from regulars.tiers.problem import Problem, evaluate
from regulars.tiers.solve import find_ladder
from regulars.tiers.terms import design

RESAMPLED = 20_000


@dataclass(frozen=True)
class Bootstrap:
    """Ladders searched afresh on resampled customers, with the same measures and terms."""

    customers: int  # in a resample
    ladders: tuple[Ladder, ...]
    agreement: Floats  # (resamples,) share of customers who keep their tier
    coefficients: Floats  # (resamples, tiers, choices, terms), scaled to the whole data's size


@dataclass(frozen=True)
class Rounding:
    unrounded: Ladder
    customers: int
    log_likelihood: float  # given up by rounding
    moved: float  # share of customers


def stability(
    learnt: Learnt, customers: Customers, task: Task, resamples: int, rng: np.random.Generator
) -> tuple[Bootstrap | None, Rounding]:
    """`customers` are those of `learnt`. Of many, a sample is used."""
    recipe, sample = learnt.recipe, customers.sample(RESAMPLED, rng)
    x, y, measures = design(recipe.terms, sample), sample.y(), sample.several(recipe.measures)
    problem = problem_of(x, y, recipe.pooled, recipe.shrinkage, task, recipe.has_steps)
    ladder, size = learnt.fitted.ladder, len(sample)
    fits = []
    for _ in progress.track(range(resamples), "Resampling the ladder"):
        rows = np.sort(rng.integers(0, size, size))
        values = [measure[rows] for measure in measures]
        if found := find_ladder(problem.take(rows), values, recipe.wanted, start=ladder.points):
            fits.append(
                (found.ladder, demand_for(recipe, found, rows_of(x, rows), y[rows], values))
            )
    centre = learnt.demand.centre() if recipe.has_steps else problem.centre
    rounding = _rounding(ladder, problem.centred_at(centre), measures)
    return _bootstrap(learnt, fits, measures, size / len(customers)), rounding


def _bootstrap(
    learnt: Learnt, fits: list[tuple[Ladder, Demand]], measures: Sequence[Floats], share: float
) -> Bootstrap | None:
    """`measures` are of the `share` of the customers that were resampled."""
    if len(fits) < 2:
        return None
    draws = np.array([demand.coefficients for _, demand in fits])
    if share < 1:
        draws = learnt.demand.coefficients + np.sqrt(share) * (draws - draws.mean(axis=0))
    tier = learnt.fitted.ladder.tier_of(measures)
    agreement = np.array([np.mean(ladder.tier_of(measures) == tier) for ladder, _ in fits])
    return Bootstrap(len(tier), tuple(ladder for ladder, _ in fits), agreement, draws)


def _rounding(ladder: Ladder, sample: Problem, measures: Sequence[Floats]) -> Rounding:
    """Polish the ladder with every observed value as a candidate."""
    tier = ladder.tier_of(measures)
    least = min(sample.least, int(np.bincount(tier, minlength=ladder.tiers).min()))
    problem = replace(sample, least=least)
    grid = grid_of(ladder.standings(measures), 1, rounded=False)
    rounded = evaluate(
        problem, grid, np.minimum(grid.chain(ladder.thresholds), np.array(grid.shape) - 1)
    )
    best = polish(problem, grid, rounded)
    kept = best.chain == rounded.chain
    thresholds = np.where(kept, ladder.thresholds, grid.thresholds(best.chain))
    moved = float(np.mean(grid.tier_of(best.chain) != tier))
    return Rounding(Ladder(thresholds, ladder.points), len(tier), best.value - rounded.value, moved)
