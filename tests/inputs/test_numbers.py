import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from regulars.inputs.numbers import read_numbers
from tests.inputs.reading import bought, csv, load, refusal


def orders(write, *amounts, separator=";"):
    rows = (separator.join([f"c{i:04}", "2025-01-01", f'"{a}"']) for i, a in enumerate(amounts))
    return write(csv(separator.join(["customer", "date", "amount"]), *rows))


def amounts(path, **options):
    return [amount for *_, amount in bought(path, **options)]


@pytest.mark.parametrize(
    ("spelt", "mark", "value"),
    [
        ("$1,234.50", "point", 1234.5),
        ("1.234,50 €", "comma", 1234.5),
        ("1\xa0234,50", "comma", 1234.5),
        ("CHF 1'234.50", "point", 1234.5),
        ("₹1,23,456", "point", 123456),
        ("($42.00)", "point", -42),
        ("-$42.00", "point", -42),
        ("42.00-", "point", -42),
        ("−42", "point", -42),
        ("12,- €", "comma", 12),
        ("１２.5", "point", 12.5),
        ("1.5E+3", "point", 1500),
        ("7.5%", "point", 0.075),
        ("12,5", "point", None),
        ("12.5", "comma", None),
        ("1,2,3", "point", None),
        ("about 5", "point", None),
        ("5-10", "point", None),
        ("(5", "point", None),
    ],
)
def test_a_number_has_its_written_value_or_none(spelt, mark, value):
    assert read_numbers(pl.Series([spelt]), mark).item() == value


@given(
    st.lists(st.integers(-(10**11), 10**11), min_size=1), st.sampled_from([",.", ".,", " ,", "'."])
)
def test_formatted_money_reads_back(cents, marks):
    spelt = [f"{c / 100:,.2f}".translate(str.maketrans(",.", marks)) for c in cents]
    read = read_numbers(pl.Series(spelt), "point" if marks[1] == "." else "comma")
    assert read.to_list() == [c / 100 for c in cents]


def test_one_late_row_decides_the_decimal_mark_of_the_whole_column(write):
    assert amounts(orders(write, *["1.234"] * 3000, "5,5"))[0] == 1234
    assert amounts(orders(write, *["1.234"] * 3000, "5.5"))[0] == 1.234


def test_a_mark_that_could_be_either_is_asked_about(write):
    path = orders(write, "12", "1.234")
    assert 'decimals or thousands (row 3: "1.234")' in refusal(path)
    assert amounts(path, decimal="comma") == [12, 1234]


def test_a_comma_separated_file_has_decimal_points_unless_it_shows_otherwise(write):
    assert amounts(orders(write, "12", "1,234", separator=",")) == [12, 1234]
    assert amounts(orders(write, "12,5", "1,234", separator=",")) == [12.5, 1.234]


@pytest.mark.parametrize("bad", ["", "n/a", "inf", "NaN", "1e300", "#VALUE!", "10%"])
def test_an_amount_that_is_no_sum_of_money_is_reported(write, bad):
    assert load(orders(write, "1", "2", bad)).account["left_out"] == {"unreadable amount": 1}


def test_currencies_in_the_cells_are_never_added(write):
    path = orders(write, "$5.00", "€6.00", "7.00 EUR")
    assert "several currencies" in refusal(path)
    assert amounts(path, currency="eur") == [6, 7]


def test_a_currency_column_does_not_hide_another_sign(write):
    rows = ["a,2025-01-01,€5,USD", "b,2025-01-01,$5,USD"]
    assert "several currencies" in refusal(write(csv("customer,date,amount,currency", *rows)))


def test_currencies_in_the_headers_are_never_added(write):
    paths = [write(csv(f"customer,date,Amount ({c})", "a,2025-01-01,5"), f"{c}.csv") for c in "€£"]
    assert "several currencies" in refusal(paths)


def test_a_dollar_sign_is_the_one_dollar_that_is_named(write):
    assert load(orders(write, "$5.00", "6.00 USD")).account["currency"] == "USD"
    assert amounts(orders(write, "$5.00", "€6.00"), currency="USD") == [5]
    assert "several currencies" in refusal(orders(write, "$5.00", "6.00 USD", "7.00 CAD"))
