"""Which columns are chosen, and what counts as a purchase."""

from datetime import date

import pytest

from regulars.errors import InputError
from tests.inputs.reading import bought, csv, load, refusal

DAY = "2025-01-01"


@pytest.mark.parametrize(
    ("columns", "cells", "options", "amount"),
    [
        ("Quantity,UnitPrice", "3,2.5", {}, 7.5),
        ("qty,product_price", "3,2.5", {}, 7.5),
        ("qty,price,line total", "3,2.5,7", {}, 7),
        ("qty,price,unit_price", "3,9,2.5", {"amount_column": "unit_price"}, 7.5),
        ("qty,price", "3,2.5", {"amount_column": "price"}, 2.5),
        ("n,each", "3,2.5", {"amount_column": "each", "quantity_column": "n"}, 7.5),
        ("qty,price,discount", "2,10,5", {}, 15),
        ("qty,price,discount", "2,10,25%", {}, 15),
        ("qty,price,discount", "2,10,0.25", {"discounts": "share"}, 15),
        ("qty,price,discount", "2,10,25", {"discounts": "share"}, 15),
        ("qty,price,discount", "2,10,0.25", {"discounts": "money"}, 19.75),
        ("qty,price,discount amount", "2,10,0.25", {}, 19.75),
        ("qty,price,Discount %", "2,10,25", {}, 15),
        ("subtotal,tax,shipping,total", "20,4,5,29", {}, 20),
        ("Order Total Amount,Order Total Tax Amount,Order Shipping Amount", "29,4,5", {}, 20),
        ("total,GST,PST,duty", "26,1,2,3", {}, 20),
        ("total,tax,shipping,shipping_tax", "30,4,5,1", {}, 20),
        ("total,total_tax,shipping,shipping_tax", "30,5,5,1", {}, 20),
        ("amount,tax", "20,4", {}, 20),
        ("Total incl. VAT,VAT", "24,4", {}, 20),
        ("total,VAT %", "250,25", {}, 200),
        ("total_orders", "4", {}, None),
        ("total,shipping", "20,Express", {}, 20),
        ("amount,discount", "20,SPRING10", {}, 20),
        ("amount,refunded", "20,5.00", {}, 15),
        ("amount,type", "20,credit", {}, 20),
        ("amount", "20", {"amount_column": "none"}, None),
        ("amount", "", {}, None),
    ],
)
def test_the_amount_comes_from_the_usual_columns(write, columns, cells, options, amount):
    orders = write(csv(f"customer,date,{columns}", f"a,{DAY},{cells}"))
    assert bought(orders, **options) == [("a", DAY, amount)]


def test_a_discount_below_one_is_never_guessed_to_be_a_share(write):
    def reading(columns):
        return load(write(csv(f"customer,date,{columns},discount", f"a,{DAY},2,40,0.5")))

    with pytest.raises(InputError, match="--discounts money or --discounts share"):
        reading("qty,price")
    assert reading("qty,amount").shop.purchases.discount.tolist() == [0.5]
    unclear = reading("qty,sales")
    assert (unclear.account["spend"], unclear.shop.purchases.discount) == (40, None)
    assert "--discounts" in unclear.account["notes"][1]


def test_the_account_names_the_chosen_columns(write):
    orders = write(csv("Ship Date,Order Date,Client,Qty,Price", f"2025-01-05,{DAY},a,1,2"))
    assert load(orders).account["notes"][0] == (
        'In the orders, the customer is "Client", the date is "Order Date" and the amount is '
        '"Qty" × "Price".'
    )


def test_columns_that_fit_equally_are_named_together_with_their_options(write):
    orders = write(csv("customer_id,user_id,date,amount,revenue", f"a,b,{DAY},1,2"))
    assert refusal(orders).splitlines() == [
        'orders.csv: the customer could be in "customer_id" or "user_id". Say which with '
        "--customer-column.",
        'orders.csv: the amount could be in "amount" or "revenue". Say which with --amount-column.',
    ]
    assert bought(orders, customer_column="User ID", amount_column="revenue") == [("b", DAY, 2)]


def test_an_id_that_never_repeats_is_not_taken_for_the_customer(write):
    assert "--customer-column" in refusal(write(csv("id,date", *(f"{i},{DAY}" for i in range(12)))))


