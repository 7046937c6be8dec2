"""The best path through layers of options, with or without resources that the layers share.

With no shared resource this is the Bellman recursion. With some (a budget, a rule on distant tiers)
each state keeps a frontier of part-plans. The recursion, run with a price on each resource, bounds
what a part-plan can still earn, and those that cannot beat the best known plan are dropped.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from regulars.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Layer:
    """One tier. Arrays are (top options, options above, own options), or 1 on an axis that does
    not matter: only VIP influence needs to remember the top tier's option."""

    allowed: Bools
    terms: tuple[Floats, ...]  # the gain, then the use of each resource

    def score(self, weights: Floats) -> Floats:
        parts = (weight * term for weight, term in zip(weights, self.terms, strict=True) if weight)
        return sum(parts, np.zeros((1, 1, 1)))


Chain: TypeAlias = Sequence[Layer]
"""From the top tier down, scaled so that gains and uses are of order one. Each resource's total
use must be at most 0."""


@dataclass(frozen=True)
class Outlook:
    """The Bellman values for one weighting of the gain and the resources."""

    weights: Floats  # (1 + resources,)
    ahead: list[Floats]  # before each layer and after the last: (top options, options above)


@dataclass(frozen=True)
class Frontier:
    """Part-plans through the same layers, the most promising first."""

    top: Ints  # (plans,)
    paths: Ints  # (plans, layers passed)
    totals: Floats  # (plans, 1 + resources) so far
    bounds: Floats  # (plans,) the most that each can gain once complete

    def __len__(self) -> int:
        return len(self.top)

    def __getitem__(self, plans: slice | Bools) -> "Frontier":
        return Frontier(self.top[plans], self.paths[plans], self.totals[plans], self.bounds[plans])


def look_ahead(chain: Chain, weights: Floats) -> Outlook:
    tops = len(chain[0].allowed)
    ahead = [np.zeros((tops, chain[-1].allowed.shape[2]))]
    for layer in reversed(chain):
        total, allowed = np.broadcast_arrays(
            layer.score(weights) + ahead[0][:, None], layer.allowed
        )
        ahead.insert(0, total.max(axis=2, where=allowed, initial=-np.inf))
    return Outlook(weights, ahead)


def best_path(chain: Chain, outlook: Outlook) -> tuple[Ints, Floats]:
    """The path that attains the outlook, and its totals of the gain and each resource."""
    top, above = int(outlook.ahead[0].argmax()), 0
    path, totals = [], np.zeros(len(outlook.weights))
    for layer, ahead in zip(chain, outlook.ahead[1:], strict=True):
        terms = np.array([_at(term, top, above) for term in layer.terms])
        score = outlook.weights @ terms + ahead[top]
        above = int(np.where(_at(layer.allowed, top, above), score, -np.inf).argmax())
        path.append(above)
        totals += terms[:, above]
    return np.array(path), totals


def beam(chain: Chain, outlooks: Sequence[Outlook], depth: int, width: int) -> Frontier:
    """Good paths through the first `depth` layers, by keeping the best `width` at each."""
    frontier = outset(outlooks[0])
    for _ in range(depth):
        frontier = extend(frontier, chain, outlooks, -np.inf)[:width]
    return frontier


def outset(outlook: Outlook) -> Frontier:
    bounds = outlook.ahead[0][:, 0]
    nothing = np.zeros((len(bounds), len(outlook.weights)))
    return Frontier(np.arange(len(bounds)), nothing[:, :0].astype(np.intp), nothing, bounds)


def extend(plans: Frontier, chain: Chain, outlooks: Sequence[Outlook], floor: float) -> Frontier:
    """Every way through one more layer that may still gain more than `floor`.

    The first outlook should be the tightest bound. One with no weight on the gain says whether the
    resources can still be met.
    """
    passed, tightest = plans.paths.shape[1], outlooks[0]
    layer, top = chain[passed], plans.top
    above = plans.paths[:, -1] if passed else np.zeros_like(top)
    reach = tightest.ahead[passed + 1][top] + _at(layer.score(tightest.weights), top, above)
    reach += (plans.totals @ tightest.weights)[:, None]
    parent, own = np.nonzero((reach > floor) & _at(layer.allowed, top, above))
    top, above, bounds = top[parent], above[parent], reach[parent, own]
    totals = plans.totals[parent] + np.transpose([_at(t, top, above, own) for t in layer.terms])
    kept = np.arange(len(own))
    for outlook in outlooks[1:]:
        bound = totals[kept] @ outlook.weights + outlook.ahead[passed + 1][top[kept], own[kept]]
        if outlook.weights[0]:
            bounds[kept] = np.minimum(bounds[kept], bound)
        kept = kept[bound > floor if outlook.weights[0] else bound >= 0]
    state = top[kept] * layer.allowed.shape[2] + own[kept]
    kept = kept[_undominated(state, totals[kept])]
    kept = kept[np.argsort(-bounds[kept], kind="stable")]
    paths = np.column_stack([plans.paths[parent[kept]], own[kept]])
    return Frontier(top[kept], paths, totals[kept], bounds[kept])


def _undominated(state: Ints, totals: Floats) -> Ints:
    """Plans that gain more than any other in their state that uses no more of the first resource
    and the same of the rest."""
    gain, uses = totals[:, 0], totals[:, 1:].round(13)
    order = np.lexsort((-gain, *uses.T, state))
    alike = np.column_stack([state, uses[:, 1:]])[order]
    group = np.cumsum(np.diff(alike, axis=0, prepend=alike[:1]).any(axis=1))
    # Whole-number ranks let one running maximum serve all groups with no loss of precision.
    rank = group * len(gain) + np.unique(gain[order], return_inverse=True)[1]
    return order[np.diff(np.maximum.accumulate(rank), prepend=-1) > 0]


def _at(table: NDArray[Any], top: Ints | int, above: Ints | int, *own: Ints) -> NDArray[Any]:
    """Look up a layer's table, whose first two axes may have length 1."""
    return np.asarray(table[top % table.shape[0], above % table.shape[1], *own])
