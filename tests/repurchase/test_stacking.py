import numpy as np
import pytest

from regulars.repurchase.stacking import member_weights


def test_weights_find_the_true_mixture_and_none_is_negative():
    rng = np.random.default_rng(0)
    forecasts = [rng.gamma(2, 20, (3, 5000)) for _ in range(3)]
    bought = [rng.poisson([0.3, 0.7, 0] @ each) for each in forecasts]
    weights = member_weights(forecasts, bought, np.ones(3) / 3)
    assert weights == pytest.approx([0.3, 0.7, 0], abs=0.02)
    assert weights.min() >= 0


def test_without_backtests_the_weights_are_the_prior():
    assert member_weights([], [], np.array([0.8, 0.2])) == pytest.approx([0.8, 0.2])
