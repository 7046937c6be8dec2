"""Good chains from the screen's sums alone.

The centre, being one logit for everyone, has bent toward any steps, and so hides part of what the
right ladder gains. Where it is free, chains are therefore ranked by their marginal likelihood, with
the centre refitted to each.
"""

from dataclasses import dataclass

import numpy as np

from regulars.arrays import Floats, Ints
from regulars.tiers.chains import best_chains, raised_in, steps_among
from regulars.tiers.grid import Grid
from regulars.tiers.jumps import chains_with_jumps
from regulars.tiers.problem import Problem
from regulars.tiers.screen import Screen, screen_of

_ALL_AT_ONCE = 30  # corners: so few that every step among them is screened
_PROPOSALS = 3  # new corners from each gap of a chain
_FINALISTS = 4  # from each of the two searches


@dataclass(frozen=True)
class Promise:
    gain: float  # estimated; comparable between ladders of one problem
    chain: Ints
    centre: Floats  # (choices, terms)
    coefficients: Floats | None = None  # (tiers, choices, terms), roughly


def promising_chains(problem: Problem, grid: Grid, tiers: int, most: int = 1) -> list[Promise]:
    """Up to `most` chains, best first; none if no chain is feasible."""
    screen = screen_of(problem, grid)
    found = _best_chains(screen, problem, tiers, max(most, _FINALISTS))
    if not (found and problem.free_centre):
        return [Promise(gain, chain, problem.centre) for gain, chain in found[:most]]
    chains = [chain for _, chain in found]
    chains += chains_with_jumps(screen, problem, chains[0], _FINALISTS)
    judged = []
    for chain in {chain.tobytes(): chain for chain in chains}.values():
        demand = screen.demand(chain, problem)
        judged.append((demand.evidence() - problem.cost * raised_in(chain), chain, demand))
    judged.sort(key=lambda entry: -entry[0])
    peaks = [(gain, chain, demand.peak()) for gain, chain, demand in judged[:most]]
    return [Promise(gain, chain, peak.centre(), peak.coefficients) for gain, chain, peak in peaks]


def _best_chains(
    screen: Screen, problem: Problem, tiers: int, most: int
) -> list[tuple[float, Ints]]:
    """Dynamic programming finds the best chains through a pool of corners. Each gap in them then
    proposes the corners that would split it best, until no gap is new.
    """
    everywhere = screen.corners()
    ceiling, customers = len(everywhere), len(problem.y)
    sizes = screen.above[:-1]
    usable = np.flatnonzero(np.minimum(sizes, customers - sizes) >= problem.least)

    def ranked(pool: Ints) -> list[tuple[float, Ints]]:
        steps = steps_among(everywhere[pool], sizes[pool], customers, problem.least, tiers)
        at = np.append(screen.position(steps.corners), ceiling)
        value = screen.gain(at[steps.lower], at[steps.upper]) - problem.cost * steps.raised()
        return best_chains(steps, value, tiers, most)

    def splits(lower: int, upper: int) -> Ints:
        room = np.minimum(sizes[lower] - sizes[usable], sizes[usable] - screen.above[upper])
        inside = (room >= problem.least) & (everywhere[usable] >= everywhere[lower]).all(axis=1)
        if upper != ceiling:
            inside &= (everywhere[usable] <= everywhere[upper]).all(axis=1)
        at = usable[inside]
        gain = screen.gain(0 * at + lower, at) + screen.gain(at, 0 * at + upper)
        gain -= problem.cost * (everywhere[at] > everywhere[lower]).sum(axis=1)
        return np.asarray(at[np.argsort(-gain, kind="stable")[:_PROPOSALS]])

    if tiers == 2 or len(usable) <= _ALL_AT_ONCE:
        return ranked(usable)
    pool = np.union1d(splits(0, ceiling), _even_chains(everywhere, sizes, usable, tiers))
    explored = {(0, ceiling)}
    while chains := ranked(pool):
        paths = [
            [0, *screen.position(chain).tolist(), ceiling] for _, chain in chains[: most // 8 + 1]
        ]
        gaps = {gap for p in paths for skip in (1, 2) for gap in zip(p, p[skip:], strict=False)}
        if gaps <= explored:
            break
        kept = [screen.position(chain) for _, chain in chains]
        near = screen.position(neighbours(chains[0][1], screen.shape))
        pool = np.unique(np.concatenate([*kept, near, *(splits(*gap) for gap in gaps - explored)]))
        explored |= gaps
    return chains


def neighbours(chain: Ints, shape: tuple[int, ...], distance: int = 1) -> Ints:
    """The corners of `chain`, and those `distance` levels from them on one measure."""
    moves = distance * np.eye(len(shape), dtype=int)
    moved = chain[:, None] + np.vstack([0 * moves[0], moves, -moves])
    return np.unique(np.clip(moved.reshape(-1, len(shape)), 0, np.array(shape) - 1), axis=0)


def _even_chains(corners: Ints, sizes: Ints, usable: Ints, tiers: int) -> Ints:
    """Corners on the grid's axes and diagonal that make tiers of even size: feasible starts."""
    top = corners[-1]
    diagonal = np.round(np.linspace(0, top, top.max() + 1)).astype(int)
    lines = [usable[corners[usable].sum(axis=1) == corners[usable, j]] for j in range(len(top))]
    lines.append(np.ravel_multi_index(tuple(diagonal.T), tuple(top + 1)))
    wanted = sizes[0] * np.arange(1, 2 * tiers) / (2 * tiers)
    return np.concatenate(
        [line[np.abs(sizes[line] - wanted[:, None]).argmin(axis=1)] for line in lines if len(line)]
    )
