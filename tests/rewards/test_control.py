import numpy as np
import pytest

from regulars.rewards.control import in_control

IDS = [f"C{number:06}" for number in range(50_000)]


def test_control_is_the_asked_share_with_no_pattern_in_consecutive_ids():
    held = in_control(IDS, 0.1, seed=0)
    assert held.reshape(-1, 10).mean(axis=0) == pytest.approx(0.1, abs=0.015)
    assert held.reshape(10, -1).mean(axis=1) == pytest.approx(0.1, abs=0.015)
    assert abs(np.corrcoef(held[1:], held[:-1])[0, 1]) < 0.02


def test_customer_stays_in_control_whoever_else_is_listed():
    assert (in_control(IDS[::-7], 0.1, 3) == in_control(IDS, 0.1, 3)[::-7]).all()


def test_another_seed_draws_an_unrelated_group():
    both = in_control(IDS, 0.1, 0) & in_control(IDS, 0.1, 1)
    assert both.mean() == pytest.approx(0.01, abs=0.002)
