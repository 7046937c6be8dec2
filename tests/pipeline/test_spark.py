"""Spark's results against the local ones."""

import json
from datetime import timedelta

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from typer.testing import CliRunner

import regulars
from regulars.cli import app


@pytest.fixture(scope="module")
def tables(small_shop):
    """With a guest, a refund, addresses in two cases, and activity by people who never bought."""
    tables = dict(small_shop.tables)
    orders = tables["orders"].filter(~pl.col("customer_id").str.ends_with("77"))
    refunds = orders.head(50).with_columns(pl.col("date") + timedelta(9), amount=-pl.col("amount"))
    guests = orders.head(5).with_columns(customer_id=None, order_id=-pl.col("order_id"))
    tables["orders"] = pl.concat([orders, refunds, guests], how="vertical_relaxed")
    address = pl.col("^(customer|other)_id$") + "@example.com"
    tables = {name: table.with_columns(address) for name, table in tables.items()}
    shouted = pl.when(pl.col("order_id") % 3 == 0).then(pl.col("customer_id").str.to_uppercase())
    tables["orders"] = tables["orders"].with_columns(pl.coalesce(shouted, "customer_id"))
    return tables


@pytest.fixture(scope="module")
def frames(spark, tables, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    for name, table in tables.items():
        table.write_parquet(folder / name)
    return {name: spark.read.parquet(str(folder / name)) for name in tables}


def leaves(tree, path=""):
    """Every value by its path. Executors add up in another order, so the last digits may differ."""
    if not isinstance(tree, dict | list):
        return {path: tree} if isinstance(tree, float) else {f"{path} = {tree}": 0}
    branches = tree.items() if isinstance(tree, dict) else enumerate(tree)
    return {
        at: leaf
        for key, branch in branches
        if key not in ("input", "checksum")
        for at, leaf in leaves(branch, f"{path}/{key}").items()
    }


def assert_same_rows(on_spark, local, by="customer"):
    found = on_spark if isinstance(on_spark, pl.DataFrame) else pl.DataFrame(on_spark.toArrow())
    local = local.cast({pl.Enum: pl.String})
    assert_frame_equal(
        found.sort(by), local.sort(by), check_dtypes=False, rel_tol=1e-6, abs_tol=2e-6
    )


def account(result):
    inputs = [result.summary["input"], *result.summary["input"]["other_inputs"].values()]
    shop = [inputs[0][key] for key in ("customers", "purchases", "today", "likely_resellers")]
    return shop, [(x["rows_read"], x["rows_used"], x["left_out"]) for x in inputs]


def test_run_equals_the_local_one(frames, tables):
    options = {"margin": 0.4, "randomised": True}
    on_spark, local = regulars.run(**frames, **options), regulars.run(**tables, **options)
    assert leaves(on_spark.model) == pytest.approx(leaves(local.model), abs=1e-9, rel=1e-6)
    assert leaves(on_spark.summary) == pytest.approx(leaves(local.summary), abs=1e-9, rel=1e-6)
    assert account(on_spark) == account(local)
    assert_same_rows(on_spark.customers, local.customers)


def test_history_equals_the_local_one_whatever_the_sample(frames, tables):
    on_spark, local = regulars.build_history(**frames, sample=500), regulars.build_history(**tables)
    assert local.customers["friends_spend"].sum() > 0
    assert_same_rows(on_spark.customers, local.customers)
    assert account(on_spark) == account(local)
    assert on_spark.summary["history"] == local.summary["history"]
    left_out = local.tables["left_out"].drop("row")
    assert_same_rows(on_spark.tables["left_out"], left_out, left_out.columns)


def test_a_model_of_a_stated_sample_scores_everyone(frames, tables):
    on_spark = regulars.run(frames["orders"], margin=0.4, sample=1500, name_customers=2)
    local = regulars.score(on_spark, tables["orders"], name_customers=2)
    found, expected = on_spark.summary, local.summary
    assert found["spark"]["sample_size"] == pytest.approx(1500, rel=0.15)
    assert "random sample" in on_spark.report()
    assert_same_rows(on_spark.customers, local.customers)
    assert found["forecast"]["total"]["estimate"] == pytest.approx(
        expected["forecast"]["total"]["estimate"]
    )
    sizes = ([tier["customers"] for tier in x["tiers"]["ladder"]] for x in (found, expected))
    assert next(sizes) == next(sizes)
    assert found["actions"]["answer"] == expected["actions"]["answer"]
    best = ([row["customer"] for row in x["named"]["customers"]] for x in (found, expected))
    assert next(best) == next(best)


def test_an_older_model_scores_newer_activity_as_it_does_locally(frames, tables):
    until = tables["orders"]["date"].max() - timedelta(90)
    older = regulars.forecast(tables["orders"], activity=tables["activity"], until=until)
    on_spark, local = (
        regulars.score(older, x["orders"], activity=x["activity"]) for x in (frames, tables)
    )
    assert_same_rows(on_spark.customers, local.customers)


def test_overlapping_csv_exports_are_scored_into_partitioned_parquet(spark, tables, tmp_path):
    orders = tables["orders"].filter(pl.col("amount") > 0)
    day_first = orders.with_columns(pl.col("date").dt.to_string("%d/%m/%Y"))
    (folder := tmp_path / "exports").mkdir()
    day_first.head(9000).write_csv(folder / "a.csv", separator=";", decimal_comma=True)
    day_first.slice(8000).write_csv(folder / "b.csv", separator=";", decimal_comma=True)
    local = regulars.forecast(orders, model="pareto-nbd", report=False)
    local.save(tmp_path)
    words = ["score", tmp_path, folder, "--engine", "spark", "--out", tmp_path / "out", "--json"]
    printed = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
    assert json.loads(printed.stdout)["input"]["left_out"]["repeat of an order"] == 1000
    written = list((tmp_path / "out/customers.parquet").glob("*.parquet"))
    assert len(written) > 1
    assert_same_rows(pl.read_parquet(written), local.customers)


def test_tiers_of_a_table_equal_the_local_ones(spark, tmp_path):
    table = regulars.simulate("tiers", size=2000).tables["table"]
    table.write_parquet(tmp_path / "table.parquet")
    options = {"outcome": "bought", "by": "reviews,friends", "bootstrap": 0}
    local = regulars.fit_tiers(table, **options)
    on_spark = regulars.fit_tiers(tmp_path / "table.parquet", engine="spark", **options)
    assert leaves(on_spark.summary) == pytest.approx(leaves(local.summary))
    assert_same_rows(on_spark.customers, local.customers.hstack(table), "x1")


def test_response_of_a_table_equals_the_local_one(spark):
    table = regulars.simulate("response", size=2000).tables["table"]
    options = {"outcome": "bought", "offer": "offer", "offer_shares": "0=0.5,1=0.5"}
    on_spark = regulars.fit_response(spark.createDataFrame(table.to_arrow()), **options)
    local = regulars.fit_response(table, **options)
    assert leaves(on_spark.summary) == pytest.approx(leaves(local.summary))


def test_experiment_equals_the_local_one(frames, tables):
    on_spark, local = (regulars.plan_experiment(x["orders"], margin=0.4) for x in (frames, tables))
    assert_same_rows(on_spark.customers, local.customers, "customer_id")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,01/02/2025,5\nb,03/04/2025,5\n", "day-first or month-first"),
        ("a,2025-01-02,5,7\n", "equally many cells"),
    ],
)
def test_bad_input_is_refused_with_its_cause(spark, tmp_path, rows, message):
    (tmp_path / "orders.csv").write_text("customer_id,date,amount\n" + rows)
    with pytest.raises(regulars.InputError, match=message):
        regulars.build_history(tmp_path / "orders.csv", engine="spark")
