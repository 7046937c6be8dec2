"""Invented orders in each platform's layout, with tax and shipping."""

from datetime import date

from tests.inputs.reading import bought, csv, load, refusal

SHOPIFY = (
    "Name,Email,Financial Status,Currency,Subtotal,Shipping,Taxes,Total,Discount Code,"
    "Discount Amount,Created at,Lineitem quantity,Lineitem price,Lineitem sku,Notes,Cancelled at,"
    "Refunded Amount,Duties"
)
SHOPIFY_ROWS = (
    '#1,A@x.com,paid,EUR,90,5,19,114,TEN,10,2024-03-31 23:40:00 -0700,1,60,P,"two\nlines",,0,',
    "#1,A@x.com,,,,,,,,,2024-03-31 23:40:00 -0700,2,20,Q,,,,",
    "#2,a@x.com,partially_refunded,EUR,50,5,0,58,,0,2024-04-09 00:10:00 +0900,1,50,P,,,20,3",
    "#3,b@x.com,refunded,EUR,30,5,7,42,,0,2024-04-10 10:00:00 +0100,1,30,P,,,42,",
    "#4,b@x.com,paid,EUR,30,0,0,30,,0,2024-04-11 10:00:00 +0100,1,15,P,,2024-04-14 09:00:00,0,",
    "#4,b@x.com,,,,,,,,,2024-04-11 10:00:00 +0100,1,15,Q,,,,",
    "#5,c@x.com,voided,EUR,30,0,0,30,,0,2024-04-12 10:00:00 +0100,1,30,P,,,0,",
    "#6,,paid,EUR,12,0,0,12,,0,2024-04-20 10:00:00 +0100,1,12,P,,,0,",
)
WOO = 'Date,"Order #",Status,Customer,"Customer type","Items sold",Coupon(s),"Net sales"'
STRIPE = (
    "id,Created date (UTC),Amount,Amount Refunded,Currency,Captured,Converted Amount,"
    "Converted Currency,Refunded date (UTC),Status,Customer ID,Customer Email"
)
SQUARE = (
    "Date,Gross Sales,Discounts,Net Sales,Tax,Tip,Partial Refunds,Total Collected,Net Total,"
    "Transaction ID,Payment ID,Event Type,Customer ID,Transaction Status"
)


def test_shopify_spend_leaves_out_tax_shipping_duties_and_refunds(write):
    assert bought(write(csv(SHOPIFY, *SHOPIFY_ROWS))) == [
        ("a@x.com", "2024-03-31", 90),
        ("a@x.com", "2024-04-09", 30),
    ]


def test_shopify_accounts_for_every_row(write):
    read = load(write(csv(SHOPIFY, *SHOPIFY_ROWS)))
    assert read.left_out.select("row", "reason").rows() == [
        (5, "fully refunded"),
        (6, "cancelled or failed"),
        (7, "cancelled or failed"),
        (8, "cancelled or failed"),
        (9, "no customer"),
    ]
    facts = {"rows_read": 8, "rows_used": 3, "platform": "Shopify", "currency": "EUR"}
    assert facts.items() <= read.account.items()
    assert read.account["today"] == "2024-04-20"
    assert read.shop.purchases.discount.tolist() == [10, 0]
    assert read.shop.purchases.coupons.tolist() == [1, 0]


def test_an_order_stands_until_the_day_it_is_cancelled(write):
    orders = write(csv(SHOPIFY, *SHOPIFY_ROWS))
    assert ("b@x.com", "2024-04-11", 30) in bought(orders, until=date(2024, 4, 13))


def test_of_two_exports_the_one_that_knows_of_a_refund_counts(write):
    older = write(
        csv(SHOPIFY, *SHOPIFY_ROWS[:2], SHOPIFY_ROWS[2].replace(",20,3", ",0,3")), "1.csv"
    )
    newer = write(csv(SHOPIFY, *SHOPIFY_ROWS), "2.csv")
    assert bought([older, newer]) == bought([newer, older]) == bought(newer)


def test_a_woocommerce_refund_lowers_its_own_order_and_no_other(write):
    orders = csv(
        WOO,
        "2024-05-21 08:00:00,3,refunded,Kim,returning,-1,,-9",
        "2024-05-20 08:00:00,7,completed,Kim,returning,-1,,'-15",
        "2024-05-10 08:00:00,9,pending,Kim,returning,1,,99",
        "2024-05-09 08:00:00,8,processing,Kim,returning,1,,25",
        "2024-05-01 08:00:00,7,completed,Kim,new,2,may,40",
    )
    assert bought(write(orders)) == [("Kim", "2024-05-01", 25), ("Kim", "2024-05-09", 25)]


def test_the_emailed_woocommerce_report_is_recognised(write):
    header = "Date,Order #,N. Revenue (formatted),Status,Customer,Customer type,Net Sales"
    orders = write(csv(header, "2024-05-01 08:00:00,7,$44.00,completed,Kim,new,40"))
    assert bought(orders) == [("Kim", "2024-05-01", 40)]


def test_a_stripe_refund_counts_from_its_own_date(write):
    orders = write(
        csv(
            STRIPE,
            "ch_1,2024-06-01 10:00,50.00,20.00,usd,true,50.00,usd,2024-06-20 10:00,Paid,,a@x.io",
            "ch_2,2024-06-02 10:00,70.00,0.00,usd,false,,,,Failed,cus_1,a@x.io",
            "ch_3,2024-06-03 10:00,70.00,0.00,usd,false,70.00,usd,,Uncaptured,cus_1,a@x.io",
            "ch_4,2024-06-04 10:00,10.00,0.00,eur,true,11.00,usd,,Paid,cus_2,",
        )
    )
    assert bought(orders) == [("a@x.io", "2024-06-01", 30), ("cus_2", "2024-06-04", 11)]
    assert bought(orders, until=date(2024, 6, 19))[0] == ("a@x.io", "2024-06-01", 50)
    assert bought(orders, currency="eur") == [("cus_2", "2024-06-04", 10)]


def test_square_refunds_count_whether_by_item_or_by_amount(write):
    orders = csv(
        SQUARE,
        '2024-07-01,"$1,100.00",-$100.00,"$1,000.00",$80.00,$5.00,$0.00,"$1,085.00",$1.00,t1,p1,Payment,K,Complete',
        "2024-07-02,$20.00,$0.00,$20.00,$1.60,$0.00,$0.00,$21.60,$21.00,t2,p2,Payment,K,Complete",
        "2024-07-05,-$50.00,$0.00,-$50.00,-$4.00,$0.00,$0.00,-$54.00,-$1.00,t3,p1,Refund,,Complete",
        "2024-07-06,$0.00,$0.00,$0.00,$0.00,$0.00,-$5.00,-$5.00,-$5.00,t4,p9,Refund,K,Complete",
    )
    assert bought(write(orders)) == [("K", "2024-07-01", 950), ("K", "2024-07-02", 15)]


def test_shopify_orders_in_two_currencies_are_refused(write):
    orders = write(csv(SHOPIFY, SHOPIFY_ROWS[0], SHOPIFY_ROWS[2].replace("EUR", "GBP")))
    assert '"EUR" (orders.csv, row 2), "GBP" (orders.csv, row 3)' in refusal(orders)
