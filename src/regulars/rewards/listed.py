"""The best plan from a list of rewards, with the lowest tier's price continuous if wanted."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regulars.arrays import Floats, Ints
from regulars.errors import InputError
from regulars.rewards.chain import Frontier, beam, best_path, extend, look_ahead, outset
from regulars.rewards.layers import cells, layers_of, points
from regulars.rewards.multipliers import bounding_outlooks
from regulars.rewards.problem import Problem, Solution

_BEAM = 128
_SCAN = 512
_ROOM = 8_000_000
"""Part-plans × options × terms held at once."""
_EFFORT = 80_000_000
"""Part-plans × terms after which the search gives up its proof. Many tight rules on a fine grid,
or an equality with irregular coefficients, are as hard as subset sum."""


class GaveUp(InputError):
    """The search ended with neither a plan nor proof that there is none."""


@dataclass(frozen=True)
class _Best:
    prices: Floats | None = None
    gain: float = -2.0  # below any plan's, as gains are scaled to lie within ±1


def solve_listed(problem: Problem) -> Solution | None:
    """The best plan, or None if the rules allow none.

    A narrow beam finds a good plan. Then every part-plan that might beat it is followed, depth
    first and as many at a time as there is room for.
    """
    options = [points(prices) for prices in problem.choices]
    if problem.continuous:
        options[0] = cells(problem.price_grid(_SCAN))
    layers = layers_of(problem, options)
    chain, terms = layers.chain, len(layers.chain[0].terms)
    free = look_ahead(chain, np.eye(terms)[0])
    if free.ahead[0].max() == -np.inf:
        return None
    path, totals = best_path(chain, free)
    if not problem.continuous and (totals[1:] <= 0).all():
        return problem.scored(prices_on(options, path[None])[:, 0], proved=True)

    outlooks, depth = bounding_outlooks(chain, free), len(chain) - problem.continuous
    breadth = max(len(prices) for prices in problem.choices)
    width = _ROOM // (terms * breadth)
    best, effort = _Best(), 0
    waiting = [outset(outlooks[0]), beam(chain, outlooks, depth, _BEAM)]
    while waiting and effort * terms < _EFFORT:
        plans = waiting.pop()
        if not len(plans := plans[plans.bounds > best.gain]):
            continue
        complete = plans.paths.shape[1] == depth
        batch = 512 if complete else width
        waiting.append(plans[batch:])
        if complete:
            best = _better(problem, options, layers.scale, plans[:batch], best)
            effort += 10 * len(plans[:batch])
        else:
            waiting.append(extend(plans[:batch], chain, outlooks, best.gain))
            effort += len(waiting[-1]) + len(plans[:batch]) * breadth // 10
    if best.prices is None and waiting:
        raise GaveUp(
            "the rules leave so few plans that none was found, though one may exist. Loosen a "
            '[[rule]], above all one with relation = "=", or use price_range in place of rewards.'
        )
    return None if best.prices is None else problem.scored(best.prices, proved=not waiting)


def prices_on(options: Sequence[Floats], paths: Ints) -> Floats:
    """(tiers, plans) for paths from the top tier down. A cell gives its middle; a tier that the
    paths have not reached, 0."""
    prices = np.zeros((len(options), len(paths)))
    for passed, chosen in enumerate(paths.T, 1):
        prices[-passed] = options[-passed].mean(axis=0)[chosen]
    return prices


def _better(
    problem: Problem, options: Sequence[Floats], scale: float, plans: Frontier, best: _Best
) -> _Best:
    """The best of these paths, given their lowest price if that is continuous, or else `best`."""
    prices, gains = prices_on(options, plans.paths), plans.bounds
    if problem.continuous:
        prices[0], objective = _lowest_prices(problem, prices)
        gains = objective / scale
    # A plan must beat this one by more than rounding, or equal plans would all be followed.
    found = _Best(prices[:, gains.argmax()], gains.max() + 1e-14)
    return found if found.gain > best.gain else best


def _lowest_prices(problem: Problem, prices: Floats) -> tuple[Floats, Floats]:
    """For each plan of the upper tiers, the lowest tier's best price and the whole objective, which
    is −inf if no price is allowed. A scan of the allowed interval is narrowed around its peak."""
    programme, plans = problem.programme, np.arange(prices.shape[1])
    own = problem.rows[:, 0]
    room = problem.bounds[:, None] - problem.rows[:, 1:] @ prices[1:]
    least, most = problem.choices[0]
    low = (room[own < 0] / own[own < 0, None]).max(axis=0, initial=least)
    high = (room[own > 0] / own[own > 0, None]).min(axis=0, initial=most)
    possible = (low <= high + problem.price_slack) & (room[own == 0] >= -problem.price_slack).all(0)
    low, high = np.clip([np.minimum(low, high), high], least, most)

    upper = prices[1:]
    sold = programme.sold(np.vstack([high, upper]))[1:]
    earned = (sold * (upper - programme.unit_cost)).sum(axis=0)
    paid = (sold * (programme.list_price - upper)).sum(axis=0)
    trial = np.clip(problem.price_grid(_SCAN)[::-1, None], low, high)  # a tie goes to the dearer
    for _ in range(12):
        units = programme.units(0, trial, prices[programme.leader[0]])
        allowed = possible & problem.affords(paid + units * (programme.list_price - trial))
        objective = np.where(allowed, earned + units * (trial - programme.unit_cost), -np.inf)
        peak = trial[objective.argmax(axis=0), plans]
        above, below = np.where(trial > peak, trial, high), np.where(trial < peak, trial, low)
        trial = np.vstack([np.linspace(above.min(0), peak, 9), np.linspace(peak, below.max(0), 9)])
    return peak, objective.max(axis=0)
