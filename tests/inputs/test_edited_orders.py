import polars as pl

import regulars

COLUMNS = ["order_id", "customer_id", "date", "amount"]


def test_an_order_edited_between_exports_counts_at_its_later_amount_and_is_reported():
    both = (1, "a", "2025-01-05", 10.0)
    earlier = [both, (2, "b", "2025-01-20", 30.0)]
    later = [both, (2, "b", "2025-01-20", 45.0), (3, "a", "2025-02-10", 5.0)]
    result = regulars.build_history(
        [pl.DataFrame(x, COLUMNS, orient="row") for x in (later, earlier)]
    )
    assert result.customers["spend"].to_list() == [15, 45]
    assert any("different amounts for 1 order" in note for note in result.summary["input"]["notes"])
