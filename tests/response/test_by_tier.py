import numpy as np
import pytest

from regulars.response.by_tier import lean


def leaning(estimates, errors):
    precision = np.array(errors, dtype=float) ** -2
    common = precision @ estimates / precision.sum()
    pull = precision * (np.array(estimates) - common)
    return lean(common, np.diag(precision), pull, np.random.default_rng(0))


def test_large_tiers_keep_their_own_sensitivity_and_error():
    slopes = leaning([2, 6], [0.05, 0.05])
    assert slopes.mean == pytest.approx([2, 6], abs=0.01)
    assert slopes.draws.std(axis=0) == pytest.approx([0.05, 0.05], rel=0.1)


def test_a_tiny_tier_takes_the_common_sensitivity_with_more_doubt():
    slopes = leaning([4, 4, 15], [0.1, 0.1, 10])
    assert slopes.mean[2] == pytest.approx(4, abs=0.2)
    assert slopes.draws[:, 2].std() > 2 * slopes.draws[:, 0].std()


def test_the_common_sensitivity_has_the_pooled_error():
    slopes = leaning([3, 5], [0.3, 0.4])
    assert slopes.common_draws.mean() == pytest.approx(3.72)
    assert slopes.common_draws.std() == pytest.approx(0.24, rel=0.06)


@pytest.mark.parametrize("truth", [[4, 4, 4], [0, 0, 4], [2, 4, 8], [4, 0, -4]])
def test_each_tiers_interval_covers_95_in_100_truths_however_much_the_tiers_differ(truth):
    rng, errors = np.random.default_rng(0), [0.9, 1.4, 2.3]
    ends = np.array([leaning(rng.normal(truth, errors), errors).ends for _ in range(400)])
    covered = ((ends[..., 0] < truth) & (truth < ends[..., 1])).mean(axis=0)
    assert covered == pytest.approx(0.95, abs=0.03)
