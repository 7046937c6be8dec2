from dataclasses import replace

import pytest

from regulars.tiers.milp import CLOSED, outer_approximation, solve_milp
from regulars.tiers.solve import Wanted, find_ladder
from tests.tiers.problems import simulated


@pytest.mark.parametrize(
    ("design", "wanted", "shrinkage"),
    [
        ({"ladder": ((1, 2),), "levels": 3}, Wanted(2, rounded=False), 0),
        ({"ladder": ((1,), (3,)), "levels": 5}, Wanted(3, rounded=False), 0),
        ({"ladder": ((2,),), "levels": 4, "categories": 2}, Wanted(2, rounded=False), 0),
        ({"ladder": ((1, 1),), "levels": 2}, Wanted(2, by_points=True, rounded=False), 0),
        ({"ladder": ((2,),), "levels": 4}, Wanted(2), 4.0),
    ],
    ids=["two measures", "three tiers", "a choice", "points", "with a ridge"],
)
def test_the_program_alone_reaches_and_bounds_the_searchs_optimum(design, wanted, shrinkage):
    _, problem, measures = simulated(0.15, size=130, features=1, **design)
    problem = replace(problem, shrinkage=shrinkage)
    searched = find_ladder(problem, measures, wanted, effort=6)
    solved, bound = outer_approximation(problem, measures, wanted, seconds=300)
    assert solved.value == pytest.approx(searched.value, abs=1e-5)
    assert bound == pytest.approx(searched.value, abs=CLOSED)


def test_a_program_that_runs_out_of_time_proves_nothing():
    _, problem, measures = simulated(size=300)
    found = solve_milp(problem, measures, Wanted(2, rounded=False), effort=6, seconds=1e-9)
    assert (found.proved, found.gap) == (False, None)
