"""A pricing problem as a chain of layers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regulars.arrays import Floats
from regulars.rewards.chain import Layer
from regulars.rewards.problem import ROUNDING, Problem

_THRIFT = 1e-12
"""A nudge toward higher prices, so that of plans that earn the same the cheapest is chosen."""


@dataclass(frozen=True)
class Layers:
    chain: list[Layer]
    scale: float  # money per unit of gain


def points(prices: Floats) -> Floats:
    return prices[None]


def cells(edges: Floats) -> Floats:
    return np.array([edges[:-1], edges[1:]]) if len(edges) > 1 else np.array([edges, edges])


def layers_of(problem: Problem, options: Sequence[Floats]) -> Layers:
    """Each tier's options are `points` (1, n), or `cells` (2, n) between two prices.

    A cell gets the best gain and the least use that a price within it could have, so that a chain
    with cells bounds the continuous problem.
    """
    programme, top = problem.programme, len(options) - 1
    remembers_top = bool(((programme.leader > np.arange(top + 1) + 1) & (programme.pull > 0)).any())
    rows, bounds = problem.rows, problem.bounds + problem.price_slack
    shared = problem.spanning
    gains, costs = zip(*(_money(problem, options, k) for k in range(top + 1)), strict=True)
    scale = sum(np.abs(gain).max() for gain in gains) or 1.0
    cost_scale = sum(np.abs(cost).max() for cost in costs) or 1.0
    price_scale = max(option.max() for option in options) or 1.0

    chain = []
    for k in range(top, -1, -1):
        own, above = options[k], options[k + 1] if k < top else np.zeros((1, 1))
        allowed = np.ones((1, above.shape[1], own.shape[1]), dtype=bool)
        local = ~shared & (problem.lowest == k)
        for row, bound in zip(rows[local], bounds[local], strict=True):
            allowed &= _least(row[k], own) <= bound - _least(row[k + 1 :].sum(), above)[:, None]
        if k == top and remembers_top:
            allowed = allowed & np.eye(own.shape[1], dtype=bool)[:, None]
        # The top layer starts each resource in debt by its limit.
        uses = [
            (_least(row[k], own)[None, None] - (k == top) * bound) / price_scale
            for row, bound in zip(rows[shared], bounds[shared], strict=True)
        ]
        if problem.budget is not None:
            budget = problem.budget * (1 + ROUNDING) + ROUNDING
            uses.insert(0, (costs[k] - (k == top) * budget) / cost_scale)
        gain = gains[k] / scale + _THRIFT * own[-1] / price_scale
        chain.append(Layer(allowed, (gain, *uses)))
    return Layers(chain, float(scale))


def _least(coefficient: float, option: Floats) -> Floats:
    return np.asarray(coefficient * option[0 if coefficient > 0 else -1])


def _money(problem: Problem, options: Sequence[Floats], k: int) -> tuple[Floats, Floats]:
    """A tier's objective and cost of rewards, shaped as a layer's terms."""
    programme = problem.programme
    leader = programme.leader[k]
    own = options[k][:, None, None, :]
    theirs = options[leader][:, None, :, None]
    units = programme.units(k, own, theirs if leader == k + 1 else theirs.swapaxes(1, 2))
    # Demand and price each lie between their values at a cell's ends, so try all four pairs.
    gain = (units[:, None] * (own - programme.unit_cost)).max(axis=(0, 1))
    if problem.budget is None:
        return gain, np.zeros(1)
    return gain, (units[:, None] * (programme.list_price - own)).min(axis=(0, 1))
