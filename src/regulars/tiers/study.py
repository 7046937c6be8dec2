"""The whole study: judge the method on held-out customers, then apply it to everyone."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from regulars import progress
from regulars.arrays import Floats, Ints
from regulars.tiers.customers import Customers, folds_of, sample_of
from regulars.tiers.demand import fit_demand
from regulars.tiers.fitted import Fitted, Solver, chances_in, log_chances
from regulars.tiers.ladder import Ladder
from regulars.tiers.learn import (
    Learnt,
    Recipe,
    Task,
    demand_given,
    follow,
    measures_for,
    recipe_for,
)
from regulars.tiers.measures import simplest_convincing
from regulars.tiers.pooled import Pooled, fit_pooled
from regulars.tiers.stability import Bootstrap, Rounding, bootstrap, rounding
from regulars.tiers.terms import design, plain_terms

CHOICES_FROM = 60_000
"""Customers who make the choices and judge them. The last search and fit use everyone."""
RESAMPLED = 20_000
_HELD_OUT = 3  # one customer in so many
_ONE_TIER = Ladder(np.zeros((0, 1)))


@dataclass(frozen=True)
class Rivals:
    """What else is to be judged on the held-out customers."""

    social: Collection[int] = ()  # the columns that the thesis's second baseline goes without
    other_measures: tuple[int, ...] = ()  # and those that its ladder may ask for instead
    present: tuple[Ints, int] | None = None  # everyone's tier in a shop's own ladder, and its tiers


@dataclass(frozen=True)
class Trial:
    """Models that were learnt without the held-out customers, and their chances for them."""

    trained_on: int
    ladder: Fitted
    tier: Ints  # (held out,)
    chose: Ints  # (held out,)
    chances: dict[str, Floats]  # by model, (choices, held out)
    by_tiers: dict[int, float]  # held-out log-likelihood of each number of tiers that was tried


@dataclass(frozen=True)
class Study:
    learnt: Learnt
    trial: Trial
    bootstrap: Bootstrap | None
    rounding: Rounding | None


def study(
    customers: Customers,
    task: Task,
    tiers: Collection[int],
    rivals: Rivals,
    resamples: int,
    solver: Solver | None = None,
    *,
    or_fewer: bool = False,
) -> Study | None:
    """With several numbers of `tiers`, the held-out customers choose.

    Where no ladder is feasible the answer is None or, if `or_fewer`, the longest that is.
    """
    rng = np.random.default_rng(task.seed)
    sample = customers.sample(CHOICES_FROM, rng)
    is_held_out = folds_of(sample.chose(), _HELD_OUT, rng) == 0
    train, test = (sample.take(np.flatnonzero(side)) for side in (~is_held_out, is_held_out))
    with progress.step("Judging ladders on held-out customers"):
        pooled = _pooled(train, task)
        tried = _ladders(pooled, task, {1, *tiers})
        chances = {k: fitted.chances(test) for k, (_, fitted) in tried.items()}
        scores = {k: float(log_chances(c, test.chose()).sum()) for k, c in chances.items()}
        allowed = [k for k in tried if k in tiers]
        if not allowed:
            fewer = [max(tiers) - 1]
            return (
                study(customers, task, fewer, rivals, resamples, solver, or_fewer=True)
                if or_fewer
                else None
            )
        count = allowed[simplest_convincing(np.array([scores[k] for k in allowed]))]
        recipe, fitted = tried[count]
        models = {"tiers": chances[count], "pooled_transformed": chances[1]}
        models |= _baselines(pooled, test, task, count, rivals)
    trial = Trial(len(train), fitted, fitted.tier_of(test), test.chose(), models, scores)

    with progress.step("Fitting the ladder on everyone"):
        if len(sample) == len(customers):
            whole = _pooled(customers, task)
            recipe = recipe_for(whole, task, measures_for(whole, task, count), count) or recipe
        learnt = follow(recipe, customers, task, solver)
    if learnt is None:
        return None
    if count == 1:
        return Study(learnt, trial, None, None)
    rows = sample_of(len(customers), RESAMPLED, rng)
    few, measures = learnt.problem.take(rows), customers.take(rows).several(recipe.measures)
    resampled = bootstrap(learnt, few, measures, resamples, rng)
    return Study(learnt, trial, resampled, rounding(learnt.fitted.ladder, few, measures))


def _pooled(customers: Customers, task: Task) -> Pooled:
    return fit_pooled(customers, task.features, task.measures[0], select=task.select)


def _ladders(pooled: Pooled, task: Task, tiers: set[int]) -> dict[int, tuple[Recipe, Fitted]]:
    """A ladder for each feasible number of tiers, in rising order."""
    ladders = {}
    measures = task.measures[0]
    for count in sorted(tiers):
        if count <= 3 or count - 1 not in tiers:
            measures = measures_for(pooled, task, count)
        recipe = recipe_for(pooled, task, measures, count)
        if not (recipe and (learnt := follow(recipe, pooled.customers, task))):
            break
        ladders[count] = recipe, learnt.fitted
    return ladders


def _baselines(
    pooled: Pooled, test: Customers, task: Task, tiers: int, rivals: Rivals
) -> dict[str, Floats]:
    train = pooled.customers
    fits = {"majority": _plain_logit(train, ()), "pooled": _plain_logit(train, task.features)}
    if any(j in rivals.social for j in task.features):
        features = tuple(j for j in task.features if j not in rivals.social)
        private = replace(
            task, features=features, measures=(rivals.other_measures or task.measures[0],)
        )
        ladders = _ladders(
            _pooled(train, private), private, {1, tiers if rivals.other_measures else 1}
        )
        fits["no_social"] = ladders[max(ladders)][1]
    chances = {name: fitted.chances(test) for name, fitted in fits.items()}
    if rivals.present:
        tier, count = rivals.present
        terms, demand = demand_given(pooled, task, tier[train.rows], count)
        chances["present_ladder"] = chances_in(tier[test.rows], terms, demand.coefficients, test)
    return chances


def _plain_logit(train: Customers, features: Collection[int]) -> Fitted:
    terms = [term for j in features for term in plain_terms(j, train.column(j))]
    start, tier = np.zeros((1, train.choices, len(terms) + 1)), np.zeros(len(train), dtype=int)
    demand = fit_demand(design(terms, train), train.y(), tier, start, shrinkage=1e6)
    return Fitted((), _ONE_TIER, tuple(terms), demand.coefficients)
