import pytest
from hypothesis import given
from hypothesis import strategies as st

from regulars.report.formats import Money, estimate, month, reward, share


@pytest.mark.parametrize(
    ("currency", "value", "short"),
    [
        (None, 74_268, "74,300"),
        ("GBP", 1_911_192, "£1.91M"),
        ("USD", -12.345, "−$12.30"),
        ("SEK", 999_700, "1M SEK"),
        ("EUR", -1e-10, "€0"),
    ],
)
def test_money_is_shortened_to_three_digits_in_its_currency(currency, value, short):
    assert Money(currency).short(value) == short


@given(st.floats(1, 1e14))
def test_shortened_money_is_within_half_a_percent(value):
    text = Money(None).short(value).replace(",", "")
    read = float(text.replace("M", "e6").replace("B", "e9").replace("T", "e12"))
    assert read == pytest.approx(value, rel=0.0051)


def test_change_has_a_sign_unless_it_is_nothing():
    assert [Money("$").change(value) for value in (5, -5, 1e-10)] == ["+$5", "−$5", "$0"]


def test_price_above_the_list_price_is_a_surcharge():
    assert [reward(r) for r in (0.125, 0, -0.1)] == ["12.5% off", "No reward", "10% surcharge"]


def test_tiny_share_is_not_shown_as_none():
    assert [share(value) for value in (3 / 541_909, 0, None)] == ["<0.01%", "0%", "–"]


def test_estimate_carries_its_error_to_two_digits():
    assert estimate(-0.55327, 0.04761) == "−0.553\n± 0.048"
    assert estimate(12_345.6) == "12,346"


def test_later_month_runs_into_the_next_year():
    assert month("2025-11-01", 2) == "Jan 2026"
