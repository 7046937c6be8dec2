"""Which of a scenario's inputs were measured, and which are assumed."""

from typing import Literal, TypeAlias

import numpy as np

from regulars.arrays import Floats
from regulars.rewards.demand import read_draws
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
        if not was_offered(scenario.measured.offer_range, np.array(rewards)):
            found.append("range")
    return found


def was_offered(offer_range: tuple[float, float], rewards: Floats) -> bool:
    return bool(np.allclose(rewards, rewards.clip(*offer_range), rtol=0, atol=1e-9))


def estimate_and_draws(scenario: Scenario) -> Floats | None:
    """(1 + tiers, 1 + draws) of the lasting share and the sensitivities, the estimate first.

    None where they were not measured, as an assumption has no interval.
    """
    if scenario.measured is None or not scenario.response_is_known or _departures(scenario):
        return None
    estimate = [scenario.lasting_share, *scenario.measured.sensitivity]
    return np.column_stack([estimate, read_draws(scenario.measured)])


def _departures(scenario: Scenario) -> list[Assumption]:
    measured = scenario.measured
    if measured is None:
        return ["sensitivity" if scenario.demand == "fitted" else "demand"]
    edited: dict[Assumption, bool] = {
        "sensitivity": tuple(tier.sensitivity for tier in scenario.tier) != measured.sensitivity,
        "lasting": scenario.lasting != measured.lasting,
    }
    return [key for key, differs in edited.items() if differs]
