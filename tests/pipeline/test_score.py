from datetime import timedelta

import polars as pl
import pytest

import regulars

LADDER = """
[[tier]]
name = "Basic"
[[tier]]
name = "Plus"
reward = 0.05
requires = {purchases = 3}
"""


@pytest.fixture(scope="module")
def months(small_shop, tmp_path_factory):
    """A run, and its model applied ten weeks later."""
    folder = tmp_path_factory.mktemp("months")
    tables = {name: small_shop.tables[name] for name in ("orders", "activity")}
    until = tables["orders"]["date"].max() - timedelta(70)
    june = regulars.run(**tables, margin=0.4, until=until)
    june.save(folder)
    later = regulars.score(folder, tables["orders"], activity=tables["activity"], since=folder)
    return june, later, until, folder


@pytest.mark.parametrize(
    "options",
    [
        {"margin": 0.4, "randomised": True},
        {"margin": 0.4, "min_gap": 3, "max_purchases": 30, "rule": "hyperplane", "ladder": LADDER},
    ],
)
def test_score_on_the_same_data_equals_the_run(small_shop, options, tmp_path):
    options, tables = dict(options), dict(small_shop.tables)
    if ladder := options.pop("ladder", None):
        options["current_ladder"] = tmp_path / "ladder.toml"
        options["current_ladder"].write_text(ladder)
    orders = tables.pop("orders")
    regulars.run(orders, **tables, **options).save(tmp_path / "run")
    regulars.score(tmp_path / "run/model.json", orders, **tables).save(tmp_path / "score")
    scored, run = ((tmp_path / name / "customers.csv").read_text() for name in ("score", "run"))
    assert scored == run


def test_score_on_the_same_table_equals_the_fit():
    table = regulars.simulate("tiers", size=2000).tables["table"]
    fit = regulars.fit_tiers(table, outcome="bought", by="reviews,friends", bootstrap=0)
    assert regulars.score(fit, table.drop("bought")).customers.equals(fit.customers)


def test_the_ladder_stays_put(months):
    june, later, *_ = months
    rules = ([t["requires"] for t in r.summary["tiers"]["ladder"]] for r in (june, later))
    assert next(rules) == next(rules)


def test_moves_are_those_between_the_two_lists(months):
    june, later, *_ = months
    rank = {tier["name"]: k for k, tier in enumerate(june.summary["tiers"]["ladder"])}
    then, now = (dict(r.customers.select("customer", "tier").rows()) for r in (june, later))
    steps = [rank[now[customer]] - rank[tier] for customer, tier in then.items()]
    changes = later.summary["changes"]
    assert changes["moved_up"] == sum(step > 0 for step in steps) > 0
    assert changes["moved_down"] == sum(step < 0 for step in steps)
    assert changes["new_customers"] == len(now) - len(then)
    assert later.customers["previous_tier"].to_list() == [then.get(customer) for customer in now]


def test_the_earlier_forecast_is_set_against_its_own_customers(months, small_shop):
    june, later, until, _ = months
    theirs = small_shop.tables["orders"].filter(
        pl.col("date") > until, pl.col("customer_id").is_in(june.customers["customer"].implode())
    )
    outcome = later.summary["changes"]["forecast"]
    assert outcome["actual"] == theirs.n_unique(["customer_id", "date"])
    assert outcome["forecast"] == pytest.approx(
        sum(june.summary["forecast"]["ahead"]["purchases"][:10])
    )


def test_nobody_who_has_just_bought_went_quiet(months, small_shop):
    _, later, *_ = months
    orders = small_shop.tables["orders"]
    recent = orders.filter(pl.col("date") > pl.max("date") - timedelta(29))["customer_id"]
    quiet = later.customers.filter("went_quiet")["customer"]
    assert len(quiet) == later.summary["changes"]["went_quiet"] > 0
    assert not set(quiet) & set(recent)


def test_a_later_run_or_another_folder_is_refused(months, small_shop, tmp_path):
    *_, until, folder = months
    options = {"model": "pareto-nbd", "until": until - timedelta(1)}
    with pytest.raises(regulars.InputError, match="later than this data"):
        regulars.forecast(small_shop.tables["orders"], since=folder, **options)
    with pytest.raises(regulars.InputError, match="not the whole output"):
        regulars.forecast(small_shop.tables["orders"], since=tmp_path, **options)


def test_score_reads_the_columns_that_the_model_was_fitted_on(small_shop):
    orders = small_shop.tables["orders"].select("customer_id", "date", "amount")
    orders = orders.with_columns(kept=pl.col("amount") / 2, home=pl.col("customer_id").str.head(-1))
    fit = regulars.forecast(
        orders, model="pareto-nbd", amount_column="kept", customer_column="home"
    )
    assert regulars.score(fit, orders).customers.equals(fit.customers)


def test_only_the_latest_orders_are_not_taken_for_the_whole_history(months, small_shop):
    june, later, until, folder = months
    latest = small_shop.tables["orders"].filter(pl.col("date") > until)
    activity, remedy = small_shop.tables["activity"], "all the orders, not only the latest"
    assert remedy not in later.summary["input"]["answer"]
    assert remedy in regulars.score(june, latest, activity=activity).summary["input"]["answer"]
    with pytest.raises(regulars.InputError, match=remedy):
        regulars.score(june, latest, activity=activity, since=folder)


def test_moves_between_two_ladders_are_said_to_be_so(months, small_shop):
    june, later, *_ = months
    refitted = regulars.run(small_shop.tables["orders"], tiers=2, bootstrap=0, since=june)
    assert "ladder itself changed" in refitted.summary["changes"]["answer"]
    assert "ladder itself changed" not in later.summary["changes"]["answer"]


def test_since_reads_the_list_that_belongs_to_the_summary(small_shop, tmp_path):
    orders = small_shop.tables["orders"]

    def forecast(days_ago, **options):
        until = orders["date"].max() - timedelta(days_ago)
        return regulars.forecast(orders, until=until, model="pareto-nbd", report=False, **options)

    earlier = forecast(60)
    for result in (earlier, forecast(200, format="parquet"), earlier):
        result.save(tmp_path)
    (tmp_path / "customers.xlsx").write_text("the user's own copy")
    assert forecast(0, since=tmp_path).summary == forecast(0, since=earlier).summary
    regulars.build_history(orders).save(tmp_path)
    with pytest.raises(regulars.InputError, match="not the whole output"):
        forecast(0, since=tmp_path)


@pytest.mark.parametrize("name", ["model", "since", "config"])
def test_a_frame_in_place_of_a_path_is_refused(months, small_shop, name):
    orders = small_shop.tables["orders"]
    with pytest.raises(regulars.InputError, match="Give one path"):
        regulars.score(**{"model": months[0], "input": orders, name: orders})
