import numpy as np
import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from regulars.pipeline.response.earlier import LAST_YEAR, Past, Timeline
from regulars.pipeline.response.windows import NO_CONTRAST, NOT_OVER, OVERLAPS, offer_windows
from regulars.tables import Purchases, Shop


def windows(offers, first_days):
    sales = Timeline.of(np.arange(len(first_days)), np.array(first_days), len(first_days))
    table = pl.DataFrame(offers, ["customer", "day", "offer"], orient="row")
    return offer_windows(table, sales, window=30, today=199)


def test_only_whole_separate_windows_of_earlier_buyers_are_judged():
    offers = [
        (0, 100, 0.0),
        (1, 100, 0.1),
        (2, 100, 0.1),  # their first purchase is on the day of the offer
        (3, 100, 0.0),
        (3, 129, 0.1),
        (4, 170, 0.1),  # the window ends today
        (5, 171, 0.1),
    ]
    kept = windows(offers, [0, 0, 100, 0, 0, 0])
    assert kept.customer.tolist() == [0, 1, 4]
    assert kept.followed.tolist() == [True, True, False]
    assert kept.left_out == {"the customer had not bought before": 1, NOT_OVER: 1, OVERLAPS: 2}


def test_a_second_mailing_to_the_same_groups_is_no_new_comparison():
    offers = [(who, day, 0.1 * (who % 2)) for who in range(100) for day in (50, 100)]
    kept = windows(offers, [0] * 100)
    assert set(kept.day) == {50}
    assert kept.left_out == {NO_CONTRAST: 100}
    assert not kept.followed.any()


def test_follow_ups_to_one_arm_select_the_rest_but_clashes_on_one_day_do_not():
    first = [(who, 50, 0.1 * (who % 2)) for who in range(400)]
    follow_ups = [(who, 60, 0.1) for who in range(0, 200, 2)]
    clashes = [(who, 50, 0.2) for who in range(200)]
    assert windows(first + follow_ups, [0] * 400).is_selected
    assert not windows(first + clashes, [0] * 400).is_selected


@given(st.sets(st.integers(1, 900), max_size=30), st.integers(1, 900))
def test_earlier_measures_count_only_the_days_before(days, offered):
    days = np.array([0, *sorted(days)])
    customer = np.repeat([0, 1], len(days))
    purchases = Purchases(customer, np.tile(days, 2), np.tile(days + 1.0, 2), None, None)
    past = Past.of(Shop(pl.Series(["a", "b"]), 900, purchases))
    logs = past.measures(np.array([1]), np.array([offered]), window=30)
    found = {name: round(np.expm1(values[0])) for name, values in logs.items()}
    before = days[days < offered]
    assert found["their number of purchases"] == len(before)
    assert found[LAST_YEAR] == (before >= offered - 365).sum()
    assert found["the time since their last purchase"] == offered - before[-1]
    assert found["their spend"] == (before + 1).sum()
    assert found["the size of their last order"] == before[-1] + 1
