from dataclasses import replace

import numpy as np
import pytest
from scipy.special import logsumexp

from regulars.numerics.logit import log_likelihood
from regulars.tiers.demand import fit_demand
from regulars.tiers.grid import grid_of
from regulars.tiers.screen import screen_of
from tests.tiers.problems import simulated


def test_evidence_equals_the_marginal_likelihood_by_quadrature():
    tier, y = np.repeat([0, 1], 300), np.r_[np.arange(300) < 90, np.arange(300) < 170]
    demand = fit_demand(np.ones((600, 1)), y[:, None], tier, np.zeros((2, 1, 1)), 16.0)
    axis, step = np.linspace(-2, 2, 401, retstep=True)
    beta = np.stack(np.meshgrid(axis, axis), axis=-1)
    likelihood = ([90, 170] * beta - 300 * np.logaddexp(0, beta)).sum(axis=-1)
    # Each intercept is a common one of variance 100, plus its own of variance 4.
    covariance = 100 + 4 * np.eye(2)
    prior = -((beta @ np.linalg.inv(covariance)) * beta).sum(axis=-1) / 2
    prior -= np.log(2 * np.pi * np.sqrt(np.linalg.det(covariance)))
    assert demand.evidence() == pytest.approx(logsumexp(likelihood + prior, b=step**2), abs=0.01)


def test_shrinkage_runs_from_separate_slopes_to_common_ones():
    _, problem, (reviews, _) = simulated(size=5000)
    tier, start = (reviews >= 5).astype(int), np.array([problem.centre] * 2)
    loose, tight = (fit_demand(problem.x, problem.y, tier, start, s) for s in (1e-6, 1e8))
    assert loose.coefficients[1, 0, 1:] == pytest.approx(problem.fit(tier == 1)[1][0, 1:], abs=0.01)
    assert tight.coefficients[0, 0, 1:] == pytest.approx(tight.coefficients[1, 0, 1:], abs=1e-4)


@pytest.mark.parametrize("categories", [1, 3])
def test_the_screen_holds_each_tiers_gradient_and_information(categories):
    _, problem, measures = simulated(size=3000, categories=categories)
    problem = replace(problem, shrinkage=16.0)
    grid, chain = grid_of(measures, 1, rounded=False), np.array([[2, 0], [4, 5]])
    screen, middle = screen_of(problem, grid), grid.tier_of(chain) == 1
    _, slope, hessian = log_likelihood(problem.centre, problem.x[middle], problem.y[middle])
    own = slice(len(slope), 2 * len(slope))
    demand = screen.demand(chain, problem)
    assert demand.slope[own] == pytest.approx(slope)
    assert demand.information[own, own] == pytest.approx(-hessian)
    ridge = np.diag(np.tile(problem.ridge, categories))
    gain = screen.gain(*screen.position(chain)[:, None])
    assert gain == pytest.approx(slope @ np.linalg.solve(ridge - hessian, slope) / 2)
