"""The one optimiser, and the reason when it has no plan to give."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from regulars.errors import InputError
from regulars.phrases import listing
from regulars.rewards.continuous import solve_continuous
from regulars.rewards.listed import GaveUp, solve_listed
from regulars.rewards.problem import Problem, Solution


def solve(problem: Problem) -> Solution | None:
    """The best allowed plan, or None if the rules allow none."""
    if _contradictory(problem):
        return None
    return solve_continuous(problem) if problem.continuous > 1 else solve_listed(problem)


def best_plan(problem: Problem) -> Solution:
    """The best allowed plan, or an error that names the rules in conflict."""
    if solution := solve(problem):
        return solution
    if problem.budget is not None and _impossible(fewer := replace(problem, budget=None)):
        problem = fewer
    problem = _fewest_rules(_fewest_rules(problem, _contradictory), _impossible)
    names = [limit.name for limit in problem.limits]
    names += [] if problem.budget is None else [f"budget = {problem.budget:.12g}"]
    verb = "cannot be met" if len(names) == 1 else "cannot be met together"
    allowed = "rewards" if not problem.continuous else "prices"
    raise InputError(
        f"{listing(names)} {verb} with the allowed {allowed}. Loosen or remove "
        f"{'it' if len(names) == 1 else 'one of them'}, or allow more {allowed}."
    )


def _fewest_rules(problem: Problem, fails: Callable[[Problem], bool]) -> Problem:
    """Drop each rule without which the problem still fails."""
    for limit in reversed(problem.limits):
        fewer = replace(problem, limits=tuple(x for x in problem.limits if x is not limit))
        if fails(fewer):
            problem = fewer
    return problem


def _impossible(problem: Problem) -> bool:
    try:
        return solve(problem) is None
    except GaveUp:
        return False


def _contradictory(problem: Problem) -> bool:
    """Whether rules on distant tiers rule out even continuous prices, which a linear programme
    shows at once. The recursion itself is quick to find any other contradiction."""
    if not problem.spanning.any():
        return False

    from scipy.optimize import Bounds, LinearConstraint, milp

    unit = problem.programme.list_price
    low, high = np.transpose([prices[[0, -1]] / unit for prices in problem.choices])
    rules = LinearConstraint(problem.rows, ub=(problem.bounds + problem.price_slack) / unit)
    return milp(np.zeros(len(low)), bounds=Bounds(low, high), constraints=rules).status == 2
