import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from regulars.tiers.grid import grid_of
from regulars.tiers.ladder import Ladder


@given(st.integers(0, 9999), st.booleans())
def test_more_activity_never_means_a_lower_tier(seed, by_points):
    rng = np.random.default_rng(seed)
    thresholds = rng.integers(0, 6, (3, 1 if by_points else 3)).cumsum(axis=0).astype(float)
    ladder = Ladder(thresholds, rng.integers(0, 3, 3).astype(float) if by_points else None)
    measures = rng.integers(0, 12, (3, 200)).astype(float)
    more = measures + rng.integers(0, 3, measures.shape)
    assert (ladder.tier_of(more) >= ladder.tier_of(measures)).all()


def test_a_customer_on_a_threshold_reaches_it_and_a_missing_measure_does_not():
    ladder = Ladder(np.array([[2, -np.inf], [5, 1]]))
    reviews, friends = np.array([[1, 2, 5, 5, np.nan], [9, np.nan, 1, np.nan, 9]])
    assert ladder.tier_of([reviews, friends]).tolist() == [0, 1, 2, 1, 0]


def test_candidates_are_round_and_leave_enough_customers_above():
    spend = np.random.default_rng(0).lognormal(4, 1, 5000)
    candidates = grid_of([spend], 250, rounded=True).candidates[0][1:]
    assert {20, 50, 100, 150, 200, 250} <= set(candidates)
    assert all(float(f"{value:.2g}") == value for value in candidates)
    assert (spend >= candidates[-1]).sum() >= 250


def test_a_narrow_range_far_from_zero_still_has_candidates():
    years = np.repeat(np.arange(2011.0, 2021), 50)
    assert grid_of([years], 50, rounded=True).candidates[0][1:].tolist() == [*range(2012, 2021)]
