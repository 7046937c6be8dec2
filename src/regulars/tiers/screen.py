"""Good chains without a fit for each: the score test of every possible tier.

The logit's gradient g and information H at the centre are summed by corner. A tier is the
difference of two corners, and ½ gᵀ(H + ridge)⁻¹g estimates what a logit of its own would gain.

The centre, being one logit for everyone, has bent toward any steps, and so hides part of what the
right ladder gains. Where it is free, the best chains are ranked again by their marginal likelihood,
with the centre refitted to each. That too needs only the sums.
"""

from dataclasses import dataclass

import numpy as np

from regulars.arrays import Floats, Ints
from regulars.numerics.logit import row_derivatives
from regulars.tiers.chains import best_chains, raised_in, steps_among
from regulars.tiers.customers import rows_of
from regulars.tiers.demand import Demand, block_diagonal
from regulars.tiers.grid import Grid, at_or_above
from regulars.tiers.problem import Problem

_BLOCK = 32_768
_SOLVED_AT_ONCE = 512
_ALL_AT_ONCE = 30  # corners: so few that every step among them is screened
_PROPOSALS = 3  # new corners from each gap of a chain
_RANKED_AGAIN = 12


@dataclass(frozen=True)
class Promise:
    gain: float  # estimated; comparable between ladders of one problem
    chain: Ints
    centre: Floats  # (choices, terms)
    coefficients: Floats | None = None  # (tiers, choices, terms), roughly


@dataclass(frozen=True)
class Screen:
    """Sums over the customers who reach each corner. The last row, of zeros, is the ceiling."""

    shape: tuple[int, ...]
    above: Ints  # (corners + 1,)
    gradient: Floats  # (corners + 1, coefficients)
    information: Floats  # (corners + 1, coefficients, coefficients)
    ridge: Floats  # (coefficients, coefficients)

    def gain(self, lower: Ints, upper: Ints) -> Floats:
        gains = np.empty(len(lower))
        for first in range(0, len(lower), _SOLVED_AT_ONCE):
            part = slice(first, first + _SOLVED_AT_ONCE)
            slope = self.gradient[lower[part]] - self.gradient[upper[part]]
            curvature = self.information[lower[part]]
            curvature -= self.information[upper[part]]
            curvature += self.ridge
            gains[part] = (slope * np.linalg.solve(curvature, slope[..., None])[..., 0]).sum(1) / 2
        return gains

    def position(self, corners: Ints) -> Ints:
        return np.asarray(np.ravel_multi_index(tuple(corners.T), self.shape))


def screen_of(problem: Problem, grid: Grid) -> Screen:
    corners, (choices, terms) = int(np.prod(grid.shape)), problem.centre.shape
    cell = np.ravel_multi_index(tuple(grid.levels), grid.shape).astype(np.min_scalar_type(corners))
    above = np.bincount(cell, minlength=corners + 1)
    gradient = np.zeros((corners + 1, choices, terms))
    information = np.zeros((corners + 1, choices, terms, choices, terms))
    runs, cell_of_run = _runs(cell, above)
    per_block = _BLOCK // runs.shape[1]
    for first in range(0, len(runs), per_block):
        rows, cells = runs[first : first + per_block], cell_of_run[first : first + per_block]
        x = rows_of(problem.x, rows.ravel()).T.astype(np.float64, copy=False)
        x *= rows.ravel() >= 0
        _, slope, curvature = row_derivatives(problem.centre @ x, problem.y[rows.ravel()].T)
        x = x.reshape(terms, *rows.shape).swapaxes(0, 1)
        starts = np.flatnonzero(np.diff(cells, prepend=-1))
        for c in range(choices):
            pull = x @ slope[c].reshape(*rows.shape, 1)
            gradient[cells[starts], c] += np.add.reduceat(pull[..., 0], starts)
            for d in range(choices):
                products = x * curvature[c, d].reshape(len(rows), 1, -1) @ x.swapaxes(1, 2)
                information[cells[starts], c, :, d] += np.add.reduceat(products, starts)
    for sums in (above, gradient, information):
        at_or_above(sums[:-1].reshape(*grid.shape, -1), len(grid.shape))
    size = choices * terms
    # The trace of ridge keeps a tier solvable when a term is constant within it.
    ridge = np.diag(np.tile(problem.ridge, choices) + 1e-9 * len(cell))
    return Screen(
        grid.shape, above, gradient.reshape(-1, size), information.reshape(-1, size, size), ridge
    )


def promising_chains(problem: Problem, grid: Grid, tiers: int, most: int = 1) -> list[Promise]:
    """Up to `most` chains, best first; none if no chain is feasible."""
    screen = screen_of(problem, grid)
    if not problem.free_centre:
        chains = _best_chains(screen, problem, tiers, most)
        return [Promise(gain, chain, problem.centre) for gain, chain in chains]
    chains = _best_chains(screen, problem, tiers, max(most, _RANKED_AGAIN))
    promises = []
    for _, chain in chains:
        at = np.concatenate([[0], screen.position(chain), [-1]])
        demand = Demand(
            coefficients=np.array([problem.centre] * tiers),
            information=block_diagonal(-np.diff(screen.information[at], axis=0)),
            slope=-np.diff(screen.gradient[at], axis=0).ravel(),
            log_likelihood=0.0,
            shrinkage=problem.shrinkage,
        )
        promises.append((demand.evidence() - problem.cost * raised_in(chain), chain, demand))
    promises.sort(key=lambda promise: -promise[0])
    peaks = [(gain, chain, demand.peak()) for gain, chain, demand in promises[:most]]
    return [Promise(gain, chain, peak.centre(), peak.coefficients) for gain, chain, peak in peaks]


def _best_chains(
    screen: Screen, problem: Problem, tiers: int, most: int
) -> list[tuple[float, Ints]]:
    """Dynamic programming finds the best chains through a pool of corners. Each gap in them then
    proposes the corners that would split it best, until no gap is new.
    """
    everywhere = np.indices(screen.shape).reshape(len(screen.shape), -1).T
    ceiling, customers = len(everywhere), len(problem.y)
    sizes = screen.above[:-1]
    usable = np.flatnonzero(np.minimum(sizes, customers - sizes) >= problem.least)

    def ranked(pool: Ints) -> list[tuple[float, Ints]]:
        steps = steps_among(everywhere[pool], sizes[pool], customers, problem.least, tiers)
        at = np.append(screen.position(steps.corners), ceiling)
        value = screen.gain(at[steps.lower], at[steps.upper]) - problem.cost * steps.raised()
        return best_chains(steps, value, tiers, max(most, 4))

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
        return ranked(usable)[:most]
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
    return chains[:most]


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


def _runs(cell: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """Rows in runs of equal length that each lie in one cell, padded with −1, and those cells.

    Equal lengths let one batched matrix product sum every run.
    """
    length = int(np.clip(len(cell) / np.count_nonzero(counts) / 2, 4, 256))
    runs = -(-counts // length)
    padding = runs * length - counts
    rows = np.full(runs.sum() * length, -1)
    place = np.arange(len(cell)) + np.repeat(np.cumsum(padding) - padding, counts)
    rows[place] = np.argsort(cell, kind="stable")
    return rows.reshape(-1, length), np.repeat(np.arange(len(counts)), runs)
