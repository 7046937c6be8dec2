from datetime import date, timedelta

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from regulars.errors import InputError
from tests.inputs.reading import bought, load, refusal


def orders(*dates):
    return pl.DataFrame({"customer": [f"c{i:04}" for i in range(len(dates))], "date": dates})


def days(*dates, **options):
    return [day for _, day, _ in bought(orders(*dates), **options)]


def trading(count):
    return [str(date(2024, 1, 1) + timedelta(i)) for i in range(count)]


@pytest.mark.parametrize(
    "spelt",
    [
        *("2025-03-14", "2025/3/14", "20250314", "2025-03-14T23:30:00-08:00", "2025年3月14日"),
        *(
            "2025-03-14 00:10:00.123 +0900",
            "14.03.2025 23.59.59",
            "3/14/2025 11:59 PM",
            "14/3/2025",
        ),
        *("14-Mar-25", "March 14th, 2025", "Fri, 14 Mar 2025 10:00:00 GMT", "14MAR2025"),
        *("45730", "45730.99", "1741950000", "1741950000000"),
    ],
)
def test_a_date_is_the_day_written(spelt):
    assert days(spelt) == ["2025-03-14"]


def test_one_late_row_decides_the_order_of_the_whole_column():
    assert days(*["03/04/2025"] * 3000, "04/13/2025")[0] == "2025-03-04"
    assert days(*["03/04/2025"] * 3000, "13/04/2025")[0] == "2025-04-03"


def test_dates_that_fit_both_orders_are_asked_about():
    message = refusal(orders("01/01/2025", "03/04/2025"))
    assert 'day-first or month-first (row 2: "03/04/2025")' in message
    assert days("03/04/2025", date_format="%d/%m/%Y") == ["2025-04-03"]
    assert days("3.4.25 10:00", date_format="%m/%d/%Y") == ["2025-03-04"]


def test_a_column_that_mixes_both_orders_is_refused():
    assert "day-first or month-first" in refusal(orders("13/04/2025", "04/14/2025", "03/04/2025"))


def test_dates_that_a_spreadsheet_half_converted_are_refused():
    swapped = [f"2025-{month:02}-03" for month in range(1, 9)]
    assert "swapped day and month" in refusal(orders(*swapped, "13/03/2025", "25/03/2025"))


@given(
    st.lists(st.dates(date(2023, 1, 1), date(2025, 12, 31)), min_size=1, max_size=8),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%m-%d-%y", "%y/%m/%d", "%d %b %Y"]),
)
def test_dates_are_read_rightly_or_asked_about(dates, spelling):
    spelt = [day.strftime(spelling) for day in dates]
    try:
        read = days(*spelt)
    except InputError as error:
        assert "--date-format" in str(error)
        read = days(*spelt, date_format=spelling)
    assert read == [str(day) for day in dates]


@pytest.mark.parametrize("stray", ["1970-01-01", "1900-01-01", "2004-01-05", "2205-01-05"])
def test_a_stray_date_is_neither_the_start_nor_the_end(stray):
    read = load(orders(*trading(30), stray))
    assert (read.account["first_day"], read.account["today"]) == ("2024-01-01", "2024-01-30")
    assert read.left_out.select("row", "reason", "value").rows() == [(31, "stray date", stray)]


def test_a_stray_is_found_among_few_rows():
    assert load(orders(*trading(4), "2052-01-01")).account["today"] == "2024-01-04"


def test_many_placeholder_dates_stop_the_run():
    assert '"2000-01-01" in "date" is too far' in refusal(
        orders(*trading(30), *["2000-01-01"] * 20)
    )


def test_a_long_silence_is_pointed_out():
    notes = load(orders("2021-06-01", *trading(30))).account["notes"]
    assert any("between 2021-06-01 and 2024-01-01" in note for note in notes)


def test_a_few_orders_after_a_long_silence_are_asked_about():
    message = refusal(orders(*trading(200), "2024-12-01", "2024-12-02"))
    assert '(row 201: "2024-12-01")' in message
    assert "--until 2024-07-18 or --until 2024-12-02" in message


def test_a_quiet_spell_a_closure_and_a_slow_start_lose_no_order():
    reopened = [str(date(2025, 9, 1) + timedelta(i)) for i in range(8)]
    for more in (["2024-09-30"], reopened, ["2022-02-01", "2023-04-01"]):
        assert days(*trading(200), *more) == [*trading(200), *more]


def test_until_keeps_a_late_order_and_sets_today():
    read = load(orders(*trading(30), "2026-01-05"), until=date(2026, 2, 1))
    assert (read.account["purchases"], read.account["today"]) == (31, "2026-02-01")


def test_a_handful_of_unreadable_dates_is_reported_and_more_stop_the_run():
    account = load(orders(*trading(100), "2024-02-30", "soon")).account
    assert account["left_out"] == {"unreadable date": 2}
    assert "orders, row 101 and orders, row 102" in account["notes"][1]
    assert 'row 101: "soon" in "date" is not a date' in refusal(
        orders(*trading(100), *["soon"] * 6)
    )


@pytest.mark.parametrize("spelling", ["DD/MM/YYYY", "%d/%Q"])
def test_a_format_that_is_none_is_refused(spelling):
    assert "--date-format" in refusal(orders("03/04/2025"), date_format=spelling)
