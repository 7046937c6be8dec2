from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.optimize import minimize
from scipy.special import expit, logit

from regulars.response.estimate import estimate_response
from regulars.response.rows import Rows
from regulars.response.shares import make_cells
from regulars.simulation.response import ResponseDesign, bell, simulate_response

ON_OFF = np.array([0.0, 1.0])
EVEN = ResponseDesign(shares=(0.5,), sensitivity=0.5, per_day=-0.02)


def simulated(size, seed=0, design=None, along=None):
    table, _ = simulate_response(size, seed, design)
    column = {name: table[name].to_numpy() for name in table.columns}
    cell, cells = make_cells([], [column[along]]) if along else make_cells([column["band"]], [])
    x = column["days_since_purchase"][:, None]
    return Rows.of(column["bought"] == 1, column["offer"], x, cell), cells


def plain_log_likelihood(rows, intercept, per_day, sensitivity, share):
    without, offered = (
        expit(intercept + per_day * rows.x[:, 0] + sensitivity * offer) for offer in (0, 1)
    )
    buyer = np.where(rows.offer == 1, share * offered, (1 - share) * without)
    other = share * (1 - offered) + (1 - share) * (1 - without)
    return rows.count @ np.log(np.where(rows.bought, buyer, other))


@pytest.mark.parametrize("method", ["mle", "npm", "em", "naive"])
def test_with_complete_data_every_method_is_the_plain_logit(method):
    rows, cells = simulated(3_000, design=ResponseDesign(recorded=1.0))
    oracle = sm.Logit(rows.bought, sm.add_constant(np.c_[rows.x, rows.offer])).fit(disp=0)
    fit = estimate_response(rows.grouped(), ON_OFF, cells, method=method)
    assert fit.estimate == pytest.approx(oracle.params[-1], abs=1e-3)
    assert fit.error == pytest.approx(oracle.bse[-1], rel=0.01)


def test_the_peak_and_the_interval_are_those_of_a_general_optimiser():
    rows, cells = simulated(20_000)
    rows = rows.grouped()
    fit = estimate_response(rows, ON_OFF, cells)

    def profile(sensitivity):
        def loss(p):
            return -plain_log_likelihood(
                rows, p[0], p[1] / 50, sensitivity, expit(p[2:])[rows.cell]
            )

        return -minimize(loss, [-1, -2, -1, 0, 1]).fun

    assert fit.log_likelihood == pytest.approx(profile(fit.estimate), abs=1e-4)
    for end in (fit.low, fit.high):
        assert 2 * (fit.log_likelihood - profile(end)) == pytest.approx(3.841, abs=0.02)


def test_known_shares_and_no_features_give_the_odds_ratio_of_the_implied_table():
    # Of 1,000 in each arm, 200 and 300 bought.
    rows = Rows.of(np.array([True, True, False]), np.array([0, 1, np.nan]))
    rows = replace(rows, count=np.array([200.0, 300.0, 1500.0]))
    fit = estimate_response(rows, ON_OFF, shares=np.array([0.5, 0.5]))
    assert fit.estimate == pytest.approx(logit(0.3) - logit(0.2), abs=1e-4)


def test_buyers_offers_alone_with_no_features_give_no_estimate():
    rows, _ = simulated(5_000, design=EVEN)
    fit = estimate_response(Rows.of(rows.bought, rows.offer).grouped(), ON_OFF)
    assert (fit.estimate, fit.low, fit.high) == (None, None, None)


def test_em_reaches_the_maximum_npm_comes_close_sooner_and_naive_is_far_too_low():
    rows, cells = simulated(100_000)
    mle, em, npm, naive = (
        estimate_response(rows.grouped(), ON_OFF, cells, method=method)
        for method in ("mle", "em", "npm", "naive")
    )
    assert mle.low < 3 < mle.high
    assert em.estimate == pytest.approx(mle.estimate, abs=2e-3)
    assert npm.estimate == pytest.approx(3, rel=0.057)
    assert npm.log_likelihood <= mle.log_likelihood + 1e-6
    assert npm.iterations < em.iterations
    assert npm.shares[:, 1] == pytest.approx([0.3, 0.5, 0.7], abs=0.02)
    assert naive.estimate < 1


@pytest.mark.parametrize("method", ["mle", "npm", "em"])
def test_four_hidden_offer_levels_are_recovered(method):
    rng, size = np.random.default_rng(1), 90_000
    levels = np.array([0, 0.05, 0.1, 0.2])
    shares = np.array([[0.7, 0.1, 0.1, 0.1], [0.25] * 4, [0.1, 0.1, 0.2, 0.6]])
    group, x = np.repeat(np.arange(3), size // 3), rng.integers(-4, 5, size) / 2
    offer = np.concatenate([rng.choice(levels, size // 3, p=each) for each in shares])
    bought = rng.random(size) < expit(-1.5 + x + 10 * offer)
    cell, cells = make_cells([group], [])
    rows = Rows.of(bought, np.where(bought, offer, np.nan), x[:, None], cell)
    fit = estimate_response(rows.grouped(), levels, cells, method=method)
    assert fit.estimate == pytest.approx(10, rel=0.06)
    assert fit.shares == pytest.approx(shares, abs=0.02)


@pytest.mark.parametrize("method", ["mle", "npm"])
def test_a_bell_shaped_offer_curve_is_recovered(method):
    rows, cells = simulated(100_000, design=ResponseDesign(shares=bell), along="past_purchases")
    fit = estimate_response(rows.grouped(), ON_OFF, cells, method=method)
    assert fit.estimate == pytest.approx(3, rel=0.057)
    assert np.abs(fit.shares[:, 1] - bell(1000 * cells.position[:, 0])).mean() < 0.02


def test_more_knowledge_of_the_offers_narrows_the_interval():
    def error(recorded, shares=None):
        rows, _ = simulated(40_000, design=replace(EVEN, recorded=recorded))
        rows = replace(rows, cell=0 * rows.cell).grouped()
        return estimate_response(rows, ON_OFF, shares=shares).error or np.inf

    assert error(0) > error(0.01) > error(0, np.array([0.5, 0.5])) > error(1)


@pytest.mark.parametrize(("recorded", "shares"), [(1.0, None), (0.1, None), (0, [0.5, 0.5])])
def test_intervals_cover_95_in_100_truths(recorded, shares):
    covered = []
    for seed in range(200):
        rows, _ = simulated(2_000, seed, replace(EVEN, recorded=recorded))
        fit = estimate_response(rows.grouped(), ON_OFF, shares=shares and np.array(shares))
        covered.append(fit.low < EVEN.sensitivity < fit.high)
    assert 0.92 <= np.mean(covered) <= 0.98
