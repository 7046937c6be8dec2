"""Whether the best plan is worth acting on."""

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np

from regulars.arrays import Floats
from regulars.rewards.accounts import LEVEL, Accounts, interval
from regulars.rewards.evidence import estimate_and_draws
from regulars.rewards.optimise import best_plan, solve
from regulars.rewards.problem import Solution, problem_of
from regulars.rewards.programme import present_rewards, programme_of
from regulars.rewards.scenario import Scenario

Reason: TypeAlias = Literal[
    "likely gain",
    "best on these inputs",
    "already best",
    "no gain",
    "uncertain",
    "too early",
    "untested",
    "no response known",
    "what-if",
]


@dataclass(frozen=True)
class Advice:
    reason: Reason
    plan: Solution | None  # None while no response is known
    cautious: bool = False  # the plan is the best for a low draw, as the estimate's was too risky

    @property
    def change(self) -> bool:
        return self.reason in ("likely gain", "best on these inputs")


def advise(accounts: Accounts) -> Advice:
    """The best plan, to be adopted only if the whole interval of its gain is above 0.

    Inputs with no interval are taken at their word.
    """
    scenario = accounts.scenario
    if not scenario.response_is_known:
        return Advice("no response known", None)
    problem, draws = problem_of(scenario), estimate_and_draws(scenario)
    best = best_plan(problem)
    if _is_present(scenario, best.prices):
        return Advice("already best", best)
    if draws is None or scenario.measured is None:
        return Advice("best on these inputs", best)

    def gain(plan: Solution) -> Floats:
        return accounts.compare(accounts.trade(plan.prices), accounts.present).gain

    noise = 1e-9 * abs(best.objective)
    gains = gain(best)
    if gains[0] <= noise:
        return Advice("no gain", best)
    if present_rewards(scenario).min() < scenario.measured.offer_range[0] - 1e-9:
        return Advice("untested", best)
    if interval(gains)[0] > noise:
        return Advice("likely gain", best)

    low_draw = 1 + np.argsort(gains[1:], kind="stable")[int((1 - LEVEL) / 2 * (len(gains) - 1))]
    wary = solve(replace(problem, programme=programme_of(scenario, draws[:, low_draw])))
    if wary and problem.allows(wary.prices):
        gains = gain(wary)
        if min(gains[0], interval(gains)[0]) > noise:
            objective = float(problem.programme.totals(wary.prices)[0])
            return Advice("likely gain", Solution(wary.prices, objective, False), cautious=True)
    return Advice("too early" if scenario.measured.lasting is None else "uncertain", best)


def _is_present(scenario: Scenario, prices: Floats) -> bool:
    rewards, means = 1 - prices / scenario.list_price, present_rewards(scenario)
    return all(
        abs(reward - present) < 1e-9
        for tier, reward, mean in zip(scenario.tier, rewards, means, strict=True)
        for present in [mean, *(group.present_reward for group in tier.groups)]
        if tier.customers
    )
