"""Which measures a ladder should ask for."""

from collections.abc import Sequence

import numpy as np

from regulars.arrays import Floats
from regulars.numerics.logit import row_derivatives
from regulars.tiers.customers import folds_of, rows_of
from regulars.tiers.grid import grid_of
from regulars.tiers.problem import Problem
from regulars.tiers.search import search
from regulars.tiers.shortlist import promising_chains

_MOST = 3  # more would not fit on a card
_FOLDS = 3
_CELLS = 250


def choose_measures(
    problem: Problem, measures: Sequence[Floats], tiers: int, rng: np.random.Generator
) -> tuple[int, ...]:
    """The screen names the best one, two and three measures, and cross-validation picks among
    them. Empty if no ladder is feasible."""
    whole = grid_of(measures, problem.least, rounded=True)
    screened: dict[tuple[int, ...], tuple[float, tuple[int, ...]]] = {}

    def best_with(held: tuple[int, ...]) -> tuple[float, tuple[int, ...]]:
        """The gain of the best ladder on `held` and one more measure, and the measures it uses."""
        tried = [
            tuple(sorted((*held, j)))
            for j in range(len(measures))
            if j not in held and whole.shape[j] > 1
        ]
        for chosen in tried:
            if chosen not in screened:
                chains = promising_chains(problem, whole.on(chosen).thinned(_CELLS), tiers)
                used = (
                    tuple(np.array(chosen)[chains[0].chain.any(axis=0)].tolist()) if chains else ()
                )
                screened[chosen] = (chains[0].gain, used) if chains else (-np.inf, chosen)
        return max((screened[chosen] for chosen in tried), default=(-np.inf, held))

    path: list[tuple[int, ...]] = []
    gain, chosen = -np.inf, tuple[int, ...]()
    for _ in range(_MOST):
        reached, wider = best_with(chosen)
        if chosen and len(wider) == 2:
            # The first pick may only have stood in for a measure that goes better with the second.
            reached, wider = max((reached, wider), *(best_with((j,)) for j in wider))
        if path and reached <= gain + 1e-6:
            break
        gain, chosen = reached, wider
        path += [chosen] if reached > -np.inf else []
    if len(path) < 2:
        return path[0] if path else ()

    fold = folds_of(problem.y.any(axis=1).astype(int), _FOLDS, rng)
    held_out = np.zeros(len(path))
    for f in range(_FOLDS):
        train, test = np.flatnonzero(fold != f), np.flatnonzero(fold == f)
        training, x, y = problem.take(train), rows_of(problem.x, test).T, problem.y[test].T
        for i, chosen in enumerate(path):
            if best := search(training, whole.on(chosen, train), tiers):
                tier = whole.on(chosen, test).tier_of(best.chain)
                log_odds = (best.coefficients @ x)[tier, :, np.arange(len(test))].T
            else:
                log_odds = problem.centre @ x
            held_out[i] += row_derivatives(log_odds, y)[0].sum()
    return path[held_out.argmax()]
