"""What must hold for any ledger."""

import pickle
from collections import defaultdict
from datetime import date, timedelta
from functools import reduce
from operator import add

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from regulars.history.ranking import Ranking, rfm_facts
from regulars.inputs.account import shop_account
from regulars.inputs.ids import as_ids
from regulars.inputs.period import settle_dates
from regulars.inputs.shop import columns_of
from regulars.options.reading import ReadingOptions
from regulars.pipeline.reading import load_shop, load_table
from regulars.simulation.shop import ShopDesign, simulate_shop
from tests.inputs.reading import bought, history, history_of, load

START, UNTIL = date(2025, 1, 1), date(2025, 1, 21)
COLUMNS = ["customer", "date", "amount", "category", "status"]
ANCHOR = ("z", START, 5.0, "Tea", "paid")
GAPS = st.sampled_from([0, 3])


def ledgers(first=0, last=20):
    row = st.tuples(
        st.sampled_from(["a", "b", "c", None]),
        st.integers(first, last).map(lambda day: START + timedelta(day)),
        st.integers(-30, 50).map(lambda tenths: tenths / 10),
        st.sampled_from(["Tea", "Pots", f"New {last}"]),
        st.sampled_from(["paid", "paid", "paid", "failed"]),
    )
    return st.lists(row, min_size=4, max_size=30)


def frame(rows):
    table = pl.DataFrame([ANCHOR, *rows], COLUMNS, orient="row")
    return table.with_row_index("order_id").cast(pl.String)


def by_hand(rows, min_gap):
    """The rules, one row at a time, in tenths."""
    net, sales, kept = defaultdict(int), defaultdict(list), []
    for who, day, amount, _, status in [ANCHOR, *rows]:
        if who and status == "paid":
            net[who, day] += round(10 * amount)
    for (who, day), amount in sorted(net.items()):
        for sale in reversed(sales[who] if amount < 0 else []):
            taken = min(sale[1], -amount)
            sale[1], amount = sale[1] - taken, amount + taken
        if amount > 0:
            sales[who].append([day, amount])
    for who, theirs in sales.items():
        last = date.min
        for day, amount in theirs:
            if amount and (day - last).days > min_gap:
                kept.append((who, str(last := day), amount / 10))
    return kept


@given(ledgers(), GAPS)
def test_purchases_follow_the_rules_and_every_row_is_accounted_for(rows, min_gap):
    assert bought(frame(rows), min_gap=min_gap) == by_hand(rows, min_gap)
    read = load(frame(rows), min_gap=min_gap)
    assert read.account["rows_used"] + read.left_out["row"].n_unique() == len(rows) + 1


@given(ledgers(), GAPS, st.integers(0, 99))
def test_row_order_changes_nothing(rows, min_gap, seed):
    shuffled = frame(rows).sample(fraction=1, shuffle=True, seed=seed)
    assert history(shuffled, min_gap=min_gap).equals(history(frame(rows), min_gap=min_gap))


@given(ledgers(), st.integers(1, 4), st.integers(0, 3))
def test_splitting_a_file_in_two_changes_nothing_even_with_an_overlap(rows, cut, overlap):
    whole = frame(rows)
    assert history([whole[: cut + overlap], whole[cut:]]).equals(history(whole))


@given(ledgers(), ledgers(21, 400), GAPS)
def test_rows_after_until_change_nothing(rows, later, min_gap):
    options = {"until": UNTIL, "min_gap": min_gap, "max_purchases": 4}
    assert history(frame(rows + later), **options).equals(history(frame(rows), **options))


@given(ledgers(0, 3), st.randoms(), st.sampled_from(["amount", "total"]))
def test_row_order_changes_nothing_where_rows_share_orders(rows, random, amount):
    statuses = ["paid", "paid", "failed", "cancelled", "refunded", "refund"]
    rows = [(*row[:2], round(row[2] / 2), random.choice(statuses)) for row in rows]
    rows = [("0", *ANCHOR[:3], "paid"), *((random.choice("12"), *row) for row in rows)]
    columns = ["order_id", "customer", "date", amount, "status"]
    one, other = (pl.DataFrame(these, columns, orient="row") for these in (rows, rows[::-1]))
    assert bought(one) == bought(other)


@pytest.fixture(scope="module")
def tables():
    return simulate_shop(ShopDesign(size=300)).tables


def test_no_file_lets_anything_after_until_through(tables):
    until = tables["orders"]["date"].sort()[tables["orders"].height // 2]
    full = {name: tables[name] for name in ("orders", "activity", "offers", "items")}
    cut = {n: t.filter(pl.col("date") <= until) if "date" in t else t for n, t in full.items()}
    del cut["offers"], full["offers"]
    assert history(**full, until=until).equals(history(**cut, until=until))


def test_parts_read_under_the_rulings_add_up_to_the_whole(tables):
    tables = {n: tables[n] for n in ("orders", "customers", "offers", "items")}
    whole = load(**tables)
    rulings, parts = pickle.loads(pickle.dumps(whole.rulings)), []
    for part in range(4):  # the last is empty
        mine = pl.col("customer_id").hash() % 3 == part
        own = {n: t if n == "items" else t.filter(mine) for n, t in tables.items()}
        parts.append(load_shop(own.pop("orders"), ReadingOptions(**own), (), rulings, part=True))
    facts = [rfm_facts(p.shop.purchases, len(p.shop.ids), p.shop.today) for p in parts]
    ranking = Ranking.among(pl.concat(facts))
    joined = pl.concat(history_of(part.shop, ranking) for part in parts).sort("customer")
    assert_frame_equal(joined, history_of(whole.shop))
    account = shop_account(reduce(add, (part.tally for part in parts)), 0)
    for figure in ("answer", "left_out", "spend", "today"):
        assert account[figure] == whole.account[figure]


def test_a_part_takes_the_date_order_and_today_from_the_whole_column():
    cells = pl.Series("when", ["03/04/2025", "25/04/2025", "01/01/2205"])
    rulings = settle_dates(cells, pl.Series("count", [40, 50, 1]), ReadingOptions())
    part = pl.DataFrame({"customer": ["a"], "date": ["03/04/2025"]})
    account = load_shop(part, ReadingOptions(), (), rulings, part=True).account
    assert (account["first_day"], account["today"]) == ("2025-04-03", "2025-04-25")


def test_parts_of_a_table_are_typed_like_the_whole():
    table = pl.DataFrame({"size": ["1", "S", "M"], "spend": ["1.234", "2,5", "7"]})
    part = load_table(table.head(1), rulings=load_table(table).rulings, part=True)
    assert part.table.rows() == [("1", 1234)]


@pytest.mark.parametrize("cells", [[7.0, float("nan")], [7, None], [" 7.0\xa0", " "], ["7", "NA"]])
def test_a_column_is_routed_by_the_ids_that_are_read(cells):
    orders = pl.DataFrame({"customer": cells, "date": [START] * 2})
    assert as_ids(orders["customer"]).to_list() == [*load(orders).shop.ids, None]


def test_roles_are_known_from_the_headers_alone():
    headers = {"orders": ["Email", "Day"], "activity": ["User ID", "Email", "Date", "Action"]}
    assert columns_of(headers, ReadingOptions())["activity"]["customer"] == "Email"
