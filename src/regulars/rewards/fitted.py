"""Demand as fitted to a shop: Σ sales × lift(reward) / lift(present reward) over a tier's groups.

A reward r shifts a customer's log-odds of buying by sensitivity × (r + bend × hump(r)). A chance p
of buying in the window is a purchase rate of −log(1 − p). The lift is that of the rate, of which
only the `lasting` share counts.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from regulars.arrays import Floats
from regulars.numerics.hump import hump
from regulars.rewards.scenario import Scenario

RARE = -100.0
"""Log-odds at which odds and rate are one thing, so that the lift is exactly exp(shift)."""


@dataclass(frozen=True)
class Response:
    """One value of each parameter or, on a last axis, several draws of each."""

    sensitivity: Floats  # (tiers, …)
    bend: Floats
    lasting: Floats
    offer_range: tuple[float, float]

    @classmethod
    def of(cls, scenario: Scenario) -> "Response":
        measured = scenario.measured
        return cls(
            np.array([tier.sensitivity or 0.0 for tier in scenario.tier]),
            np.array(measured.bend if measured else 0.0),
            np.array(1.0 if scenario.lasting is None else scenario.lasting),
            measured.offer_range if measured else (0.0, 0.0),
        )

    def draw(self, number: int) -> "Response":
        return replace(
            self,
            sensitivity=self.sensitivity[:, number],
            bend=self.bend[..., number],
            lasting=self.lasting[..., number],
        )

    def lift(self, tier: int, reward: Floats, log_odds: Floats) -> Floats:
        """Arguments and result have a last axis for the groups, after any for the draws."""
        felt = reward + self.bend[..., None] * hump(reward, *self.offer_range)
        shift = np.clip(self.sensitivity[tier, ..., None] * felt, -200, 200)
        odds, lasting = np.exp(log_odds), self.lasting[..., None]
        rate: Floats = np.log1p(odds * np.exp(shift)) / np.log1p(odds)
        return 1 - lasting + lasting * rate


@dataclass(frozen=True)
class FittedCurve:
    """A whole tier's demand. If the response has draws, so has the last axis of the result."""

    response: Response
    tier: int
    units: Floats  # (groups,) bought under the present reward
    log_odds: Floats  # (groups,) with no reward
    present: Floats  # (groups,) effective reward
    list_price: float

    def __call__(self, price: Floats) -> Floats:
        reward = np.asarray(1 - price / self.list_price)[..., None]
        total = np.zeros(np.broadcast_shapes(np.shape(price), self.response.lasting.shape))
        block = max(1, 100_000 // max(total.size, 1))  # groups at a time, to bound the memory
        for start in range(0, len(self.units), block):
            groups = slice(start, start + block)
            lift = self.response.lift(self.tier, reward, self.log_odds[groups])
            total += np.vecdot(lift, self._unrewarded[..., groups])
        return total

    @cached_property
    def _unrewarded(self) -> Floats:
        return self.units / self.response.lift(self.tier, self.present, self.log_odds)
