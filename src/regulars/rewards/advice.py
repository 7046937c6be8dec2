"""Whether the best plan is worth acting on."""

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np

from regulars.arrays import Floats
from regulars.rewards.accounts import ENDS, Accounts, interval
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
    "inconclusive",
    "uncertain",
    "too early",
    "untested",
    "no response known",
    "what-if",
]

_MATERIAL = 0.01
"""A gain that cannot be ruled out is worth a further test if it is this share of the objective."""
_LOW_DRAWS = (0.35, 0.25, 0.18, 0.12, 0.08, 0.05, ENDS[0])
_SETTLES = 1.96 + 0.84
"""Standard errors between a gain and 0 at which a test shows it four times in five."""


@dataclass(frozen=True)
class Advice:
    reason: Reason
    plan: Solution | None  # None while no response is known
    cautious: bool = False  # the plan is the best for a low draw, as the estimate's was too risky
    larger_test: float | None = None  # how many times as many offers would settle a doubt

    @property
    def change(self) -> bool:
        return self.reason in ("likely gain", "best on these inputs")


def advise(accounts: Accounts) -> Advice:
    """The best plan, to be adopted only if the whole interval of its gain is above 0.

    If it is not, the plans that are best for low draws are tried in its place. Inputs with no
    interval are taken at their word.
    """
    scenario = accounts.scenario
    if not scenario.response_is_known:
        return Advice("no response known", None)
    problem, measured = problem_of(scenario), scenario.measured
    best = best_plan(problem)
    stays = _is_present(scenario, best.prices)
    if measured is None or (response := estimate_and_draws(scenario)) is None:
        return Advice("already best" if stays else "best on these inputs", best)
    if present_rewards(scenario).min() < measured.offer_range[0] - 1e-9:
        return Advice("untested", best)

    def gain(plan: Solution) -> Floats:
        return accounts.compare(accounts.trade(plan.prices), accounts.present).gain

    def best_for_draws(values: Floats, quantiles: tuple[float, ...]) -> list[Solution]:
        """The best plans for the draws at these quantiles of `values`."""
        draws = 1 + np.abs(values[1:] - np.quantile(values[1:], quantiles)[:, None]).argmin(axis=1)
        programmes = (programme_of(scenario, response.draw(draw)) for draw in draws)
        plans = (solve(replace(problem, programme=programme)) for programme in programmes)
        return [problem.scored(p.prices) for p in plans if p and problem.allows(p.prices)]

    def is_likely(gains: Floats) -> bool:
        return bool(min(gains[0], interval(gains)[0]) > noise)

    gains, noise = gain(best), 1e-9 * abs(best.objective)
    if gains[0] <= noise:
        rivals = best_for_draws((response.lasting * response.sensitivity).mean(axis=0), ENDS)
        if any(interval(gain(plan))[1] > _MATERIAL * abs(best.objective) for plan in rivals):
            return Advice("inconclusive", best)
        return Advice("already best" if stays else "no gain", best)
    if is_likely(gains):
        return Advice("likely gain", best)
    if safe := [plan for plan in best_for_draws(gains, _LOW_DRAWS) if is_likely(gain(plan))]:
        return Advice("likely gain", max(safe, key=lambda plan: plan.objective), cautious=True)
    if measured.lasting is None:
        return Advice("too early", best)
    error = (gains[0] - interval(gains)[0]) / 1.96
    return Advice("uncertain", best, larger_test=float((_SETTLES * error / gains[0]) ** 2))


def _is_present(scenario: Scenario, prices: Floats) -> bool:
    rewards, means = 1 - prices / scenario.list_price, present_rewards(scenario)
    return all(
        abs(reward - present) < 1e-9
        for tier, reward, mean in zip(scenario.tier, rewards, means, strict=True)
        for present in [mean, *(group.present_reward for group in tier.groups)]
        if tier.customers
    )
