"""How the customers stood on the eve of their offers: measures for a sample, a score for all."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regulars.arrays import Bools, Floats, Ints
from regulars.pipeline.handover import Tiering
from regulars.pipeline.response.earlier import Past
from regulars.response.keenness import Keenness, fit_keenness

BLOCK = 200_000
"""Rows whose measures are held at once. So many show any imbalance that could matter."""


@dataclass(frozen=True)
class Occasions:
    """A customer on a day, in the tier of the day before. Arrays are (rows,)."""

    past: Past
    tiering: Tiering
    window: int
    customer: Ints
    day: Ints
    tier: Ints

    def known(self, rows: Ints) -> dict[str, Floats]:
        higher = list(enumerate(self.tiering.names))[1:]
        flags = {f"being {name}": np.where(self.tier[rows] == k, 1.0, 0.0) for k, name in higher}
        return self.past.measures(self.customer[rows], self.day[rows], self.window) | flags

    def scores(self, keenness: Keenness, rows: Ints, flags: Sequence[Bools] = ()) -> Floats:
        """The keenness of rows that it was not fitted on."""

        def score(block: Ints) -> Floats:
            return keenness.of([*self.known(block).values(), *(flag[block] for flag in flags)])

        return np.concatenate([score(b) for b in np.array_split(rows, 1 + len(rows) // BLOCK)])


@dataclass(frozen=True)
class Eve:
    sample: Ints  # of the rows; all of them, up to BLOCK
    known: dict[str, Floats]  # of the sample
    keenness: Keenness
    score: Floats  # (rows,)


def on_the_eve(
    occasions: Occasions,
    bought: Bools,
    rng: np.random.Generator,
    flags: Sequence[Bools] = (),
    offer: Floats | None = None,
) -> Eve:
    """`flags` (rows,) count towards the score. The `offer` is held equal and does not."""
    size = len(bought)
    is_sampled = rng.random(size) < BLOCK / size
    sample, rest = np.flatnonzero(is_sampled), np.flatnonzero(~is_sampled)
    known = occasions.known(sample)
    columns: list[Floats | Bools] = [*known.values(), *(flag[sample] for flag in flags)]
    held_equal = [] if offer is None else [offer[sample]]
    keenness = fit_keenness([*columns, *held_equal], bought[sample], rng)
    score = np.empty(size)
    score[sample], score[rest] = keenness.held_out(columns), occasions.scores(keenness, rest, flags)
    return Eve(sample, known, keenness, score)
