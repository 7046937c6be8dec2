"""What a plan adds and costs beside the present rewards, or beside no programme."""

from dataclasses import dataclass

import numpy as np

from regulars.arrays import Floats
from regulars.rewards.evidence import estimate_and_draws
from regulars.rewards.programme import Programme, present_rewards, present_units, programme_of
from regulars.rewards.scenario import Scenario

LEVEL = 0.95
ENDS = (1 - LEVEL) / 2, (1 + LEVEL) / 2
_NO_SALES = 1e-100


@dataclass(frozen=True)
class Trade:
    """The last axis, here and in every result, holds the estimate and then any draws."""

    prices: Floats  # (tiers, 1)
    units: Floats  # (tiers, 1 + draws) or (tiers, 1)

    def earned(self, unit_cost: float) -> Floats:
        return self.units * (self.prices - unit_cost)


@dataclass(frozen=True)
class Comparison:
    """Money, each (1 + draws,). Added profit is margin × added sales − added cost."""

    added_sales: Floats  # at list price
    reward_cost: Floats
    paid_anyway: Floats  # the part of the cost that goes to purchases that the baseline has too
    added_cost: Floats
    added_profit: Floats | None  # None without a cost of goods
    gain: Floats  # in the objective


@dataclass(frozen=True)
class Accounts:
    scenario: Scenario
    programme: Programme  # under the estimate and every draw at once
    present: Trade

    @classmethod
    def of(cls, scenario: Scenario) -> "Accounts":
        programme = programme_of(scenario, estimate_and_draws(scenario))
        prices = scenario.list_price * (1 - present_rewards(scenario))
        units = present_units(scenario, programme)
        return cls(scenario, programme, Trade(prices[:, None], units[:, None]))

    def trade(self, prices: Floats) -> Trade:
        return Trade(prices[:, None], self.programme.sold(prices[:, None]))

    def no_programme(self) -> Trade:
        return self.trade(np.full(len(self.scenario.tier), self.scenario.list_price))

    def compare(self, plan: Trade, baseline: Trade) -> Comparison:
        price, cost = self.scenario.list_price, self.scenario.cost_of_goods

        def added(unit_cost: float) -> Floats:
            return np.asarray((plan.earned(unit_cost) - baseline.earned(unit_cost)).sum(axis=0))

        discount = price - plan.prices
        return Comparison(
            added_sales=price * (plan.units - baseline.units).sum(axis=0),
            reward_cost=(plan.units * discount).sum(axis=0),
            paid_anyway=(np.minimum(plan.units, baseline.units) * discount).sum(axis=0),
            added_cost=-added(price),
            added_profit=None if cost is None else added(cost),
            gain=added(self.programme.unit_cost),
        )

    def move(self, plan: Trade, tier: int, prices: Floats) -> tuple[Floats, Floats | None]:
        """The gain, and the lift in its sales, when a tier moves from its present price to each of
        `prices` while the others keep to `plan`. Each is (prices, 1 + draws). The gain includes
        that in the tiers which follow this one. There is no lift from no sales."""
        programme, cost, own = self.programme, self.programme.unit_cost, prices[:, None]
        now, leader = self.present.prices[tier], programme.leader[tier]
        units = programme.units(tier, own, plan.prices[leader])
        before = self.present.units[tier] + (
            programme.units(tier, now, plan.prices[leader])
            - programme.units(tier, now, self.present.prices[leader])
        )
        gain = units * (own - cost) - before * (now - cost)
        for k in np.flatnonzero((programme.leader == tier) & (programme.pull > 0)).tolist():
            price = plan.prices[k]
            swayed = programme.units(k, price, own) - programme.units(k, price, now)
            gain = gain + swayed * (price - cost)
        return gain, units / before - 1 if (before > _NO_SALES).all() else None


def interval(values: Floats) -> Floats:
    """(2, …): the ends of the interval of a result that has draws."""
    return np.quantile(values[..., 1:], ENDS, axis=-1)


def break_even_lift(margin: float, present: float, reward: float) -> float | None:
    """The rise in sales at which a move to `reward` pays; None if no rise is enough."""
    return (reward - present) / (margin - reward) if reward < margin - 1e-12 else None
