import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st

from regulars.numerics.logit import fit_logit, log_likelihood, sigmoid


def problem(seed, rows=400):
    rng = np.random.default_rng(seed)
    x = np.column_stack([np.ones(rows), rng.normal(size=(rows, 3))])
    return rng, x, rng.random(rows) < sigmoid(x @ rng.normal(size=4))


@given(st.integers(0, 10_000))
def test_weights_and_offset_match_statsmodels(seed):
    rng, x, y = problem(seed)
    weights, offset = rng.integers(1, 5, len(y)).astype(float), rng.normal(size=len(y))
    theirs = sm.GLM(y, x, sm.families.Binomial(), freq_weights=weights, offset=offset).fit()
    ours = fit_logit(x, y, weights=weights, offset=offset)
    assert ours.converged
    assert ours.coefficients == pytest.approx(theirs.params, abs=1e-4)
    assert ours.log_likelihood == pytest.approx(theirs.llf, abs=1e-6)
    assert ours.covariance() == pytest.approx(theirs.cov_params(), abs=1e-5)


def test_a_choice_among_several_matches_statsmodels():
    rng, x, _ = problem(1, rows=20_000)
    choice = (x @ rng.normal(size=(4, 3)) + rng.gumbel(size=(len(x), 3))).argmax(axis=1)
    theirs = sm.MNLogit(choice, x).fit(disp=False)
    ours = fit_logit(x, choice[:, None] == [1, 2])
    assert ours.coefficients == pytest.approx(theirs.params.T, abs=1e-5)
    assert ours.log_likelihood == pytest.approx(theirs.llf)
    assert np.diag(ours.covariance()) ** 0.5 == pytest.approx(theirs.bse.T.ravel(), rel=1e-4)


def test_the_ridge_balances_the_slope_of_the_likelihood():
    _, x, y = problem(2)
    ridge, centre = np.array([0, 5, 50, 500.0]), np.array([0, 1, -1, 2.0])
    fit = fit_logit(x, y, ridge=ridge, centre=centre)
    value, gradient, _ = log_likelihood(fit.coefficients, x, y)
    assert gradient == pytest.approx(ridge * (fit.coefficients - centre), abs=1e-3)
    assert fit.log_likelihood == pytest.approx(value)


def test_separated_outcomes_and_duplicate_columns_give_a_finite_fit():
    _, x, _ = problem(3)
    fit = fit_logit(np.column_stack([x, x[:, 1]]), x[:, 1] > 0)
    assert np.isfinite(fit.coefficients).all()
    assert fit.log_likelihood == pytest.approx(0, abs=1e-6)


def test_sigmoid_is_accurate_in_both_tails():
    assert sigmoid([-1e9, -50, 0, 1e9]) == pytest.approx([0, np.exp(-50), 0.5, 1], abs=1e-30)
