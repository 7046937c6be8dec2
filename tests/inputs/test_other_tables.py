from datetime import date

import polars as pl
import pytest

from regulars.errors import InputError
from regulars.inputs.calendars import read_promotions, read_varying
from regulars.pipeline.reading import load_table
from regulars.tables import day_of
from tests.inputs.reading import csv, history, load, refusal

ORDERS = pl.DataFrame(
    {
        "email": ["a@x.io", "a@x.io", "=b@x.io"],
        "date": ["2025-01-01", "2025-03-01", "2025-02-01"],
        "amount": [10, 20, 40],
        "sku": ["P", "Q", "Q"],
        "shop": ["North", "South", "South"],
    }
)


def test_an_id_with_no_order_is_counted_and_none_matching_is_an_error(write):
    read = load(ORDERS, customers=write(csv("email,age", "A@X.io,30", "z@x.io,40"), "c.csv"))
    assert read.account["other_inputs"]["customers"]["left_out"] == {"no matching order": 1}
    assert read.shop.traits["age"].to_list() == [None, 30]
    assert read.left_out.select("file", "row", "id").rows() == [("c.csv", 3, "z@x.io")]
    message = refusal(ORDERS, customers=write(csv("customer,age", "17,30"), "c.csv"))
    assert 'no id in "customer" matches an order' in message


def test_another_file_is_matched_on_the_kind_of_id_that_the_orders_have(write):
    customers = write(csv("Customer ID,E-mail Address,age", "17,a@x.io,30"))
    assert load(ORDERS, customers=customers).shop.traits["age"].to_list() == [None, 30]


def test_ids_that_lost_their_zeros_are_pointed_out(write):
    orders = write(csv("customer,date", "007,2025-01-01", "123,2025-01-01"))
    read = load(orders, customers=write(csv("customer,age", "7,1", "123,2"), "c.csv"))
    assert any("1 id that would match" in note for note in read.account["notes"])


def test_a_customer_with_rows_that_differ_is_refused(write):
    same, other = "a@x.io,30", "a@x.io,31"
    assert load(ORDERS, customers=write(csv("email,age", same, same))).shop.traits["age"][1] == 30
    assert "has rows that differ" in refusal(ORDERS, customers=write(csv("email,age", same, other)))


def test_last_active_is_used_only_if_it_describes_today(write):
    def last_active(day, **options):
        customers = write(csv("email,last_active", f"a@x.io,{day}", "=b@x.io,"))
        return load(ORDERS, customers=customers, **options).shop.last_active

    assert last_active("2025-03-04").to_list() == [None, day_of(date(2025, 3, 1))]
    assert last_active("2025-09-01") is None
    assert last_active("2025-01-15", until=date(2025, 2, 15)) is None


def test_a_customers_group_is_that_of_their_first_purchase():
    assert load(ORDERS, keep=("Shop",)).shop.traits["Shop"].to_list() == ["South", "North"]
    assert 'a column "market"' in refusal(ORDERS, keep=("market",))


def test_items_give_a_category_mix_and_statistics_that_an_earlier_day_does_not_use(write):
    items = write(csv("item_id,category,stars", "P,Tea,5", "Q,Pots,3", "R,Cups,1"))
    table = history(ORDERS, items=items)
    assert table.select("category_Pots", "category_Tea", "item_stars").rows() == [
        (1, 0, 3),
        (0.5, 0.5, 4),
    ]
    assert "item_stars" not in history(ORDERS, items=items, until=date(2025, 2, 15)).columns
    assert "name no items" in refusal(ORDERS.drop("sku"), items=items)


def test_an_experiments_offers_read_back_as_random(write):
    header = "customer_id,date,offer,tier,assignment"
    rows = ["'=b@x.io,2025-02-10,10%,Gold,random", "a@x.io,2025-02-10,0,Member,random"]
    shop = load(ORDERS, offers=write(csv(header, *rows))).shop
    assert shop.offers.select("customer", "offer").rows() == [(0, 0.1), (1, 0)]
    assert shop.offers_are_random
    chosen = write(csv(header, rows[0], "a@x.io,2025-02-10,0.1,Member,by hand"))
    assert not load(ORDERS, offers=chosen).shop.offers_are_random


