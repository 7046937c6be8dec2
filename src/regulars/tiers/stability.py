"""How much the ladder owes to chance, and to rounding."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from regulars import progress
from regulars.arrays import Floats
from regulars.tiers.demand import fit_demand
from regulars.tiers.grid import grid_of
from regulars.tiers.ladder import Ladder
from regulars.tiers.learn import Learnt
from regulars.tiers.polish import polish
from regulars.tiers.problem import Problem, evaluate
from regulars.tiers.solve import Wanted, find_ladder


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
    learnt: Learnt,
    sample: Problem,
    measures: Sequence[Floats],
    resamples: int,
    rng: np.random.Generator,
) -> Bootstrap | None:
    """`sample` and `measures` hold some or all of the customers of `learnt`."""
    ladder, demand, size = learnt.fitted.ladder, learnt.demand, len(sample.y)
    wanted, tier = Wanted(ladder.tiers, ladder.points is not None), ladder.tier_of(measures)
    ladders, coefficients = [], []
    for _ in progress.track(range(resamples), "Resampling the ladder"):
        rows = np.sort(rng.integers(0, size, size))
        problem, values = sample.take(rows), [measure[rows] for measure in measures]
        if found := find_ladder(problem, values, wanted, start=ladder.points):
            own = found.ladder.tier_of(values)
            fit = fit_demand(problem.x, problem.y, own, found.coefficients, demand.shrinkage)
            ladders.append(found.ladder)
            coefficients.append(fit.coefficients)
    if len(ladders) < 2:
        return None
    draws = np.array(coefficients)
    if size < len(learnt.problem.y):
        scale = np.sqrt(size / len(learnt.problem.y))
        draws = demand.coefficients + scale * (draws - draws.mean(axis=0))
    agreement = np.array([np.mean(other.tier_of(measures) == tier) for other in ladders])
    return Bootstrap(size, tuple(ladders), agreement, draws)


def rounding(ladder: Ladder, sample: Problem, measures: Sequence[Floats]) -> Rounding:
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
