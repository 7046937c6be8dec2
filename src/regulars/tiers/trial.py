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
from regulars.tiers.smooth import smooth_chances
from regulars.tiers.terms import design, plain_terms
from regulars.tiers.verdict import Advantage, advantage, is_higher, simplest_unbeaten

_FOLDS = 3
_AMPLY_HELD_OUT = 10_000  # with fewer, each fold is held out in turn to choose the number of tiers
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
    by_tiers: dict[int, Advantage]  # over one tier, of each number of tiers that was tried

    @property
    def top_buys_more(self) -> bool:
        """Than the lowest tier, beyond luck."""
        top = self.learnt.fitted.ladder.tiers - 1
        return is_higher(*(self.chose[self.tier == k] > 0 for k in (top, 0)))

    def advantage_over(self, rival: str) -> Advantage:
        return advantage(*(log_chances(self.chances[m], self.chose) for m in ("tiers", rival)))


def hold_trial(
    customers: Customers, task: Task, tiers: Sequence[int], rivals: Rivals, rng: np.random.Generator
) -> Trial | None:
    """Of rising numbers of `tiers`, the fewest that no other beats. None if none is feasible."""
    fold = folds_of(customers.chose(), _FOLDS, rng)

    def split(held_out: int) -> tuple[Pooled, Customers]:
        train, test = (
            customers.take(np.flatnonzero(s)) for s in (fold != held_out, fold == held_out)
        )
        return pooled_for(train, task), test

    def in_turn(counts: Sequence[int], folds: int) -> dict[int, Floats]:
        return _scores_by_tiers([(pooled, test), *map(split, range(1, folds))], task, counts)

    pooled, test = split(0)
    count, scores = tiers[0], {}
    if len(tiers) > 1:
        scores = in_turn(tiers, _FOLDS if len(test) < _AMPLY_HELD_OUT else 1)
        count = list(scores)[simplest_unbeaten(list(scores.values()))]
    if not ((learnt := _learn(pooled, task, count)) and (one := _learn(pooled, task, 1))):
        return None
    ours, theirs = learnt.fitted.chances(test), one.fitted.chances(test)
    if not scores:
        scores = {k: _score(fit, pooled, test) for k, fit in {1: one, count: learnt}.items()}
        # Steps that training found, and one fold is too small to confirm, are put to the others.
        if (
            count > 1
            and learnt.recipe.has_steps
            and not advantage(scores[count], scores[1]).is_clear
        ):
            again = in_turn([1, count], _FOLDS)
            scores = again if count in again else scores
    return Trial(
        len(pooled.y),
        learnt,
        learnt.fitted.tier_of(test),
        test.chose(),
        {"tiers": ours, "pooled_transformed": theirs}
        | _baselines(pooled, test, task, count, rivals),
        {k: advantage(score, scores[1]) for k, score in scores.items()},
    )


def _scores_by_tiers(
    splits: Sequence[tuple[Pooled, Customers]], task: Task, tiers: Sequence[int]
) -> dict[int, Floats]:
    """Each held-out customer's log-likelihood under 1, 2, … tiers, until two more add nothing.

    Among so many tries, a ladder that showed no steps in training could win by luck. It is scored
    as one tier.
    """
    by_split: dict[int, list[Floats]] = {}
    for count in tiers:
        scores = []
        for i, (pooled, test) in enumerate(splits):
            if (learnt := _learn(pooled, task, count)) is None:
                break
            has_steps = learnt.recipe.has_steps
            scores.append(_score(learnt, pooled, test) if has_steps else by_split[1][i])
        if len(scores) < len(splits):
            break
        by_split[count] = scores
        if count - max(by_split, key=lambda k: sum(map(np.sum, by_split[k]))) >= 2:
            break
    return {count: np.concatenate(scores) for count, scores in by_split.items()}


def _score(learnt: Learnt, pooled: Pooled, test: Customers) -> Floats:
    """Each held-out customer's log-likelihood. One tier stands for any smooth trend."""
    fitted = learnt.fitted
    is_one = fitted.ladder.tiers == 1
    chances = smooth_chances(fitted, pooled.customers, test) if is_one else fitted.chances(test)
    return log_chances(chances, test.chose())


def _learn(pooled: Pooled, task: Task, tiers: int) -> Learnt | None:
    recipe = recipe_for(pooled, task, tiers)
    return follow(recipe, pooled.customers, task) if recipe else None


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
