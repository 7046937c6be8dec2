import numpy as np
import polars as pl
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import rankdata

from regulars.history import rfm
from regulars.history.ranking import Ranking
from regulars.tables import Purchases


def facts(frequency, monetary=None, recency=1):
    table = pl.DataFrame({"frequency": frequency}).with_columns(recency=recency)
    return table if monetary is None else table.with_columns(monetary=pl.Series(monetary))


@given(st.lists(st.integers(1, 12), min_size=1, max_size=60))
def test_a_score_is_the_tenth_of_the_mean_rank(values):
    table = facts(values)
    tenth = (10 * (rankdata(values) - 0.5)) // len(values) + 1
    assert Ranking.among(table).scores(table)["frequency_score"].to_list() == tenth.tolist()


def test_groups_follow_recency_and_frequency():
    table = facts([9, 1, 1, 1, 9, 1, 1, 2, 1, 9], recency=pl.Series(range(10)))
    assert Ranking.among(table).scores(table)["rfm_group"].to_list() == [
        *("At risk", "Lapsed", "Lapsed", "Cooling", "Loyal", "Cooling", "Cooling"),
        *("Promising", "New", "Champions"),
    ]


def test_a_customer_has_no_score_before_their_first_purchase():
    purchases = Purchases(np.array([0, 1]), np.array([10, 20]), np.array([5.0, 6.0]), None, None)
    assert rfm(purchases, 2, day=15).rows() == [(6, 6, 6, "Cooling"), (None, None, None, None)]


def test_a_reseller_buys_far_more_often_or_far_more_than_the_rest():
    table = facts([2] * 400 + [20, 19, 5, 4], [10.0] * 400 + [10.0, 10.0, 100.0, 9999.0])
    assert np.flatnonzero(Ranking.among(table).resellers(table)).tolist() == [400, 402]