def test_an_offer_of_ten_needs_a_percent_sign_somewhere(write):
    assert "0.1 or 10%" in refusal(
        ORDERS, offers=write(csv("email,date,offer", "a@x.io,2025-02-10,10"))
    )
    offers = write(csv("email,date,offer (%)", "a@x.io,2025-02-10,10"))
    assert load(ORDERS, offers=offers).shop.offers["offer"].to_list() == [0.1]


def test_activity_takes_actions_in_any_spelling_and_stops_at_today(write):
    rows = ["2025-02-01,Log in", "2025-02-02,REVIEW", "2025-02-02,Review.", "2025-02-03,Wish list"]
    rows = [f"a@x.io,{row}" for row in [*rows, "2025-03-02,review"]]
    table = history(ORDERS, activity=write(csv("email,date,action", *rows)))
    assert table.select("days_since_login", "reviews", "action_wish_list").row(1) == (28, 2, 1)


def test_a_table_keeps_its_rows_and_types_each_column(write):
    table = write("""
        Survey of May

        zip;spend;offer;member;city;^a*$
        01234;1.200,50 €;10%;TRUE;Oslo;1
        99999;n/a;;false;OSLO.;2
        55555;3;0;False;Oslo;3
        Total;1.203,50 €;;;;6
        """)
    read = load_table(table)
    assert read.table.rows() == [
        ("01234", 1200.5, 0.1, 1, "Oslo", 1),
        ("99999", None, None, 0, "Oslo", 2),
        ("55555", 3, 0, 0, "Oslo", 3),
    ]
    assert read.left_out.rows() == [("orders.csv", 7, "totals row")]


def test_a_units_row_and_a_footer_are_not_data(write):
    rows = [f"{i},{i % 2}" for i in range(20)]
    read = load_table(write(csv("spend,bought", "EUR,-", *rows, "Exported on 1 May 2025")))
    assert read.table["spend"].to_list() == list(range(20))
    assert read.account["left_out"] == {"not data": 2}


def test_a_title_is_passed_over_though_the_last_column_is_mostly_empty(write):
    table = load_table(write(csv("Report,May", "a,b,offer", *["1,0,"] * 5, "2,1,0.1"))).table
    assert table.shape == (6, 3)


def test_a_word_among_numbers_is_pointed_out(write):
    read = load_table(write(csv("spend,bought", "1,0", "#REF!,1", *["2,1"] * 10)))
    assert read.table["spend"][1] is None
    assert '"spend" has no number in 1 cell, first in row 3' in read.account["notes"][0]


def test_a_table_with_a_broken_row_is_refused(write):
    with pytest.raises(InputError, match="row 22: has more cells"):
        load_table(write(csv("spend,bought", *["2,1"] * 20, "1,200,0")))


def test_promotions_last_one_day_unless_they_have_an_end(write):
    calendar = write(csv("Name,From,To", "Sale,28/11/2025,01/12/2025", "Launch,05/03/2025,"))
    assert read_promotions(calendar).cast({"start": pl.Date, "end": pl.Date}).rows() == [
        (date(2025, 3, 5), date(2025, 3, 5), "Launch"),
        (date(2025, 11, 28), date(2025, 12, 1), "Sale"),
    ]
    with pytest.raises(InputError, match="row 2: ends before it starts"):
        read_promotions(write(csv("start,end", "2025-02-01,2025-01-01")))


def test_varying_covariates_are_tied_to_customers(write):
    table = write(csv("customer,date,mail", "b,2025-01-02,1", "z,2025-01-02,1", "a,2025-01-02,0"))
    day = day_of(date(2025, 1, 2))
    assert read_varying(table, pl.Series(["a", "b"])).rows() == [(0, day, 0), (1, day, 1)]
