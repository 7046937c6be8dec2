from datetime import timedelta

import polars as pl
import pytest

from regulars.simulation.shop import ShopDesign, simulate_shop


def purchases_by_offer(shop, days):
    offered = shop.tables["offers"]
    start = offered["date"][0]
    orders = shop.tables["orders"].filter(
        pl.col("date").is_between(start, start + timedelta(days), closed="left")
    )
    counts = offered.join(orders.group_by("customer_id").len(), "customer_id", "left")
    return dict(counts.group_by("offer").agg(pl.col("len").fill_null(0).mean()).iter_rows())


def test_an_offer_lifts_the_purchase_rate_by_the_planted_factor():
    rates = purchases_by_offer(simulate_shop(ShopDesign(size=40_000, offers=(0, 0.2))), 30)
    assert rates[0.2] / rates[0] == pytest.approx(2.2255, rel=0.07)


def test_purchases_brought_forward_add_nothing_over_three_windows():
    shop = simulate_shop(ShopDesign(size=40_000, offers=(0, 0.2), brought_forward=1))
    first, three = purchases_by_offer(shop, 30), purchases_by_offer(shop, 90)
    assert first[0.2] / first[0] == pytest.approx(2.2255, rel=0.1)
    assert three[0.2] / three[0] == pytest.approx(1, abs=0.06)


def test_the_history_before_an_offer_does_not_depend_on_it():
    with_coupon = simulate_shop(ShopDesign(size=500))
    without = simulate_shop(ShopDesign(size=500, coupon="none"))
    before = pl.col("date") < with_coupon.tables["offers"]["date"][0]
    assert (
        with_coupon.tables["orders"].filter(before).equals(without.tables["orders"].filter(before))
    )


def test_true_profit_peaks_at_the_margin_less_one_over_the_sensitivity():
    shop = simulate_shop(ShopDesign(size=300, margin=0.4, sensitivity=4))
    best = max(range(40), key=lambda r: shop.profit(shop.customers.with_columns(reward=r / 100)))
    assert best == 15
