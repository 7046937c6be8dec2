"""The default way to a ladder: pooled logit, measures, a first ladder, choices, the last ladder.

The ladder is sought jointly with the tiers' logits. Where that shows no step in behaviour, its
thresholds would be noise, so the ladder that best separates buying rates takes its place.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regulars.arrays import Bools, Floats, Ints
from regulars.tiers.customers import Customers
from regulars.tiers.demand import Demand, fit_demand, fit_one_tier
from regulars.tiers.fitted import Fitted
from regulars.tiers.measures import choose_measures
from regulars.tiers.pooled import Pooled, fit_pooled, significant_terms
from regulars.tiers.problem import Problem, least_in_a_tier
from regulars.tiers.solve import Found, Solver, Wanted, find_ladder, find_thresholds
from regulars.tiers.terms import Term, design
from regulars.tiers.verdict import CONVINCING

_FEWEST_IN_A_TIER = 5
_FIRST_SHRINKAGE = 100.0
_THRESHOLD_COST = 2.0  # in log-likelihood: a requirement must earn its place on the card


@dataclass(frozen=True)
class Task:
    """What to learn. Features and measures are numbers of columns."""

    features: tuple[int, ...]
    measures: tuple[tuple[int, ...], ...]  # sets, tried in turn until one allows a ladder
    choose: bool = False  # pick a few of the set by validation
    by_points: bool = False
    min_share: float = 0.05
    select: bool = True
    seed: int = 0


@dataclass(frozen=True)
class Recipe:
    """The choices, which a sample may make for everyone."""

    measures: tuple[int, ...]
    wanted: Wanted
    points: Floats | None
    has_steps: bool  # otherwise the ladder only separates buying rates
    terms: tuple[Term, ...]
    pooled: Floats  # (choices, 1 + terms) one logit for everyone
    shrinkage: float


@dataclass(frozen=True)
class Learnt:
    recipe: Recipe
    fitted: Fitted
    demand: Demand
    gap: float | None  # of the mixed-integer program


def pooled_for(customers: Customers, task: Task) -> Pooled:
    return fit_pooled(customers, task.features, task.measures[0], select=task.select)


def recipe_for(pooled: Pooled, task: Task, tiers: int) -> Recipe | None:
    """None if no ladder of that many tiers is feasible."""
    wanted, start = Wanted(tiers, task.by_points), pooled.demand.coefficients[0]
    for has_steps in (True, False):
        problem = problem_of(pooled.x, pooled.y, start, _FIRST_SHRINKAGE, task, has_steps)
        measures = _measures(problem, pooled.customers, task, tiers)
        values = pooled.customers.several(measures)
        found = find_ladder(problem, values, wanted) if measures else None
        if found is None:
            return None
        ladder = found.ladder
        demand = _with_every_term(pooled, ladder.tier_of(values), tiers)
        gain = demand.evidence() - pooled.demand.evidence()
        if tiers == 1 or gain - _THRESHOLD_COST * ladder.requirements > CONVINCING:
            break
    kept = _kept_terms(demand, task)
    one = fit_one_tier(pooled.x.T[kept].T, pooled.y, start[:, kept]).coefficients[0]
    terms = pooled.terms_at(kept)
    return Recipe(measures, wanted, ladder.points, has_steps, terms, one, demand.shrinkage)


def follow(
    recipe: Recipe, customers: Customers, task: Task, solver: Solver | None = None
) -> Learnt | None:
    """Find the thresholds and fit the logits on all of `customers`."""
    # Single precision halves the one large array; sums over it are still taken in double.
    x, y = design(recipe.terms, customers, np.float32), customers.y()
    problem = problem_of(x, y, recipe.pooled, recipe.shrinkage, task, recipe.has_steps)
    values = customers.several(recipe.measures)
    found = find_thresholds(problem, values, recipe.points, recipe.wanted)
    if found and solver:
        found = solver(problem.centred_at(found.centre), values, recipe.wanted, 0.0)
    if found is None:
        return None
    demand = demand_for(recipe, found, x, y, values)
    fitted = Fitted(recipe.measures, found.ladder, recipe.terms, demand.coefficients)
    return Learnt(recipe, fitted, demand, found.gap)


def demand_for(
    recipe: Recipe, found: Found, x: Floats, y: Bools, measures: Sequence[Floats]
) -> Demand:
    tiers = found.ladder.tiers
    start = found.coefficients if recipe.has_steps else np.array([recipe.pooled] * tiers)
    return fit_demand(x, y, found.ladder.tier_of(measures), start, recipe.shrinkage)


def demand_given(
    pooled: Pooled, task: Task, tier: Ints, tiers: int
) -> tuple[tuple[Term, ...], Demand]:
    """The terms and the logits for tiers that are already settled."""
    demand = _with_every_term(pooled, tier, tiers)
    kept = _kept_terms(demand, task)
    start = demand.coefficients[..., kept]
    return pooled.terms_at(kept), fit_demand(
        pooled.x.T[kept].T, pooled.y, tier, start, demand.shrinkage
    )


def problem_of(
    x: Floats, y: Bools, pooled: Floats, shrinkage: float, task: Task, has_steps: bool
) -> Problem:
    """Without steps, a tier's logit is its buying rate alone."""
    least = max(least_in_a_tier(task.min_share, len(y)), _FEWEST_IN_A_TIER)
    if not has_steps:
        x, counts = x[:, :1], y.sum(axis=0)
        pooled = np.log((counts + 0.5) / (len(y) - counts.sum() + 0.5))[:, None]
    return Problem(x, y, pooled, least, shrinkage, _THRESHOLD_COST, free_centre=has_steps)


def _measures(problem: Problem, customers: Customers, task: Task, tiers: int) -> tuple[int, ...]:
    """Empty if none of the measures to choose from allow that many tiers."""
    if not task.choose or tiers == 1:
        return task.measures[0]
    rng = np.random.default_rng(task.seed)
    for offered in task.measures:
        if chosen := choose_measures(problem, customers.several(offered), tiers, rng):
            return tuple(offered[j] for j in chosen)
    return ()


def _with_every_term(pooled: Pooled, tier: Ints, tiers: int) -> Demand:
    start = np.repeat(pooled.demand.coefficients, tiers, axis=0)
    demand = fit_demand(pooled.x, pooled.y, tier, start, _FIRST_SHRINKAGE)
    return max(demand.under_each_shrinkage(), key=Demand.evidence)


def _kept_terms(demand: Demand, task: Task) -> Ints:
    return significant_terms(demand) if task.select else np.arange(demand.coefficients.shape[2])
