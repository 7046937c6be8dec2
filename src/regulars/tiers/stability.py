"""How much the ladder owes to chance, and to rounding."""

from dataclasses import dataclass, replace

import numpy as np

from regulars import progress
from regulars.arrays import Floats
from regulars.tiers.customers import Customers, rows_of
from regulars.tiers.grid import grid_of
from regulars.tiers.ladder import Ladder
from regulars.tiers.learn import Learnt, Recipe, Task, demand_for, problem_of
from regulars.tiers.polish import polish
from regulars.tiers.problem import Problem, evaluate
from regulars.tiers.solve import find_ladder
from regulars.tiers.terms import design

_RESAMPLED = 20_000  # customers, at most
_UNROUNDED_ON = 100_000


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


def bootstrap(
    learnt: Learnt, customers: Customers, task: Task, resamples: int, rng: np.random.Generator
) -> Bootstrap | None:
    """`customers` are those of `learnt`. None without two feasible resamples."""
    recipe, ladder = learnt.recipe, learnt.fitted.ladder
    x, problem, measures = _posed(recipe, customers.sample(_RESAMPLED, rng), task)
    ladders, fits = [], []
    for _ in progress.track(range(resamples), "Resampling the ladder"):
        rows = np.sort(rng.integers(0, len(x), len(x)))
        resample, values = problem.take(rows), [measure[rows] for measure in measures]
        if found := find_ladder(resample, values, recipe.wanted, start=ladder.points):
            ladders.append(found.ladder)
            fits.append(demand_for(recipe, found, rows_of(x, rows), resample.y, values))
    if len(fits) < 2:
        return None
    draws = np.array([demand.coefficients for demand in fits])
    if (share := len(x) / len(customers)) < 1:
        draws = learnt.demand.coefficients + np.sqrt(share) * (draws - draws.mean(axis=0))
    tier = ladder.tier_of(measures)
    agreement = np.array([np.mean(other.tier_of(measures) == tier) for other in ladders])
    return Bootstrap(len(x), tuple(ladders), agreement, draws)


def rounding(
    learnt: Learnt, customers: Customers, task: Task, rng: np.random.Generator
) -> Rounding:
    """Polish the ladder with every observed value as a candidate."""
    recipe, ladder = learnt.recipe, learnt.fitted.ladder
    _, problem, measures = _posed(recipe, customers.sample(_UNROUNDED_ON, rng), task)
    tier = ladder.tier_of(measures)
    least = min(problem.least, int(np.bincount(tier, minlength=ladder.tiers).min()))
    centre = learnt.demand.centre() if recipe.has_steps else problem.centre
    problem = replace(problem, least=least).centred_at(centre)
    grid = grid_of(ladder.standings(measures), 1, rounded=False)
    chain = np.minimum(grid.chain(ladder.thresholds), np.array(grid.shape) - 1)
    rounded = evaluate(problem, grid, chain)
    best = polish(problem, grid, rounded)
    thresholds = np.where(best.chain == chain, ladder.thresholds, grid.thresholds(best.chain))
    moved = float(np.mean(grid.tier_of(best.chain) != tier))
    return Rounding(Ladder(thresholds, ladder.points), len(tier), best.value - rounded.value, moved)


def _posed(recipe: Recipe, sample: Customers, task: Task) -> tuple[Floats, Problem, list[Floats]]:
    """The design, the search's problem and the measures of these customers."""
    x = design(recipe.terms, sample)
    problem = problem_of(x, sample.y(), recipe.pooled, recipe.shrinkage, task, recipe.has_steps)
    return x, problem, sample.several(recipe.measures)
