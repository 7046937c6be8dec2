"""Gauss quadrature of many falling functions at once, with more panels where one falls faster."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from regulars.arrays import Bools, Floats, Ints

_INNER, _OUTER = (np.sqrt(3 / 7 + sign * 2 / 7 * np.sqrt(6 / 5)) for sign in (-1, 1))
POINTS: Floats = (1 + np.array([-_OUTER, -_INNER, _INNER, _OUTER])) / 2
WEIGHTS: Floats = (18 + np.sqrt(30) * np.array([-1, 1, 1, -1])) / 72
"""The four-point Gauss-Legendre rule on [0, 1]."""
_TWO_POINTS = (1 + np.array([-1, 1]) / np.sqrt(3)) / 2, np.array([0.5, 0.5])

_GENTLE = 2.0  # fall of the log, plus width on the log scale, over which the rule is good to 1e-7
_FLAT = 0.1  # the same for the two-point rule
_NEGLIGIBLE = 40.0  # fall of the log after which nothing counts


class Panels(NamedTuple):
    row: Ints
    low: Floats
    high: Floats

    def where(self, kept: Bools) -> "Panels":
        return Panels(self.row[kept], self.low[kept], self.high[kept])

    def cut(self, at: Floats) -> "Panels":
        """Split at each row's `at`, where it falls inside a panel."""
        at = at[self.row]
        inside = (self.low < at) & (at < self.high)
        return Panels(
            np.concatenate([self.row, self.row[inside]]),
            np.concatenate([self.low, at[inside]]),
            np.concatenate([np.where(inside, at, self.high), self.high[inside]]),
        )


def nodes(
    panels: Panels, reach: Floats, log_value: Callable[[Ints, Floats], Floats], stiffness: float
) -> tuple[Ints, Floats, Floats]:
    """The row, position and log weight of each node.

    Positions are spaced by the log of their distance from a pole `reach` before the panel, on which
    scale powers are smooth. A panel is halved until `log_value` falls gently across it, or has
    fallen so far that the error no longer matters.
    """
    row, start, end = panels
    top = log_value(row, start)
    which = np.arange(len(row))
    low, width = np.zeros(len(row)), np.log1p((end - start) / reach)
    fall_before, fall_after = np.zeros(len(row)), top - log_value(row, end)
    finished = []
    while True:
        roughness = stiffness * (fall_after - fall_before + 1.5 * width)
        split = (roughness > _GENTLE + fall_before / 2) & (fall_before < _NEGLIGIBLE)
        split &= width > 1e-9
        finished.append((which[~split], low[~split], width[~split], roughness[~split]))
        if not split.any():
            break
        which, low, width = which[split], low[split], width[split] / 2
        middle = start[which] + reach[which] * np.expm1(low + width)
        fall_between = top[which] - log_value(row[which], middle)
        fall_before = np.concatenate([fall_before[split], fall_between])
        fall_after = np.concatenate([fall_between, fall_after[split]])
        low = np.concatenate([low, low + width])
        which, width = np.concatenate([which, which]), np.concatenate([width, width])

    which, low, width, roughness = map(np.concatenate, zip(*finished, strict=True))
    flat, placed = roughness < _FLAT, []
    for some, (points, weights) in ((flat, _TWO_POINTS), (~flat, (POINTS, WEIGHTS))):
        panel, scaled = which[some], low[some] + width[some] * points[:, None]
        position = start[panel] + reach[panel] * np.expm1(scaled)
        log_weight = scaled + np.log(width[some] * reach[panel]) + np.log(weights)[:, None]
        placed.append((np.tile(row[panel], len(points)), position.ravel(), log_weight.ravel()))
    rows, positions, log_weights = map(np.concatenate, zip(*placed, strict=True))
    return rows, positions, log_weights
