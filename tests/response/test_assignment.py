import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from regulars.response.experiment import arm_size, assign, detectable_rate


def test_telling_20_from_21_percent_takes_25_580_an_arm():
    assert arm_size(0.2, 0.21) == 25_580


def test_arms_of_the_planned_size_detect_the_rise_80_times_in_100():
    size, rng = arm_size(0.1, 0.13), np.random.default_rng(0)
    usual, lifted = (rng.binomial(size, rate, 20_000) / size for rate in (0.1, 0.13))
    z = (lifted - usual) / np.sqrt((usual * (1 - usual) + lifted * (1 - lifted)) / size)
    assert np.mean(z > 1.96) == pytest.approx(0.8, abs=0.01)


@given(st.floats(0.005, 0.6), st.integers(50, 1_000_000), st.floats(0.5, 0.99))
def test_the_detectable_rate_needs_the_size_that_it_came_from(rate, size, power):
    assert arm_size(rate, detectable_rate(rate, size, power), power) in (size, size + 1)


@given(st.integers(0, 1000), st.integers(2, 5), st.integers(1, 40))
def test_arms_are_equal_overall_and_within_one_in_every_tier(seed, arms, size):
    rng = np.random.default_rng(seed)
    tier = rng.choice(3, 200, p=[0.8, 0.17, 0.03])
    chosen, arm = assign(tier, rng.poisson(2, 200), arms, size, rng)
    assert len(set(chosen)) == arms * size
    assert np.bincount(arm).tolist() == [size] * arms
    assert all(np.ptp(np.bincount(arm[tier[chosen] == k], minlength=arms)) <= 1 for k in range(3))


def test_every_customer_has_the_same_chance_of_every_arm():
    rng, tier = np.random.default_rng(0), np.repeat([0, 1, 2], [7, 4, 2])
    times = np.zeros((13, 3))
    for _ in range(4_000):
        times[assign(tier, np.arange(13), 3, 3, rng)] += 1
    np.testing.assert_allclose(times / 4_000, 3 / 13, atol=0.025)