def test_ids_are_text_without_what_programs_add(write):
    ids = [
        "007",
        "7",
        "7.0",
        "Al@X.com",
        "al@x.com",
        "Bo",
        "bo",
        "'=1+1",
        '="007"',
        "NULL",
        "Guest",
    ]
    read = load(write(csv("customer,date", *(f"{who},{DAY}" for who in ids))))
    assert read.shop.ids.to_list() == ["007", "7", "=1+1", "Bo", "al@x.com", "bo"]
    assert any("no customer in 2 rows" in note for note in read.account["notes"])
    assert any("with and without leading zeros" in note for note in read.account["notes"])


def test_ids_that_a_spreadsheet_rounded_are_refused(write):
    assert "rounded" in refusal(write(csv("customer,date", f"1.23457E+12,{DAY}")))


def test_customer_zero_is_a_guest_only_if_far_busier_than_everyone(write):
    rows = [f"{who},{DAY}" for who in range(12)]
    assert "0" in load(write(csv("customer,date", *rows))).shop.ids
    read = load(write(csv("customer,date", *rows, *[f"0,{DAY}"] * 29)))
    assert read.account["left_out"] == {"no customer": 30}


def test_a_refund_is_no_purchase_and_lowers_the_latest_earlier_ones(write):
    orders = write("""
        customer,date,amount
        a,2024-12-01,-9
        a,2025-01-01,10
        a,2025-01-01,20
        a,2025-01-05,8
        a,2025-01-09,-12
        a,2025-01-20,50
        """)
    assert bought(orders) == [("a", DAY, 26), ("a", "2025-01-20", 50)]
    assert bought(orders, until=date(2025, 1, 8)) == [("a", DAY, 30), ("a", "2025-01-05", 8)]
    assert load(orders).left_out.select("row", "reason").rows() == [
        (2, "refund with no earlier purchase"),
        (5, "fully refunded"),
    ]


def test_an_order_of_billions_may_stand_beside_a_cancelled_one(write):
    orders = write(csv("customer,date,amount,status", f"a,{DAY},3e9,paid", f"b,{DAY},1,failed"))
    assert bought(orders) == [("a", DAY, 3e9)]


def test_cents_that_cancel_leave_no_purchase(write):
    rows = [f"a,{DAY},0.1", f"a,{DAY},0.2", "a,2025-01-02,-0.3", f"b,{DAY},1"]
    assert bought(write(csv("customer,date,amount", *rows))) == [("b", DAY, 1)]


@pytest.mark.parametrize(
    ("columns", "good", "bad"),
    [
        ("status", "Complete", "CANCELED"),
        ("status", "paid", "Cancelled by customer"),
        ("status", "not cancelled", "Order Cancelled"),
        ("status", "Payment received", "PAYMENT DECLINED"),
        ("status", "partial refund", "Refunded in full"),
        ("state", "complete", "canceled"),
        ("transaction_type", "Sale", "Cancelled"),
        ("status", "wc-completed", "wc-failed"),
        ("status", "partially refunded", "Refunded"),
        ("order_status,payment_status", "sent,paid", "cancelled,paid"),
        ("order_status,payment_status", "sent,paid", "sent,refunded"),
        ("refunded", "0", "1"),
        ("refunded", "no", "yes"),
        ("is_cancelled", "false", "TRUE"),
        ("returned", "N", "Y"),
        ("cancelled_at", "0000-00-00 00:00:00", "2025-01-04 10:00:00"),
    ],
)
@pytest.mark.parametrize("amounts", [None, "none"])
def test_an_order_marked_as_undone_is_no_purchase(write, columns, good, bad, amounts):
    rows = [f"a,{DAY},20,{good}", f"a,2025-01-02,30,{bad}"]
    orders = write(csv(f"customer,date,amount,{columns}", *rows))
    assert bought(orders, amount_column=amounts) == [("a", DAY, None if amounts else 20)]


