"""The best plan from a list of rewards, with the lowest tier's price continuous if wanted."""

from collections.abc import Sequence

import numpy as np

from regulars.arrays import Floats, Ints
from regulars.errors import InputError
from regulars.rewards.chain import Frontier, best_path, look_ahead, sweep
from regulars.rewards.layers import cells, layers_of, points
from regulars.rewards.multipliers import bounding_outlooks
from regulars.rewards.problem import Problem, Solution

_ROOM = 12_000_000
"""Part-plans × options × terms held at once."""
_NO_PLAN = -2.0
"""Below any total of gains, which are scaled to lie within ±1."""


def solve_listed(problem: Problem) -> Solution | None:
    """The best plan, or None if the rules allow none.

    A narrow sweep finds a good plan. Wider ones, which that plan prunes, follow until nothing that
    was left out could be better.
    """
    options = [points(prices) for prices in problem.choices]
    if problem.continuous:
        options[0] = cells(problem.choices[0], 512)
    layers = layers_of(problem, options)
    chain, terms = layers.chain, len(layers.chain[0].terms)
    free = look_ahead(chain, np.eye(terms)[0])
    if free.ahead[0].max() == -np.inf:
        return None
    path, totals = best_path(chain, free)
    if not problem.continuous and (totals[1:] <= 0).all():
        return _solution(problem, prices_on(options, path[None])[:, 0], proved=True)

    outlooks = bounding_outlooks(chain, free)
    widest = _ROOM // (
        terms * max(option.shape[1] for option in options[problem.continuous :] or options)
    )
    best, floor, width = None, _NO_PLAN, min(128, widest)
    while True:
        frontier = sweep(chain, outlooks, len(chain) - problem.continuous, floor, width)
        if problem.continuous:
            best, floor = _complete(problem, options, frontier, layers.scale, best, floor)
        elif len(frontier.paths):
            best, floor = prices_on(options, frontier.paths)[:, 0], frontier.bounds[0] + 1e-14
        if frontier.dropped <= floor or width == widest:
            break
        width = min(8 * width, widest)
    proved = bool(frontier.dropped <= floor)
    if best is None and not proved:
        raise InputError(
            "the rules leave so few plans that none was found, though one may exist. Loosen a "
            '[[rule]], above all one with relation = "=", or use price_range in place of rewards.'
        )
    return None if best is None else _solution(problem, best, proved)


def prices_on(options: Sequence[Floats], paths: Ints) -> Floats:
    """(tiers, plans) for paths from the top tier down. A cell gives its middle; a tier that the
    paths have not reached, 0."""
    prices = np.zeros((len(options), len(paths)))
    for passed, chosen in enumerate(paths.T, 1):
        prices[-passed] = options[-passed].mean(axis=0)[chosen]
    return prices


def _solution(problem: Problem, prices: Floats, proved: bool) -> Solution:
    return Solution(prices, float(problem.programme.totals(prices)[0]), proved)


def _complete(
    problem: Problem,
    options: Sequence[Floats],
    frontier: Frontier,
    scale: float,
    best: Floats | None,
    floor: float,
) -> tuple[Floats | None, float]:
    """The best plan and its gain, once each path that might beat `best` has its lowest price."""
    for start in range(0, len(frontier.paths), 512):
        if frontier.bounds[start] <= floor:
            break
        prices = prices_on(options, frontier.paths[start : start + 512])
        prices[0], objective = _lowest_prices(problem, prices)
        if objective.max() / scale > floor:
            best, floor = prices[:, objective.argmax()], objective.max() / scale
    return best, floor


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
    for count in (513, *[17] * 11):
        trial = np.linspace(high, low, count)  # downward, so that a tie goes to the higher price
        units = programme.units(0, trial, prices[programme.leader[0]])
        allowed = possible & problem.affords(paid + units * (programme.list_price - trial))
        objective = np.where(allowed, earned + units * (trial - programme.unit_cost), -np.inf)
        peak = objective.argmax(axis=0)
        high, low = trial[np.clip([peak - 1, peak + 1], 0, count - 1), plans]
    return trial[peak, plans], objective[peak, plans]
