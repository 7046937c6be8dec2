from datetime import date

import polars as pl
import pytest

import regulars
from regulars.history import features, next_category, purchases_until
from regulars.history.items import item_pairs
from regulars.options.reading import InterestOptions
from regulars.simulation.shop import ShopDesign, simulate_shop
from regulars.tables import date_of, day_of
from tests.inputs.reading import load

ORDERS = pl.read_csv(b"""\
customer_id,date,amount,discount,coupon,item_id,category
a,2023-06-01,100,0,,P,Tea
a,2024-11-01,45,5,TEN,Q,Pots
a,2024-12-31,30,10,MORE,Q,Pots
b,2024-02-01,60,0,,P,Tea
b,2024-12-01,-20,0,,P,Tea
c,2024-12-20,7,0,,Q,Pots
""")
ACTIVITY = pl.read_csv(b"""\
customer_id,date,action,other_id,item_id,rating,success
a,2024-01-01,login,,,,
a,2024-12-01,login,,,,
a,2024-12-01,login,,,,
a,2024-12-29,login,,,,
a,2024-03-01,referral,b,,,1
a,2024-03-02,referral,x,,,0
x,2024-03-03,referral,a,,,0
a,2024-04-01,review,,P,5,
b,2024-04-02,review,,P,2,
c,2024-04-02,review,,Q,1,
a,2024-05-01,message,b,,,
b,2024-05-02,message,a,,,
a,2024-06-01,share,c,,,
b,2024-06-02,share,a,,,
c,2024-06-02,share,a,,,
a,2024-12-21,network,,,,
a,2024-07-01,friend,b,,,
b,2024-07-02,friend,a,,,
c,2024-07-03,friend,a,,,
a,2024-07-04,friend,x,,,
""")


@pytest.fixture(scope="module")
def shop():
    return load(ORDERS, activity=ACTIVITY).shop


def test_the_seventeen_features_of_the_thesis_have_their_worked_values():
    table = regulars.build_history(ORDERS, activity=ACTIVITY).customers
    worked = {
        **{"purchases": 3, "spend": 175, "coupons": 2, "days_since_purchase": 0},
        "mean_discount": (0 + 0.1 + 0.25) / 3,
        **{"days_since_login": 2, "days_since_social": 10, "active_days": 2},
        **{"referrals": 1, "referrals_received": 1, "reviews": 1, "messages": 2, "networks": 1},
        **{"shares": 1, "shares_received": 2, "friends": 3, "friends_spend": 40 + 7},
    }
    assert len(worked) == 17
    worked |= {"purchases_last_year": 2, "spend_last_year": 75, "category_Tea": 1 / 3}
    worked |= {"rating_of_items": (3.5 + 1 + 1) / 3}
    assert table.select(*worked).row(0, named=True) == pytest.approx(worked, abs=1e-6)
    assert table.columns[:5] == [
        "customer",
        "first_purchase",
        "last_purchase",
        "purchases",
        "spend",
    ]
    assert table["interested"].to_list() == [True, False, False]


def test_item_pairs_include_ratings_of_items_that_were_not_sold():
    shop = load(
        ORDERS.filter(item_id="P"), activity=ACTIVITY.with_columns(item_id=pl.lit("Z"))
    ).shop
    ratings, lines = item_pairs(shop)
    assert ratings.rows() == [("Z", 5), ("Z", 2)]
    assert lines.rows() == [("a", "P"), ("b", "P")]


def test_interest_follows_its_options(shop):
    def interested(**options):
        return features(shop, shop.today, None, InterestOptions(**options))["interested"].to_list()

    assert interested(interested_active_days=3) == [False, False, False]
    assert interested(interested_social=0, interested_active_days=0) == [True, False, True]
    assert interested(interested_window=400, interested_active_days=0) == [True, True, True]


def test_an_earlier_day_knows_nothing_of_a_later_refund(shop):
    assert purchases_until(shop, day_of(date(2024, 11, 30))).amount.tolist() == [100, 45, 60]


def test_a_window_ends_on_its_day_and_is_as_long_as_it_says(shop):
    assert features(shop, shop.today, 60)["purchases"].to_list() == [1, 0, 1]
    assert features(shop, shop.today, 61)["purchases"].to_list() == [2, 0, 1]


def test_named_features_alone_equal_those_of_the_full_table(shop):
    full = features(shop, shop.today - 20, 300)
    for name in full.columns:
        alone = features(shop, shop.today - 20, 300, only=[name, "no such column"])
        assert alone.equals(full.select(c for c in full.columns if c in (name, "known")))


def test_next_category_is_that_of_the_first_later_purchase(shop):
    assert next_category(shop, day_of(date(2024, 1, 1)), 320).to_list() == ["Pots", "Tea", None]


def test_features_of_an_earlier_day_equal_those_of_files_that_end_then():
    tables = simulate_shop(ShopDesign(size=300)).tables
    tables = {name: tables[name] for name in ("orders", "activity", "items")}
    shop = load(**tables).shop
    day = shop.today - 300
    then = load(**tables, until=date_of(day)).shop
    expected = features(then, day, 200)
    assert features(shop, day, 200).filter("known").select(expected.columns).equals(expected)


def test_one_purchase_is_enough_for_a_history():
    result = regulars.build_history(ORDERS.select("customer_id", "date").head(1))
    assert result.customers.select("customer", "purchases", "recency_score").rows() == [("a", 1, 6)]
    assert result.summary["history"]["customers"] == 1
