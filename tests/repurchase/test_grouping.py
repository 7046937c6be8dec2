import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from regulars.repurchase.grouping import distinct


@given(st.lists(st.tuples(st.integers(-3, 70_000), st.sampled_from([0, 0.5, 7, 1e9])), min_size=1))
def test_distinct_rows_are_those_of_numpy(rows):
    table = np.array(rows * 2, dtype=float)
    first, place = distinct(*table.T)
    expected, inverse = np.unique(table, axis=0, return_inverse=True)
    assert (table[first] == expected).all()
    assert (place == inverse).all()