@pytest.mark.parametrize(
    ("column", "sale", "refund"),
    [
        ("type", "sale", "Refund"),
        ("type", "sold", "Returned"),
        ("is_return", "0", "1"),
        ("quantity", "1", "-1"),
    ],
)
def test_a_refund_written_without_a_minus_is_no_purchase(write, column, sale, refund):
    rows = [f"a,{DAY},20,{sale}", f"a,2025-01-02,5,{refund}"]
    orders = write(csv(f"customer,date,amount,{column}", *rows))
    assert bought(orders) == [("a", DAY, 15)]
    assert bought(orders, amount_column="none") == [("a", DAY, None)]


@pytest.mark.parametrize("status", ["refunded", "refund"])
def test_a_refund_that_is_both_a_status_and_a_row_counts_once(write, status):
    rows = [f"a,{DAY},20,paid", "a,2025-01-02,15,refunded", f"a,2025-01-03,-15,{status}"]
    orders = write(csv("customer,date,amount,status", *rows, f"b,{DAY},9,refunded"))
    assert bought(orders) == [("a", DAY, 20)]


def test_the_refund_of_a_cancelled_order_lowers_no_other(write):
    orders = write("""
        order_id,customer,date,amount,status
        1,a,2025-01-01,20,paid
        2,a,2025-01-02,15,cancelled
        2,a,2025-01-03,-15,refunded
        """)
    assert bought(orders) == [("a", DAY, 20)]


def test_an_order_total_on_every_line_counts_once(write):
    rows = [f"1,a,{DAY},{item},1,30" for item in "PQR"]
    for total in ("order_total", "order_value"):
        assert bought(write(csv(f"order_id,customer,date,sku,qty,{total}", *rows)))[0][2] == 30
    assert bought(write(csv("order_id,customer,date,sku,qty,amount", *rows)))[0][2] == 90


def test_a_doubled_row_counts_once_unless_orders_have_lines(write):
    header, twice = "order_id,customer,date,amount", [f"1,a,{DAY},5"] * 2
    assert bought(write(csv(header, *twice, f"2,b,{DAY},7")))[0] == ("a", DAY, 5)
    assert bought(write(csv(header, *twice, f"2,b,{DAY},5")))[0] == ("a", DAY, 10)
    assert bought(write(csv(header, *twice, f"2,b,{DAY},1", f"2,b,{DAY},2")))[0] == ("a", DAY, 10)
    assert bought(write(csv(header + ",product name", *twice))) == [("a", DAY, 10)]


def test_two_equal_orders_on_one_day_both_count(write):
    numbered = csv("order_id,customer,date,total", f"1,a,{DAY},5", f"2,a,{DAY},5")
    assert bought(write(numbered)) == [("a", DAY, 10)]
    assert bought(write(csv("customer,date,total", *[f"a,{DAY},5"] * 2))) == [("a", DAY, 10)]


@pytest.mark.parametrize(
    ("one", "other", "stands"),
    [
        ("failed", "paid", True),
        ("pending payment", "completed", True),
        ("paid", "cancelled", False),
        ("paid", "refunded", False),
        ("paid", "refund", False),
    ],
)
@pytest.mark.parametrize("amount", ["amount", "total"])
def test_two_entries_on_an_order_end_alike_in_any_order_or_file(write, one, other, stands, amount):
    header, rest = f"order_id,customer,date,{amount},status", f"2,b,{DAY},5,paid"
    expected = [("a", DAY, 20)] * stands + [("b", DAY, 5)]
    for statuses in ((one, other), (other, one)):
        rows = [f"1,a,{DAY},20,{status}" for status in statuses]
        assert bought(write(csv(header, *rows, rest))) == expected
        files = [write(csv(header, row, rest), f"{n}.csv") for n, row in enumerate(rows)]
        assert bought(files) == expected


@pytest.mark.parametrize(("status", "refund"), [("refunded", -20), ("paid", 20)])
def test_a_refunded_order_stands_until_the_day_of_its_refund_row(write, status, refund):
    rows = [
        f"1,a,{DAY},30,paid",
        f"2,a,2025-01-05,20,{status}",
        f"2,a,2025-01-09,{refund},refunded",
    ]
    orders = write(csv("order_id,customer,date,amount,status", *rows))
    assert bought(orders) == [("a", DAY, 30)]
    assert bought(orders, until=date(2025, 1, 8)) == [("a", DAY, 30), ("a", "2025-01-05", 20)]


