"""What a price for each tier sells, earns and costs, with social influence.

Tier k follows one leader j: the next tier up (nested) or the top tier (VIP). It buys as if its
price were q = p_k − pull_k (p_k − p_j), where pull_k = influence_k × share_j ^ sigma_power.
"""

from dataclasses import dataclass

import numpy as np

from regulars.arrays import Floats, Ints
from regulars.rewards.demand import Curve, customer_curve
from regulars.rewards.fitted import RARE, FittedCurve, Response
from regulars.rewards.scenario import Scenario


@dataclass(frozen=True)
class Programme:
    """Prices and results have the tiers on their first axis, lowest first."""

    demand: tuple[Curve, ...]  # of each whole tier
    leader: Ints  # (tiers,) the top tier leads itself
    pull: Floats  # (tiers,)
    list_price: float
    unit_cost: float  # as the objective counts it: 0 for revenue

    def units(self, tier: int, price: Floats, leader_price: Floats) -> Floats:
        pull = self.pull[tier]
        return self.demand[tier](price - pull * (price - leader_price) if pull else price)

    def sold(self, prices: Floats) -> Floats:
        return np.array([self.units(k, prices[k], prices[j]) for k, j in enumerate(self.leader)])

    def totals(self, prices: Floats) -> tuple[Floats, Floats]:
        """The objective and the cost of the rewards, summed over the tiers."""
        sold = self.sold(prices)
        earned, paid = sold * (prices - self.unit_cost), sold * (self.list_price - prices)
        return earned.sum(axis=0), paid.sum(axis=0)


def leaders(structure: str, tiers: int) -> Ints:
    return np.minimum(np.arange(tiers) + (1 if structure == "nested" else tiers), tiers - 1)


def programme_of(scenario: Scenario, response: Response | None = None) -> Programme:
    """The scenario's model. Fitted demand may take another `response` than the scenario's own."""
    customers = np.array([tier.customers for tier in scenario.tier])
    leader = leaders(scenario.structure, len(customers))
    influence = np.array([tier.influence for tier in scenario.tier[:-1]] + [0.0])
    pull = influence * (customers[leader] / customers.sum()) ** scenario.sigma_power
    if scenario.demand == "fitted":
        demand = _fitted_curves(scenario, leader, pull, response or Response.of(scenario))
    else:
        demand = [_times(t.customers, customer_curve(scenario, t)) for t in scenario.tier]
    unit_cost = scenario.cost_of_goods if scenario.objective == "profit" else None
    return Programme(tuple(demand), leader, pull, scenario.list_price, unit_cost or 0.0)


def present_rewards(scenario: Scenario) -> Floats:
    """(tiers,) Where they differ within a tier, the mean weighted by sales."""
    means = []
    for tier in scenario.tier:
        levels = [group.present_reward for group in tier.groups] or [tier.present_reward or 0.0]
        sales = [group.sales for group in tier.groups]
        means.append(np.average(levels, weights=sales if any(sales) else None))
    return np.array(means).round(12)


def present_units(scenario: Scenario, programme: Programme) -> Floats:
    """(tiers,) bought under the present rewards."""
    if scenario.demand != "fitted":
        return programme.sold(scenario.list_price * (1 - present_rewards(scenario)))
    sales = [sum(group.sales for group in tier.groups) for tier in scenario.tier]
    return np.asarray(np.divide(sales, scenario.list_price))


def _times(customers: float, curve: Curve) -> Curve:
    return lambda price: customers * curve(price)


def _fitted_curves(
    scenario: Scenario, leader: Ints, pull: Floats, response: Response
) -> list[Curve]:
    above, price = present_rewards(scenario)[leader], scenario.list_price
    curves: list[Curve] = []
    for k, tier in enumerate(scenario.tier):
        sales = np.array([group.sales for group in tier.groups])
        log_odds = np.array([RARE if g.log_odds is None else g.log_odds for g in tier.groups])
        present = np.array([group.present_reward for group in tier.groups])
        # Today's sales already hold whatever influence today's rewards have.
        effective = present + pull[k] * (above[k] - present)
        curves.append(FittedCurve(response, k, sales / price, log_odds, effective, price))
    return curves
