import json
from datetime import date, timedelta

import polars as pl
import pytest

import regulars

FORECAST = ["p_active", "p_buy", "expected_purchases", "expected_spend"]


@pytest.fixture(scope="module")
def demo():
    return regulars.demo()


@pytest.fixture(scope="module")
def orders(small_shop):
    return small_shop.tables["orders"].select("customer_id", "date", "amount")


def test_demo_recovers_the_planted_ladder(demo):
    planted = demo.summary["simulated"]["truth"]["ladder"]
    found = demo.summary["tiers"]["ladder"]
    assert [tier["requires"] for tier in found] == [tier["requires"] for tier in planted]


def test_demo_recovers_the_planted_sensitivity(demo):
    response, truth = demo.summary["response"], demo.summary["simulated"]["truth"]
    found = response["purchases"]["sensitivity"]
    assert response["verdict"] == "measured"
    assert found["low"] < truth["purchase_sensitivity"] < found["high"]


def test_demo_forecast_covers_the_truth(demo):
    total = demo.summary["forecast"]["total"]
    assert total["low"] < demo.summary["simulated"]["truth"]["expected_purchases"] < total["high"]


def test_demo_says_that_it_is_simulated(demo):
    assert "simulated" in repr(demo).splitlines()[1]
    assert "simulated shop" in demo.report()


def test_the_customer_list_agrees_with_the_summary(demo):
    customers, summary = demo.customers, demo.summary
    assert customers.columns[:7] == ["customer", *FORECAST, "tier", "reward"]
    assert not any(customers.select(*FORECAST, "tier", "reward", "action").null_count().row(0))
    assert customers["expected_purchases"].sum() == pytest.approx(
        summary["forecast"]["total"]["estimate"]
    )
    assert dict(customers["tier"].value_counts().iter_rows()) == {
        tier["name"]: tier["customers"] for tier in summary["tiers"]["ladder"]
    }


def test_only_the_customer_list_names_customers(demo, tmp_path):
    demo.save(tmp_path)
    files = ("model.json", "summary.json", "report.html", "scenario.toml")
    text = "".join((tmp_path / name).read_text(encoding="utf-8") for name in files)
    best = demo.customers.sort("expected_spend")["customer"].tail(50)
    assert not [customer for customer in best if customer in text]


def test_the_most_valuable_are_named_on_request(orders):
    result = regulars.forecast(orders, model="pareto-nbd", name_customers=3)
    best = result.customers.sort("expected_spend", descending=True)["customer"].head(3).to_list()
    assert [row["customer"] for row in result.summary["named"]["customers"]] == best
    assert best[0] in result.report()


def test_row_order_changes_no_byte(small_shop, tmp_path):
    shuffled = {
        name: table.sample(fraction=1, shuffle=True, seed=0)
        for name, table in small_shop.tables.items()
    }
    first, second = (
        regulars.run(**tables, margin=0.4, randomised=True).save(tmp_path / name)
        for name, tables in (("a", small_shop.tables), ("b", shuffled))
    )
    assert [
        a.name for a, b in zip(first, second, strict=True) if a.read_bytes() != b.read_bytes()
    ] == []


def test_later_rows_change_nothing_before_until(small_shop):
    until = small_shop.tables["orders"]["date"].max() - timedelta(200)
    whole = {name: small_shop.tables[name] for name in ("orders", "activity")}
    cut = {name: table.filter(pl.col("date") <= until) for name, table in whole.items()}
    with_future, without = (regulars.run(**x, margin=0.4, until=until) for x in (whole, cut))
    assert with_future.customers.equals(without.customers)
    assert with_future.model == without.model


def test_with_no_measured_response_rewards_are_kept_and_a_test_is_sized(orders):
    result = regulars.run(orders, margin=0.35)
    assert result.summary["response"]["verdict"] == "unknown"
    assert result.summary["rewards"]["recommendation"] == "keep"
    assert result.summary["experiment"]["answer"]
    assert (result.customers["reward"] == 0).all()


def test_with_no_margin_the_rest_is_still_done(orders):
    summary = regulars.run(orders).summary
    assert list(summary["skipped"]) == ["rewards"]
    assert "--margin" in summary["skipped"]["rewards"]
    assert {"forecast", "tiers", "response"} <= summary.keys()


def test_with_no_amounts_purchases_are_still_forecast(orders):
    result = regulars.run(orders.drop("amount"), margin=0.35)
    assert "no amounts" in result.summary["skipped"]["rewards"]
    assert "expected_spend" not in result.customers.columns
    assert result.customers["expected_purchases"].sum() > 0


@pytest.mark.parametrize("case", ["twenty customers", "no repeat buyers", "one order"])
def test_too_little_data_skips_stages_and_still_lists_everyone(orders, case, tmp_path):
    few = {
        "twenty customers": orders.filter(pl.col("customer_id").rank("dense") <= 20),
        "no repeat buyers": orders.unique("customer_id", keep="first"),
        "one order": pl.DataFrame({"customer_id": "a", "date": date(2025, 1, 1), "amount": 5.0}),
    }[case]
    result = regulars.run(few, margin=0.35)
    result.save(tmp_path)
    assert {"forecast", "tiers", "rewards"} <= result.summary["skipped"].keys()
    assert result.customers["customer"].to_list() == sorted(set(few["customer_id"]))
    if "experiment" in result.summary["skipped"]:
        assert "regulars experiment" not in result.summary["response"]["next"]
    assert result.customers.select("tier", "reward").unique().rows() == [("Member", 0.0)]
    assert json.loads((tmp_path / "summary.json").read_bytes()) == result.summary
    assert regulars.score(tmp_path, few).customers.equals(result.customers)
