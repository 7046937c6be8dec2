"""A process's answers against closed forms, and against simulation at the true parameters."""

import numpy as np
import pytest
from scipy import stats

from regulars.repurchase import ParetoNBD
from regulars.repurchase.histories import Histories
from regulars.repurchase.interval import purchase_interval, purchase_variance
from regulars.repurchase.members import Rows
from regulars.repurchase.outlook import Question, outlook
from regulars.repurchase.process import Process, Rates
from tests.repurchase.shops import columns_of, simulated

DISCOUNT = np.log(1.1) / 365


def one(frequency, recency, age):
    return Histories(np.array([frequency]), *np.array([[recency], [age], [1.0]]))


def test_the_shops_answers_equal_the_textbook_models():
    model, (_, record) = ParetoNBD(0.6, 63, 0.7, 98), simulated(size=300)
    found, daily = outlook(model.process, record.histories(), Question(365, DISCOUNT))
    history = columns_of(record)
    assert found.purchases == pytest.approx(model.expected_purchases(*history, 365), rel=1e-5)
    for days, chance in ((30, found.p_buy_30), (90, found.p_buy_90), (365, found.p_buy)):
        assert chance == pytest.approx(model.p_buy(*history, days), rel=1e-5)
        total = model.expected_purchases(*history, days).sum()
        assert daily[:days].sum() == pytest.approx(total, rel=2e-3)


@pytest.mark.parametrize("hazard", [1e-12, 1 / 300])
def test_lifetime_purchases_are_the_rate_over_hazard_plus_discount(hazard):
    process = Process(Rates(0.6, 63), Rates(1e8, 1e8 / hazard))
    found, _ = outlook(process, one(4, 200, 200), Question(365, DISCOUNT))
    assert found.lifetime[0] == pytest.approx(4.6 / 263 / (hazard + DISCOUNT), rel=1e-3)


def test_one_who_stays_has_a_negative_binomial_count_and_a_pareto_wait():
    process = Process(Rates(0.6, 63), Rates(1, 1e15))
    found, _ = outlook(process, one(20, 200, 200), Question(365, DISCOUNT))
    count = stats.nbinom(20.6, 263 / (263 + 365))
    assert np.ravel(purchase_interval(found, 1)) == pytest.approx(count.ppf([0.05, 0.95]), abs=1)
    assert purchase_variance(found)[0] == pytest.approx(count.var(), rel=1e-3)
    assert np.exp(found.log_wait[0]) == pytest.approx(263 * (2 ** (1 / 20.6) - 1), rel=0.02)


@pytest.mark.parametrize(("regularity", "min_gap"), [(3, 0), (1, 50), (4, 50)])
def test_a_renewal_forecast_matches_simulation(regularity, min_gap):
    shop, record = simulated(
        size=40_000, r=3, alpha=300, beta=600, regularity=regularity, min_gap=min_gap, joining=30
    )
    process = Process(Rates(3, 300 / regularity), Rates(0.7, 600), regularity)
    rows, later = Rows.of(record), shop.truth["later_purchases"].to_numpy()
    found = outlook(process, rows.histories, Question(365))[0].take(rows.place)
    silence = record.today - record.last
    for some in (silence < 40, (silence >= 40) & (silence < 150), silence >= 150):
        assert found.purchases[some].mean() == pytest.approx(later[some].mean(), abs=0.04)
        assert found.p_buy[some].mean() == pytest.approx((later[some] > 0).mean(), abs=0.01)
    assert found.p_active.mean() == pytest.approx(shop.truth["active"].mean(), abs=0.005)
    variance = purchase_variance(found).mean()
    assert variance == pytest.approx(np.mean((later - found.purchases) ** 2), rel=0.3)
