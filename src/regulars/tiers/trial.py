"""Ladders and their rivals, learnt on two thirds of the customers and judged on the rest."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from regulars.arrays import Floats, Ints
from regulars.tiers.customers import Customers, folds_of
from regulars.tiers.demand import fit_one_tier
from regulars.tiers.fitted import Fitted, chances_in, log_chances
from regulars.tiers.ladder import Ladder
from regulars.tiers.learn import Learnt, Task, demand_given, follow, pooled_for, recipe_for
from regulars.tiers.pooled import Pooled
from regulars.tiers.terms import design, plain_terms
from regulars.tiers.verdict import simplest_unbeaten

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
    trained_on: int
    learnt: Learnt  # without the held-out customers
    tier: Ints  # (held out,)
    chose: Ints  # (held out,)
    chances: dict[str, Floats]  # by model, (choices, held out)
    by_tiers: dict[int, float]  # held-out log-likelihood of each number of tiers that was tried


def hold_trial(
    customers: Customers, task: Task, tiers: Sequence[int], rivals: Rivals, rng: np.random.Generator
) -> Trial | None:
    """Of rising numbers of `tiers`, the fewest that no other beats. None if none is feasible."""
    is_held_out = folds_of(customers.chose(), _HELD_OUT, rng) == 0
    train, test = (customers.take(np.flatnonzero(side)) for side in (~is_held_out, is_held_out))
    pooled = pooled_for(train, task)
    tried: dict[int, Learnt] = {}
    for count in sorted({1, *tiers}):
        if (learnt := _learn(pooled, task, count)) is None:
            break
        tried[count] = learnt
    allowed = [count for count in tiers if count in tried]
    if len(tiers) > 1:
        # Among several tries, a ladder that showed no steps in training could win by luck.
        allowed = [count for count in allowed if tried[count].recipe.has_steps]
    if not allowed:
        return None
    chances = {count: learnt.fitted.chances(test) for count, learnt in tried.items()}
    scores = {count: log_chances(chance, test.chose()) for count, chance in chances.items()}
    count = allowed[simplest_unbeaten([scores[count] for count in allowed])]
    models = {"tiers": chances[count], "pooled_transformed": chances[1]}
    return Trial(
        len(train),
        tried[count],
        tried[count].fitted.tier_of(test),
        test.chose(),
        models | _baselines(pooled, test, task, count, rivals),
        {count: float(score.sum()) for count, score in scores.items()},
    )


def _learn(pooled: Pooled, task: Task, tiers: int) -> Learnt | None:
    recipe = recipe_for(pooled, task, tiers)
    return recipe and follow(recipe, pooled.customers, task)


def _baselines(
    pooled: Pooled, test: Customers, task: Task, tiers: int, rivals: Rivals
) -> dict[str, Floats]:
    train = pooled.customers
    fits = {"majority": _plain_logit(train, ()), "pooled": _plain_logit(train, task.features)}
    if any(j in rivals.social for j in task.features):
        fits["no_social"] = _without_social(train, task, tiers, rivals)
    chances = {name: fitted.chances(test) for name, fitted in fits.items()}
    if rivals.present:
        tier, count = rivals.present
        terms, demand = demand_given(pooled, task, tier[train.rows], count)
        chances["present_ladder"] = chances_in(tier[test.rows], terms, demand.coefficients, test)
    return chances


def _without_social(train: Customers, task: Task, tiers: int, rivals: Rivals) -> Fitted:
    """The same method on the other features, with one tier if no other measure allows a ladder."""
    features = tuple(j for j in task.features if j not in rivals.social)
    measures = rivals.other_measures or task.measures[0]
    task = replace(task, features=features, measures=(measures,), choose=False)
    pooled = pooled_for(train, task)
    learnt = (rivals.other_measures and _learn(pooled, task, tiers)) or _learn(pooled, task, 1)
    assert learnt is not None
    return learnt.fitted


def _plain_logit(train: Customers, features: Collection[int]) -> Fitted:
    terms = [term for j in features for term in plain_terms(j, train.column(j))]
    demand = fit_one_tier(design(terms, train), train.y())
    return Fitted((), _ONE_TIER, tuple(terms), demand.coefficients)
