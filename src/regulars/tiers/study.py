"""The whole study: judge the method on held-out customers, then apply it to everyone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from regulars import progress
from regulars.tiers.customers import Customers
from regulars.tiers.learn import Learnt, Task, follow, pooled_for, recipe_for
from regulars.tiers.solve import Solver
from regulars.tiers.stability import Bootstrap, Rounding, bootstrap, rounding
from regulars.tiers.trial import Rivals, Trial, hold_trial

CHOICES_FROM = 60_000
"""Customers who make the choices and judge them. The last search and fit use everyone."""


@dataclass(frozen=True)
class Study:
    learnt: Learnt
    trial: Trial
    bootstrap: Bootstrap | None = None
    rounding: Rounding | None = None


def study(
    customers: Customers,
    task: Task,
    tiers: Sequence[int],
    rivals: Rivals,
    resamples: int,
    solver: Solver | None = None,
) -> Study | None:
    """With several numbers of `tiers`, the held-out customers choose. None if none is feasible."""
    rng = np.random.default_rng(task.seed)
    sample = customers.sample(CHOICES_FROM, rng)
    with progress.step("Judging ladders on held-out customers"):
        trial = hold_trial(sample, task, tiers, rivals, rng)
        # A share that everyone only just meets may be missed by the part that is learnt from.
        looser = replace(task, min_share=task.min_share / 2)
        trial = trial or hold_trial(sample, looser, tiers, rivals, rng)
    if trial is None:
        return None
    recipe = trial.learnt.recipe
    with progress.step("Fitting the ladder on everyone"):
        if len(sample) == len(customers):
            recipe = recipe_for(pooled_for(customers, task), task, recipe.wanted.tiers) or recipe
        learnt = follow(recipe, customers, task, solver)
    if learnt is None:
        return None
    if recipe.wanted.tiers == 1:
        return Study(learnt, trial)
    resampled = bootstrap(learnt, customers, task, resamples, rng)
    return Study(learnt, trial, resampled, rounding(learnt, customers, task, rng))
