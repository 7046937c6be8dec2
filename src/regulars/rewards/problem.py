"""The choice of prices as the solvers see it: every rule but the budget is linear in the prices."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regulars.arrays import Bools, Floats, Ints
from regulars.rewards.programme import Programme, programme_of
from regulars.rewards.scenario import Scenario

ROUNDING = 1e-10
"""A rule may be missed by this share of its size, so that 0.3 − 0.2 counts as a step of 0.1."""


@dataclass(frozen=True)
class Limit:
    """A rule under the name that the user knows it by: rows @ prices ≤ bounds."""

    name: str
    rows: Floats  # (rows, tiers), each with a largest entry of ±1
    bounds: Floats  # (rows,)


@dataclass(frozen=True)
class Solution:
    prices: Floats  # (tiers,)
    objective: float
    proved: bool  # no allowed plan is better


@dataclass(frozen=True)
class Problem:
    programme: Programme
    choices: tuple[Floats, ...]  # each tier's prices, ascending; a continuous tier's two ends
    continuous: int  # how many tiers, from the lowest, may take any price between their ends
    limits: tuple[Limit, ...]
    budget: float | None

    @cached_property
    def rows(self) -> Floats:
        return np.vstack([np.empty((0, len(self.choices))), *(rule.rows for rule in self.limits)])

    @cached_property
    def bounds(self) -> Floats:
        return np.concatenate([[], *(rule.bounds for rule in self.limits)])

    @cached_property
    def lowest(self) -> Ints:
        """(rows,) the lowest tier that each involves."""
        return np.asarray((self.rows != 0).argmax(axis=1))

    @cached_property
    def spanning(self) -> Bools:
        """(rows,) whether each ties tiers that are not neighbours."""
        beyond = np.arange(len(self.choices)) > self.lowest[:, None] + 1
        return np.asarray(((self.rows != 0) & beyond).any(axis=1))

    @property
    def price_slack(self) -> float:
        return ROUNDING * self.programme.list_price

    @cached_property
    def selling_range(self) -> tuple[float, float]:
        """The continuous range, up to the price beyond which next to nothing sells.

        A user who means "no upper limit" writes a huge one, and the search must not be lost in it.
        """
        low, high = np.min(self.choices[: self.continuous]), np.max(self.choices[: self.continuous])
        prices = low + (high - low) * np.geomspace(1e-16, 1, 400)
        takings = self.programme.sold(np.tile(prices, (len(self.choices), 1))) * (prices - low)
        sells = (takings > 1e-5 * takings.max(axis=1, keepdims=True)).any(axis=0)
        beyond = np.flatnonzero(sells).max(initial=-2) + 1
        return float(low), float(prices[min(beyond, len(prices) - 1)])

    def price_grid(self, steps: int) -> Floats:
        """Even steps over the selling range, and ever larger ones over the rest."""
        low, last = self.selling_range
        high = np.max(self.choices[: self.continuous])
        grid = np.linspace(low, last, steps + 1)
        if high > last:
            grid = np.r_[grid, low + np.geomspace(last - low, high - low, steps // 4)[1:-1], high]
        return np.unique(grid)

    def affords(self, cost: Floats) -> Bools:
        return cost <= (np.inf if self.budget is None else self.budget * (1 + ROUNDING) + ROUNDING)

    def allows(self, prices: Floats) -> bool:
        within = (self.rows @ prices <= self.bounds + self.price_slack).all()
        return bool(within and self.affords(self.programme.totals(prices)[1]))

    def scored(self, prices: Floats, proved: bool = False) -> Solution:
        return Solution(prices, float(self.programme.totals(prices)[0]), proved)


def problem_of(scenario: Scenario) -> Problem:
    tiers, price = len(scenario.tier), scenario.list_price
    continuous = 0 if scenario.price_range is None else 1 if scenario.rewards else tiers
    listed = np.unique(price * (1 - np.array(scenario.rewards or ())))
    choices = []
    for k, tier in enumerate(scenario.tier):
        own = np.array(scenario.price_range) if k < continuous else listed
        if tier.fixed_reward is not None:
            own = np.union1d(own, price * (1 - tier.fixed_reward))
        choices.append(own[[0, -1]] if k < continuous else own)
    limits = tuple(_limits(scenario))
    return Problem(programme_of(scenario), tuple(choices), continuous, limits, scenario.budget)


def _limits(scenario: Scenario) -> Iterator[Limit]:
    price, own = scenario.list_price, np.eye(len(scenario.tier))
    rises = np.diff(own, axis=0)
    if scenario.ordered:
        yield _limit("ordered (a higher tier never pays more)", rises, "<=", 0)
    if (step := scenario.max_step) is not None:
        yield _limit(f"max_step = {step:g}", np.vstack([rises, -rises]), "<=", step * price)
    for row, tier in zip(own, scenario.tier, strict=True):
        for key, relation in {"min_reward": "<=", "max_reward": ">=", "fixed_reward": "="}.items():
            if (reward := getattr(tier, key)) is not None:
                name = f'{key} = {reward:g} in tier "{tier.name}"'
                yield _limit(name, row[None], relation, price * (1 - reward))
    for position, rule in enumerate(scenario.rule, 1):
        name = f'rule "{rule.name}"' if rule.name else f"rule {position}"
        size = np.abs(rule.coefficients).max()
        yield _limit(name, np.array([rule.coefficients]) / size, rule.relation, rule.bound / size)


def _limit(name: str, rows: Floats, relation: str, bound: float) -> Limit:
    signs = {"<=": [1], ">=": [-1], "=": [1, -1]}[relation]
    return Limit(name, np.vstack([s * rows for s in signs]), bound * np.repeat(signs, len(rows)))
