"""The one optimiser, and the reason when it has no plan to give."""

from dataclasses import replace

from regulars.errors import InputError
from regulars.phrases import listing
from regulars.rewards.continuous import solve_continuous
from regulars.rewards.listed import solve_listed
from regulars.rewards.problem import Problem, Solution


def solve(problem: Problem) -> Solution | None:
    """The best allowed plan, or None if the rules allow none."""
    return solve_continuous(problem) if problem.continuous > 1 else solve_listed(problem)


def best_plan(problem: Problem) -> Solution:
    """The best allowed plan, or an error that names the rules in conflict."""
    if solution := solve(problem):
        return solution
    names = _conflict(problem)
    verb = "cannot be met" if len(names) == 1 else "cannot be met together"
    allowed = "rewards" if not problem.continuous else "prices"
    raise InputError(
        f"{listing(names)} {verb} with the allowed {allowed}. Loosen or remove "
        f"{'it' if len(names) == 1 else 'one of them'}, or allow more {allowed}."
    )


def _conflict(problem: Problem) -> list[str]:
    """A set of rules that allows no plan, and would allow one without any single rule."""
    if problem.budget is not None and solve(fewer := replace(problem, budget=None)) is None:
        problem = fewer
    for limit in reversed(problem.limits):
        fewer = replace(problem, limits=tuple(x for x in problem.limits if x is not limit))
        if solve(fewer) is None:
            problem = fewer
    budget = [] if problem.budget is None else [f"budget = {problem.budget:.12g}"]
    return [limit.name for limit in problem.limits] + budget
