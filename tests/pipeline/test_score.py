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
