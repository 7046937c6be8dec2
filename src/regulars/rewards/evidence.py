"""Which of a scenario's inputs were measured, and which are assumed."""

from typing import Literal, TypeAlias

import numpy as np

from regulars.rewards.fitted import Response
from regulars.rewards.scenario import Scenario

Assumption: TypeAlias = Literal["demand", "sensitivity", "lasting", "influence", "range"]


def assumptions(scenario: Scenario) -> list[Assumption]:
    """What makes the scenario a what-if; nothing if it rests on a measurement alone."""
    if not scenario.response_is_known:
        return []
    found = _departures(scenario)
    if any(tier.influence for tier in scenario.tier[:-1]):
        found.append("influence")
    if scenario.measured is not None:
        rewards = [*(scenario.rewards or ())]
        rewards += [1 - price / scenario.list_price for price in scenario.price_range or ()]
        rewards += [tier.fixed_reward for tier in scenario.tier if tier.fixed_reward is not None]
        low, high = scenario.measured.offer_range
        if min(rewards) < low - 1e-9 or max(rewards) > high + 1e-9:
            found.append("range")
    return found


def estimate_and_draws(scenario: Scenario) -> Response | None:
    """The measured response, first as estimated and then as drawn.

    None where it was not measured, as an assumption has no interval.
    """
    if scenario.measured is None or not scenario.response_is_known or _departures(scenario):
        return None
    estimate, draws = Response.of(scenario), scenario.measured.draws
    return Response(
        np.column_stack([estimate.sensitivity, draws.sensitivity]),
        np.append(estimate.bend, draws.bend),
        np.append(estimate.lasting, draws.lasting),
        estimate.offer_range,
    )


def _departures(scenario: Scenario) -> list[Assumption]:
    measured = scenario.measured
    if measured is None:
        return ["sensitivity" if scenario.demand == "fitted" else "demand"]
    edited: dict[Assumption, bool] = {
        "sensitivity": tuple(tier.sensitivity for tier in scenario.tier) != measured.sensitivity,
        "lasting": scenario.lasting != measured.lasting,
    }
    return [key for key, differs in edited.items() if differs]