@pytest.mark.parametrize(
    ("refund", "left"), [("2025-01-09,-20", 30), ("2025-01-09,-5", 25), ("2025-01-02,-20", 10)]
)
def test_an_unlinked_refund_is_a_refunded_orders_only_if_later_and_enough(write, refund, left):
    rows = [f"1,a,{DAY},30,paid", "2,a,2025-01-05,20,refunded", f"R1,a,{refund},paid"]
    assert bought(write(csv("order_id,customer,date,amount,status", *rows))) == [("a", DAY, left)]


def test_a_negative_row_marked_as_cancelled_lowers_a_sale_that_is_not(write):
    rows = [f"a,{DAY},3,10,0", "a,2025-01-02,-2,10,1"]
    rows += [f"b,{DAY},1,7,0", "b,2025-01-02,1,5,1", "b,2025-01-03,-1,5,1"]
    orders = write(csv("customer,date,qty,price,cancelled", *rows))
    assert bought(orders) == [("a", DAY, 10), ("b", DAY, 7)]


def test_a_guest_order_is_not_given_to_whoever_has_its_number_in_another_store(write):
    rows = [f"1,a,{DAY},20", f"1,,{DAY},3", "1,,2025-01-02,-1", "1,,2025-03-01,99"]
    assert bought(write(csv("order_id,customer,date,amount", *rows))) == [("a", DAY, 22)]


def test_lines_of_equal_amounts_count_though_only_another_file_shows_that_they_are_lines(write):
    header = "order_id,customer,date,product,total"
    files = [
        write(csv(header, f"1,a,{DAY},P,10", f"1,a,{DAY},Q,10"), "1.csv"),
        write(csv(header, f"2,b,{DAY},P,10", f"2,b,{DAY},Q,7"), "2.csv"),
    ]
    assert bought(files) == [("a", DAY, 20), ("b", DAY, 17)]


def test_overlapping_exports_count_each_line_once(write):
    header, twice = "order_id,customer,date,sku,amount", [f"1,a,{DAY},P,5"] * 2
    files = [
        write(csv(header, *twice), "1.csv"),
        write(csv(header, *twice, f"2,b,{DAY},P,7"), "2.csv"),
    ]
    assert bought(files) == [("a", DAY, 10), ("b", DAY, 7)]
    assert load(files).account["left_out"] == {"repeat of an order": 2}


def test_an_overlap_without_order_ids_is_pointed_out(write):
    files = [write(csv("customer,date,amount", f"a,{DAY},5"), f"{n}.csv") for n in (1, 2)]
    assert any("1 row in common" in note for note in load(files).account["notes"])


def test_min_gap_counts_from_the_last_kept_purchase(write):
    orders = write(csv("customer,date", *(f"a,2025-01-{day:02}" for day in (1, 4, 6, 7, 11, 13))))
    assert [day[-2:] for _, day, _ in bought(orders, min_gap=5)] == ["01", "07", "13"]
    assert load(orders, min_gap=5).account["left_out"] == {"within --min-gap": 3}


def test_resellers_are_pointed_out_and_can_be_left_out(write):
    rows = [f"c{i},{DAY}" for i in range(200)] + [f"shop,2025-01-{day:02}" for day in range(1, 26)]
    orders = write(csv("customer,date", *rows))
    assert load(orders).account["likely_resellers"] == 1
    assert load(orders, max_purchases=25).account["left_out"] == {}
    assert load(orders, max_purchases=24).account["left_out"] == {"over --max-purchases": 25}


def test_problems_of_all_files_are_reported_together(write):
    orders = write(csv("customer,date,amount", "a,someday,1", f"b,{DAY},much"))
    message = refusal(orders, activity=write(csv("customer,date", f"a,{DAY}"), "activity.csv"))
    assert [line.partition(". ")[0] for line in message.splitlines()] == [
        'orders.csv, row 2: "someday" in "date" is not a date',
        'orders.csv, row 3: "much" in "amount" is not a number',
        'activity.csv: found no action column among "customer" and "date"',
    ]


def test_a_file_with_no_purchase_says_why(write):
    orders = write(csv("customer,date,amount", f",{DAY},1", f"a,{DAY},0"))
    assert "1 row: no customer and 1 row: nothing paid" in refusal(orders)
    assert "2 rows: after --until" in refusal(orders, until=date(2024, 1, 1))
