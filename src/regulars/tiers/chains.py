"""The best chains through a set of corners, by dynamic programming.

A tier is a step from one corner up to another, and a ladder is a path from the floor, which asks
for nothing, to the ceiling, which nobody reaches. The objective is a sum over the steps.
"""

from dataclasses import dataclass

import numpy as np

from regulars.arrays import Floats, Ints


@dataclass(frozen=True)
class Steps:
    corners: Ints  # (corners, measures); the first is the floor, and the ceiling comes after all
    lower: Ints  # (steps,) positions in `corners`
    upper: Ints  # (steps,)

    @property
    def ceiling(self) -> int:
        return len(self.corners)

    def raised(self) -> Ints:
        """The thresholds that each step raises; none on the way to the ceiling."""
        upper = np.where(self.upper == self.ceiling, self.lower, self.upper)
        return np.asarray((self.corners[upper] > self.corners[self.lower]).sum(axis=1))


def raised_in(chain: Ints) -> int:
    """How many thresholds rise from one tier to the next."""
    return int(np.count_nonzero(np.diff(chain, axis=0, prepend=0)))


def steps_among(corners: Ints, above: Ints, customers: int, least: int, tiers: int) -> Steps:
    """The tiers of at least `least` customers that a ladder on these corners could have.

    `above` (corners,) counts the customers who reach each corner.
    """
    usable = (above >= least) & (customers - above >= least)
    corners = np.vstack([np.zeros(corners.shape[1], dtype=int), corners[usable]])
    above = np.concatenate([[customers], above[usable], [0]])
    inner = np.arange(1, len(corners))
    lower, upper = [0 * inner, inner], [inner, 0 * inner + len(corners)]
    if tiers > 2:
        nested = (corners[1:, None] <= corners[None, 1:]).all(axis=2)
        low, high = np.nonzero(nested & (above[inner, None] - above[inner] >= least))
        lower.append(low + 1)
        upper.append(high + 1)
    steps = Steps(corners, np.concatenate(lower), np.concatenate(upper))
    useful = np.isfinite(_through(steps, np.zeros(len(steps.lower)), tiers)[0]).any(axis=0)
    return Steps(corners, steps.lower[useful], steps.upper[useful])


def best_chains(steps: Steps, value: Floats, tiers: int, most: int) -> list[tuple[float, Ints]]:
    """The best chain with its value, then the best ones through other steps, up to `most`."""
    through, up_to, on_from = _through(steps, value, tiers)
    found: dict[tuple[int, ...], float] = {}
    for flat in np.argsort(-through, axis=None, kind="stable")[: most * tiers]:
        k, step = divmod(int(flat), len(value))
        if through[k, step] == -np.inf or len(found) == most:
            break
        path = [steps.lower[step], steps.upper[step]]
        for before in range(k - 1, -1, -1):
            best = np.where(steps.upper == path[0], up_to[before, steps.lower] + value, -np.inf)
            path.insert(0, steps.lower[best.argmax()])
        for after in range(k + 2, tiers + 1):
            best = np.where(steps.lower == path[-1], value + on_from[after, steps.upper], -np.inf)
            path.append(steps.upper[best.argmax()])
        found.setdefault(tuple(path[1:-1]), float(through[k, step]))
    return [(total, steps.corners[list(path)]) for path, total in found.items()]


def _through(steps: Steps, value: Floats, tiers: int) -> tuple[Floats, Floats, Floats]:
    """The best ladder with each step as tier k (tiers, steps), and the best parts below and above
    each corner as the k-th of a path (tiers + 1, corners + 1)."""
    up_to, on_from = np.full((2, tiers + 1, steps.ceiling + 1), -np.inf)
    up_to[0, 0] = on_from[tiers, steps.ceiling] = 0
    for k in range(tiers):
        np.maximum.at(up_to[k + 1], steps.upper, up_to[k, steps.lower] + value)
        np.maximum.at(on_from[tiers - k - 1], steps.lower, value + on_from[tiers - k, steps.upper])
    return up_to[:-1, steps.lower] + value + on_from[1:, steps.upper], up_to, on_from
