import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize

from regulars.numerics.newton import maximise


def test_it_crosses_the_rosenbrock_valley():
    def valley(x):
        return -optimize.rosen(x), -optimize.rosen_der(x), -optimize.rosen_hess(x)

    found = maximise(valley, [-1.2, 1.0])
    assert found.converged
    assert found.x == pytest.approx([1, 1], abs=1e-3)


@given(st.integers(0, 10_000))
def test_a_bounded_quadratic_matches_non_negative_least_squares(seed):
    rng = np.random.default_rng(seed)
    a, b = rng.normal(size=(8, 5)) + 1, rng.normal(size=8)

    def fit(x):
        return -((a @ x - b) ** 2).sum() / 2, a.T @ (b - a @ x), -a.T @ a

    found = maximise(fit, np.ones(5), lower=0)
    assert found.converged
    assert found.x == pytest.approx(optimize.nnls(a, b)[0], abs=1e-4)


def test_an_endless_climb_is_not_called_converged():
    found = maximise(lambda x: (x[0], np.ones(1), np.zeros((1, 1))), [0.0], max_evaluations=20)
    assert not found.converged


def test_a_step_into_undefined_ground_is_shortened():
    found = maximise(lambda x: (np.log(x[0]) - x[0], 1 / x - 1, -np.diag(1 / x**2)), [5], radius=50)
    assert found.x == pytest.approx([1], abs=1e-4)
    assert found.covariance()[0, 0] == pytest.approx(1, abs=1e-3)


def test_a_narrow_ridge_is_followed_to_the_bound_in_a_few_steps():
    def objective(point):
        across, along = point[0] + point[1], np.exp(-point[0])
        gradient = np.array([along - 2000 * across, -2000 * across])
        return -along - 1000 * across**2, gradient, -2000 - np.diag([along, 0])

    best = maximise(objective, [0, 0], upper=[7.5, np.inf])
    assert best.converged
    assert best.x == pytest.approx([7.5, -7.5])
    assert best.evaluations <= 10
