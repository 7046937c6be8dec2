import numpy as np
import pytest
from scipy.stats import ttest_ind

from regulars.response.balance import check_balance

SIZE = 2_000
ONE_STRATUM = np.zeros(SIZE, int)


def test_two_arms_score_as_in_a_t_test():
    rng = np.random.default_rng(0)
    offer = 0.1 * (rng.random(SIZE) < 0.5)
    spend = rng.normal(size=SIZE) + offer
    score = check_balance(offer, {"spend": spend}, ONE_STRATUM).scores["spend"]
    assert score == pytest.approx(ttest_ind(spend[offer > 0], spend[offer == 0])[0], rel=0.02)


def test_under_one_in_100_random_assignments_is_refused_even_with_a_small_control_group():
    rng = np.random.default_rng(0)
    measures = {
        "purchases": rng.poisson(1, SIZE),
        "spend": rng.lognormal(0, 1, SIZE),
        "rare": 1.0 * (rng.random(SIZE) < 0.01),
    }
    offers = rng.choice([0, 0.1, 0.2], (1_000, SIZE), p=[0.05, 0.5, 0.45])
    refused = [check_balance(o, measures, ONE_STRATUM, keen=["purchases"]).worst for o in offers]
    assert np.mean([name is not None for name in refused]) < 0.01


def test_arms_that_differ_only_between_strata_are_alike_within_them():
    rng, month = np.random.default_rng(0), np.arange(SIZE) % 2
    offer = 0.1 * (rng.random(SIZE) < 0.2 + 0.6 * month)
    measures = {"spend": rng.normal(size=SIZE) + month}
    assert check_balance(offer, measures, ONE_STRATUM).worst == "spend"
    assert check_balance(offer, measures, month).worst is None


def test_keen_customers_in_the_middle_arm_are_noticed():
    offer = np.resize([0, 0.1, 0.2], SIZE)
    spend = np.random.default_rng(0).normal(size=SIZE) + (offer == 0.1)
    assert check_balance(offer, {"spend": spend}, ONE_STRATUM).worst == "spend"
