"""The default way to a ladder: pooled logit, measures, a first ladder, choices, the last ladder."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from regulars.arrays import Bools, Floats, Ints
from regulars.tiers.customers import Customers
from regulars.tiers.demand import Demand, fit_demand, likeliest_shrinkage, ridge_of
from regulars.tiers.fitted import Fitted, Solver
from regulars.tiers.measures import choose_measures
from regulars.tiers.pooled import Pooled, significant_terms
from regulars.tiers.problem import Problem
from regulars.tiers.solve import Found, Wanted, find_ladder, find_thresholds
from regulars.tiers.terms import Term, design

FEWEST_IN_A_TIER = 5
_FIRST_SHRINKAGE = 16.0
_THRESHOLD_COST = 2.0  # in log-likelihood: a requirement must earn its place on the card


@dataclass(frozen=True)
class Task:
    """What to learn. Features and measures are numbers of columns."""

    features: tuple[int, ...]
    measures: tuple[tuple[int, ...], ...]  # sets, tried in turn until one allows a ladder
    choose: bool  # pick a few of the set by validation
    by_points: bool
    min_share: float
    select: bool
    seed: int


@dataclass(frozen=True)
class Recipe:
    """The choices, which a sample may make for everyone."""

    measures: tuple[int, ...]
    wanted: Wanted
    points: Floats | None
    terms: tuple[Term, ...]
    centre: Floats  # (choices, 1 + terms)
    shrinkage: float


@dataclass(frozen=True)
class Learnt:
    fitted: Fitted
    found: Found
    demand: Demand
    problem: Problem


def measures_for(pooled: Pooled, task: Task, tiers: int) -> tuple[int, ...]:
    """Empty if none of the measures to choose from allow that many tiers."""
    if not task.choose or tiers == 1:
        return task.measures[0]
    rng, problem = np.random.default_rng(task.seed), _first_problem(pooled, task)
    for offered in task.measures:
        if chosen := choose_measures(problem, pooled.customers.several(offered), tiers, rng):
            return tuple(offered[j] for j in chosen)
    return ()


def recipe_for(pooled: Pooled, task: Task, measures: Sequence[int], tiers: int) -> Recipe | None:
    wanted, values = Wanted(tiers, task.by_points), pooled.customers.several(measures)
    found = values and find_ladder(_first_problem(pooled, task), values, wanted)
    if not found:
        return None
    terms, demand = demand_given(pooled, task, found.ladder.tier_of(values), tiers)
    points = found.ladder.points
    return Recipe(tuple(measures), wanted, points, terms, demand.centre(), demand.shrinkage)


def demand_given(
    pooled: Pooled, task: Task, tier: Ints, tiers: int
) -> tuple[tuple[Term, ...], Demand]:
    """The shrinkage, the terms and the logits for tiers that are already settled."""
    start = np.repeat(pooled.demand.coefficients, tiers, axis=0)
    demand = fit_demand(pooled.x, pooled.y, tier, start, _FIRST_SHRINKAGE)
    demand = replace(demand, shrinkage=likeliest_shrinkage(demand))
    every = np.arange(pooled.x.shape[1]), demand.coefficients
    kept, start = significant_terms(demand) if task.select else every
    demand = fit_demand(pooled.x.T[kept].T, pooled.y, tier, start, demand.shrinkage)
    return tuple(pooled.terms[j - 1] for j in kept[1:]), demand


def follow(
    recipe: Recipe, customers: Customers, task: Task, solver: Solver | None = None
) -> Learnt | None:
    """Find the thresholds and fit the logits on all of `customers`."""
    # Single precision halves the one large array; sums over it are still taken in double.
    x, y = design(recipe.terms, customers, np.float32), customers.y()
    problem = _problem(x, y, recipe.centre, recipe.shrinkage, task)
    values = customers.several(recipe.measures)
    if solver:
        found = solver(problem, values, recipe.wanted, 0.0)
    else:
        found = find_thresholds(problem, values, recipe.points, recipe.wanted)
    if found is None:
        return None
    demand = fit_demand(x, y, found.ladder.tier_of(values), found.coefficients, recipe.shrinkage)
    fitted = Fitted(recipe.measures, found.ladder, recipe.terms, demand.coefficients)
    return Learnt(fitted, found, demand, problem)


def _first_problem(pooled: Pooled, task: Task) -> Problem:
    return _problem(pooled.x, pooled.y, pooled.demand.coefficients[0], _FIRST_SHRINKAGE, task)


def _problem(x: Floats, y: Bools, centre: Floats, shrinkage: float, task: Task) -> Problem:
    least = max(math.ceil(task.min_share * len(y) - 1e-9), FEWEST_IN_A_TIER)
    return Problem(x, y, centre, ridge_of(x.shape[1], shrinkage), least, _THRESHOLD_COST)
