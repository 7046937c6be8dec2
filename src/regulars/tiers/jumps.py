"""Chains at whose corners the odds of buying jump, while one set of slopes serves every tier.

Reaching a corner is then one more column of the common logit. The score test of a chain's columns,
given the others, is so cheap that every corner can be tried in every place.
"""

import numpy as np

from regulars.arrays import Floats, Ints
from regulars.tiers.problem import Problem
from regulars.tiers.screen import Screen


def chains_with_jumps(screen: Screen, problem: Problem, start: Ints, most: int) -> list[Ints]:
    """The `most` best, met while exchanging one corner of a feasible chain at a time."""
    corners, sizes = screen.corners(), screen.above
    weight, slope, explained = _columns(screen, problem)
    usable = np.flatnonzero(sizes >= problem.least)

    def exchanges(chain: Ints) -> Ints:
        """The feasible chains that share all corners but one with `chain`, as positions."""
        found = []
        for k in range(len(chain)):
            rest = np.delete(chain, k)
            new = usable
            for corner in (0, *rest):
                gaps = corners[new] - corners[corner]
                nested = (gaps >= 0).all(axis=1) | (gaps <= 0).all(axis=1)
                new = new[nested & (np.abs(sizes[new] - sizes[corner]) >= problem.least)]
            found.append(np.column_stack([np.tile(rest, (len(new), 1)), new]))
        return np.sort(np.concatenate(found), axis=1)

    def gain(chains: Ints) -> Floats:
        shared = np.minimum(weight[chains][:, None], weight[chains][:, :, None])
        curvature = shared - explained[chains] @ explained[chains].swapaxes(1, 2)
        curvature += problem.ridge[0] * np.eye(len(start))
        jumps = np.linalg.solve(curvature, slope[chains][..., None])[..., 0]
        raised = np.count_nonzero(np.diff(corners[chains], axis=1, prepend=0), axis=(1, 2))
        return np.asarray((jumps * slope[chains]).sum(axis=1) / 2 - problem.cost * raised)

    met: dict[tuple[int, ...], float] = {}
    best, climbed = tuple(screen.position(start).tolist()), None
    while best != climbed:
        chains = exchanges(np.array(best))
        gains = gain(chains)
        for i in np.argsort(-gains, kind="stable")[: most + len(start)]:
            met.setdefault(tuple(chains[i].tolist()), gains[i])
        climbed, best = best, max(met, key=met.__getitem__)
    return [corners[list(chain)] for chain in sorted(met, key=lambda c: -met[c])[:most]]


def _columns(screen: Screen, problem: Problem) -> tuple[Floats, Floats, Floats]:
    """For each corner's column: its information, its gradient once the common logit is refitted,
    and the root (corners, coefficients) of the information that it shares with that logit."""
    intercepts = slice(None, None, problem.centre.shape[1])
    cross = screen.information[:, intercepts].sum(axis=1)
    root = np.linalg.cholesky(screen.information[0] + np.eye(cross.shape[1]))
    explained = np.linalg.solve(root, cross.T).T
    slope = screen.gradient[:, intercepts].sum(axis=1)
    slope -= explained @ np.linalg.solve(root, screen.gradient[0])
    return cross[:, intercepts].sum(axis=1), slope, explained
