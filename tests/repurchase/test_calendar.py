import numpy as np
import pytest

from regulars.repurchase.calendar import Promotion, learn_calendar

OPENED = 19358  # 1 January 2023


def sales(days, pace, seed=0):
    expected = np.full(days, 40.0)
    return np.random.default_rng(seed).poisson(expected * pace(np.arange(days))) * 1.0, expected


def december(day):
    return np.where(day % 365 >= 334, 2.5, 1)


def test_a_peak_seen_twice_is_learnt():
    calendar = learn_calendar(OPENED, *sales(900, december), (), seasons=True)
    peak, usual = calendar.pace(OPENED + 1096 + np.array([350, 150]))
    assert peak / usual == pytest.approx(2.5, rel=0.1)


def test_a_peak_seen_once_is_not_believed():
    assert learn_calendar(OPENED, *sales(400, december), (), seasons=True) is None


@pytest.mark.parametrize("pace", [np.ones_like, lambda day: 1.3 ** (day / 365)])
def test_noise_and_growth_are_not_seasons(pace):
    for seed in range(10):
        calendar = learn_calendar(OPENED, *sales(1100, pace, seed), (), seasons=True)
        assert calendar is None or max(calendar.season) < 1.15


def test_a_planned_promotion_gets_the_lift_of_its_name_or_else_of_all():
    def pace(day):
        return 1 + 2 * (day // 10 == 5) + (day // 10 == 20)

    named = {"sale": 50, "mail": 200}
    past = [Promotion(name, OPENED + day, OPENED + day + 9) for name, day in named.items()]
    planned = [Promotion("sale", OPENED + 310, OPENED + 315), Promotion("new", *[OPENED + 320] * 2)]
    calendar = learn_calendar(OPENED, *sales(300, pace), (*past, *planned), seasons=True)
    assert calendar.pace(OPENED + np.array([305, 312, 320])) == pytest.approx([1, 3, 2.5], rel=0.08)
