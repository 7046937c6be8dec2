import numpy as np
import pytest

from regulars.errors import InputError
from regulars.repurchase import GammaGamma
from tests.repurchase.shops import CDNOW_CUTOFF, cdnow_orders, record_of, simulated


def test_cdnow_gives_the_published_fit():
    record = record_of(cdnow_orders(), CDNOW_CUTOFF)
    repeats = record.counts - 1
    spend = (record.summed(record.amount) - record.amount[record.starts]) / np.maximum(repeats, 1)
    model = GammaGamma.fit(repeats, spend)
    assert (repeats > 0).sum() == 946
    assert [model.p, model.q, model.gamma] == pytest.approx([6.2496, 3.7442, 15.444], rel=2e-4)
    assert model.log_likelihood == pytest.approx(-4055.918, abs=2e-3)


def test_the_simulated_parameters_lie_within_their_errors():
    _, record = simulated(size=5000, alpha=630, beta=980, days=7300)
    model = GammaGamma.fit(record.counts, record.mean_amount)
    for name, value in {"p": 6, "q": 4, "gamma": 15}.items():
        assert abs(model.params[name] - value) < 3 * model.standard_errors[name] < value / 2


def test_expected_spend_moves_from_the_shops_mean_to_the_customers():
    model = GammaGamma(p=6, q=4, gamma=15)
    assert model.expected_spend([0, 1, 10**6], [0, 90, 90]) == pytest.approx([30, 70, 90], rel=1e-5)


def test_one_price_for_everything_is_forecast_as_that_price():
    model = GammaGamma.fit([1, 2, 3, 9], [9.99] * 4)
    assert model.expected_spend(2, 9.99) == pytest.approx(9.99, rel=1e-3)


def test_a_buyer_who_spent_nothing_is_refused():
    with pytest.raises(InputError, match="more than 0"):
        GammaGamma.fit([1, 2], [0, 5])
