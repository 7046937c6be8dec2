from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st

from regulars.tiers.solve import Wanted, find_ladder
from tests.tiers.exhaustive import best_log_likelihood, logit_log_likelihood
from tests.tiers.problems import simulated

BY = ["reviews", "friends"]
AMPLE = 6.0


def test_the_exhaustive_oracle_agrees_with_statsmodels():
    table, problem, _ = simulated(size=800, categories=2)
    chose = np.unique(table["bought"].to_numpy(), return_inverse=True)[1]
    theirs = sm.MNLogit(chose, problem.x).fit(disp=False).llf
    assert logit_log_likelihood(problem.x, chose) == pytest.approx(theirs, abs=1e-7)


@pytest.mark.parametrize(("tiers", "contrast"), [(2, 0.0), (3, 1.0), (4, 0.2)])
def test_two_measures_of_seven_levels_are_solved_exactly(tiers, contrast):
    ladder = ((2, 1), (4, 4))
    table, problem, measures = simulated(size=1500, levels=7, ladder=ladder, contrast=contrast)
    found = find_ladder(problem, measures, Wanted(tiers, rounded=False), AMPLE)
    assert found.proved
    assert found.value == pytest.approx(best_log_likelihood(table, BY, tiers), abs=1e-5)


@settings(max_examples=12)
@given(st.integers(0, 9999), st.integers(2, 4), st.sampled_from([0.1, 0.2, 0.3]), st.integers(1, 2))
def test_any_small_problem_equals_exhaustive_search(seed, tiers, min_share, categories):
    table, problem, measures = simulated(
        min_share,
        size=400,
        seed=seed,
        levels=3,
        ladder=((1, 2),),
        features=1,
        categories=categories,
    )
    best = best_log_likelihood(table, BY, tiers, min_share)
    found = find_ladder(problem, measures, Wanted(tiers, rounded=False), AMPLE)
    assert (found.value if found else -np.inf) == pytest.approx(best, abs=1e-5)


def test_the_screen_recovers_four_tiers_on_four_measures_but_claims_no_proof():
    ladder = ((1, 2, 0, 1), (3, 2, 2, 1), (5, 4, 3, 3))
    _, problem, measures = simulated(size=40_000, ladder=ladder)
    found = find_ladder(problem, measures, Wanted(4, rounded=False))
    assert np.maximum(found.ladder.thresholds, 0).tolist() == np.array(ladder).tolist()
    assert not found.proved


def test_a_threshold_is_placed_exactly_among_hundreds_of_values():
    _, problem, measures = simulated(size=30_000, levels=400, ladder=((137,),), contrast=2.0)
    found = find_ladder(problem, measures, Wanted(2, rounded=False))
    assert found.ladder.thresholds.tolist() == [[137]]


@given(st.integers(0, 9999), st.integers(2, 5), st.sampled_from([0.02, 0.15]), st.booleans())
def test_a_screened_ladder_is_nested_and_fills_every_tier(seed, tiers, min_share, free_centre):
    _, problem, measures = simulated(
        min_share, size=500, seed=seed, ladder=((2, 3, 1),), features=1
    )
    problem = replace(problem, shrinkage=16.0, cost=2.0, free_centre=free_centre)
    ladder = find_ladder(problem, measures, Wanted(tiers)).ladder
    assert (ladder.thresholds[1:] >= ladder.thresholds[:-1]).all()
    assert np.bincount(ladder.tier_of(measures), minlength=tiers).min() >= min_share * 500


def test_points_equal_the_best_of_all_small_whole_weights():
    table, problem, (reviews, friends) = simulated(size=500, levels=3, ladder=((1, 2),), features=1)
    chose, best = table["bought"].to_numpy(), -np.inf
    for a, b in np.ndindex(5, 5):
        for cut in np.unique(total := a * reviews + b * friends):
            if min((high := total >= cut).sum(), (~high).sum()) >= 25:
                sides = (logit_log_likelihood(problem.x[s], chose[s]) for s in (high, ~high))
                best = max(best, sum(sides))
    found = find_ladder(problem, [reviews, friends], Wanted(2, True, rounded=False), AMPLE)
    assert found.proved
    assert found.value == pytest.approx(best, abs=1e-5)
