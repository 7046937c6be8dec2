import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, softmax

from regulars.response.likelihood import Likelihood
from regulars.response.rows import Rows


def random_problem(seed, levels, by_tier=False, size=80):
    """Rows in three cells and two tiers, some offers hidden on both sides, and a point θ."""
    rng = np.random.default_rng(seed)
    offers = np.sort(rng.random(levels))
    bought = rng.random(size) < 0.4
    is_seen = rng.random(size) < np.where(bought, 0.9, 0.3)
    rows = Rows.of(
        bought,
        np.where(is_seen, rng.choice(offers, size), np.nan),
        rng.normal(size=(size, 2)),
        np.arange(size) % 3,
        np.arange(size) % 2,
    )
    likelihood = Likelihood.of(rows, offers, np.eye(3), by_tier)
    return rows, offers, likelihood, rng.normal(size=likelihood.buying + 3 * (levels - 1))


@given(st.integers(0, 1000), st.integers(2, 5))
def test_value_sums_each_hidden_offer_over_the_levels(seed, levels):
    rows, offers, likelihood, theta = random_problem(seed, levels)
    shares = softmax(np.vstack([np.zeros(3), theta[5:].reshape(-1, 3)]), axis=0).T
    x = (rows.x - rows.x.mean(axis=0)) / rows.x.std(axis=0)
    doses = (offers - offers[0]) / np.ptp(offers) - 0.5
    expected = 0.0
    for i in range(len(x)):
        chance = expit(theta[rows.tier[i]] + x[i] @ theta[2:4] + theta[4] * doses)
        joint = shares[rows.cell[i]] * (chance if rows.bought[i] else 1 - chance)
        possible = (offers == rows.offer[i]) | np.isnan(rows.offer[i])
        expected += np.log(joint[possible].sum())
    assert likelihood(theta)[0] == pytest.approx(expected, rel=1e-10)


@given(st.integers(0, 1000), st.integers(2, 4), st.booleans(), st.booleans())
def test_derivatives_equal_finite_differences(seed, levels, by_tier, shares_known):
    *_, likelihood, theta = random_problem(seed, levels, by_tier)
    if shares_known:
        likelihood = likelihood.given(np.full(levels, 1 / levels))
        theta = theta[: likelihood.buying]
    _, gradient, hessian = likelihood(theta)
    for k, step in enumerate(1e-5 * np.eye(len(theta))):
        up, down = likelihood(theta + step), likelihood(theta - step)
        assert gradient[k] == pytest.approx((up[0] - down[0]) / 2e-5, abs=1e-5)
        assert hessian[k] == pytest.approx((up[1] - down[1]) / 2e-5, abs=1e-5)


def test_grouping_equal_rows_leaves_a_large_likelihood_as_it_is():
    rows, offers, _, theta = random_problem(0, 3, size=30_000)
    rows = Rows.of(rows.bought, rows.offer, rows.x.round(), rows.cell, rows.tier)
    grouped = rows.grouped()
    assert len(grouped.count) < 2_000
    whole, merged = (Likelihood.of(each, offers, np.eye(3))(theta) for each in (rows, grouped))
    for one, other in zip(whole, merged, strict=True):
        assert one == pytest.approx(other, rel=1e-8, abs=1e-6)
