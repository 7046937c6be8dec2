"""What holds of every forecast, on ordinary shops and awkward ones."""

import json
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import regulars
from regulars.errors import InputError, NotEnoughData
from regulars.options.forecast import ForecastOptions
from regulars.options.reading import ReadingOptions
from regulars.pipeline.forecast import backtest, forecast_columns, forecast_shop, wording
from regulars.pipeline.forecast.model import Evidence
from regulars.pipeline.forecast.records import Records
from regulars.pipeline.reading import load_shop
from tests.repurchase.shops import simulated

MODELS = ("auto", "pareto-nbd", "bg-nbd", "mbg-nbd", "ggompertz-nbd", "regular", "seasonal")
LAST_DAY = date(2025, 9, 30)


def forecast(orders, **options):
    return regulars.forecast(orders, report=False, **options)


def orders_of(**design):
    return simulated(**{"size": 400} | design)[0].orders


def every(days):
    """Subscribers, who join on different days and never miss."""
    rows = [
        (f"c{i}", LAST_DAY - timedelta(ago))
        for i in range(100)
        for ago in range(300 + i, -1, -days)
    ]
    return pl.DataFrame(rows, ["customer_id", "date"], orient="row").with_columns(amount=9.99)


AWKWARD = {
    "near-daily buyers": lambda: orders_of(size=60, r=8, alpha=4, beta=900, days=400),
    "customers who never leave": lambda: orders_of(s=0),
    "one dropout rate": lambda: orders_of(s=1e5, beta=3e7),
    "fixed intervals": lambda: every(30),
    "no one-time buyers": lambda: orders_of().filter(pl.len().over("customer_id") > 1),
    "one month": lambda: orders_of(days=30),
    "growing 30% a year": lambda: orders_of(growth=0.3, days=1460),
    "forty customers": lambda: orders_of(size=40),
    "all gone within weeks": lambda: orders_of(s=3, beta=10, alpha=5, joining=60),
}


def check(result):
    summary, customers = result.summary["forecast"], result.customers
    json.dumps(summary, allow_nan=False)
    values = customers.select(pl.selectors.numeric()).to_numpy()
    assert np.isfinite(values).all()
    assert (values >= 0).all()
    for less, more in [
        ("p_buy_30", "p_buy_90"),
        ("p_buy_90", "p_active"),
        ("p_buy", "p_active"),
        ("p_buy", "expected_purchases"),
        ("purchases_low", "purchases_high"),
    ]:
        assert (customers[less] <= customers[more]).all()
    assert customers["p_active"].max() <= 1
    assert customers["next_purchase"].min() > date.fromisoformat(summary["today"])
    total = summary["total"]
    assert total["low"] <= total["estimate"] <= total["high"]
    assert total["estimate"] == pytest.approx(customers["expected_purchases"].sum())
    assert total["estimate"] == pytest.approx(sum(summary["ahead"]["purchases"]))


@pytest.mark.parametrize("shop", AWKWARD)
def test_every_model_gives_sound_answers_on_an_awkward_shop(shop):
    orders = AWKWARD[shop]()
    for model in MODELS:
        check(forecast(orders, model=model))


@pytest.mark.parametrize("horizon", [1, 6, 30, 90, 3660])
@pytest.mark.parametrize("min_gap", [0, 50])
def test_any_horizon_gives_sound_answers(horizon, min_gap):
    result = forecast(orders_of(drift=0.8), horizon=horizon, min_gap=min_gap)
    check(result)
    if horizon in (30, 90):
        assert (result.customers["p_buy"] == result.customers[f"p_buy_{horizon}"]).all()


def test_nobody_buys_inside_the_minimum_gap():
    shop, record = simulated(size=1000, min_gap=50, alpha=20, drift=0.5)
    customers = forecast(shop.orders, min_gap=50, until=LAST_DAY).customers
    resting = customers.filter(record.today - record.last < 20)
    assert len(resting) > 20
    assert resting["p_buy_30"].max() == 0
    assert resting["next_purchase"].min() > LAST_DAY + timedelta(30)


def test_monthly_subscribers_are_expected_twelve_times_a_year():
    customers = forecast(every(30)).customers
    assert customers["expected_purchases"].mean() == pytest.approx(365 / 30, rel=0.02)
    assert customers["expected_spend"].mean() == pytest.approx(9.99 * 365 / 30, rel=0.02)


@pytest.mark.parametrize("unit", [0.01, 16_000])
def test_money_scales_with_the_currency_and_nothing_else_moves(unit):
    orders = orders_of(drift=0.8)
    scaled = forecast(orders.with_columns(pl.col("amount") * unit)).customers
    scaled = scaled.with_columns(pl.col("expected_spend", "lifetime_value") / unit)
    assert_frame_equal(scaled, forecast(orders).customers, rel_tol=1e-9)


def test_a_few_huge_spenders_leave_the_others_forecasts_sensible():
    orders, is_huge = orders_of(size=2000), pl.col("customer_id").str.ends_with("00")
    huge = orders.with_columns(pl.col("amount") * pl.when(is_huge).then(1000).otherwise(1))
    before, after = (
        forecast(each).customers["expected_spend"].to_numpy() for each in (orders, huge)
    )
    others = np.arange(2000) % 100 > 0
    assert after[others].sum() == pytest.approx(before[others].sum(), rel=0.1)
    assert after[~others].sum() == pytest.approx(1000 * before[~others].sum(), rel=0.2)


def test_lifetime_value_follows_the_margin_and_the_discount_rate():
    orders, options = every(30), {"model": "regular"}
    value = forecast(orders, margin=0.4, annual_discount_rate=0.2, **options).customers
    yearly = 0.4 * 9.99 * 365 / 30
    assert value["lifetime_value"].mean() == pytest.approx(yearly / np.log(1.2), rel=0.02)


def test_row_order_changes_nothing():
    orders = orders_of(drift=0.8)
    first, second = forecast(orders), forecast(orders.sample(fraction=1, shuffle=True, seed=1))
    assert first.customers.equals(second.customers)
    assert first.summary["forecast"] == second.summary["forecast"]


@pytest.fixture(scope="module")
def rich():
    """A shop with everything at once: seasons, drift, a log, a covariate and groups."""
    shop, _ = simulated(
        size=900, peak=3, days=1100, drift=0.8, activity=0.03, effects=(0.5, 0), alpha=25
    )
    market = pl.format("M{}", pl.col("customer_id").str.tail(1).cast(int) % 2)
    traits = shop.customers.drop("last_active").with_columns(market=market)
    return shop.orders, {"activity": shop.activity, "customers": traits}


def test_a_stored_model_scores_as_the_run_did(rich):
    orders, tables = rich
    run = forecast(orders, group_by="market", covariates="member", **tables)
    assert {"calendar", "correction"} <= set(run.model["forecast"]["forecaster"])
    again = regulars.score(json.loads(json.dumps(run.model)), orders, report=False, **tables)
    assert again.customers.equals(run.customers)
    check(regulars.score(run, orders, report=False, customers=tables["customers"]))


def test_a_part_of_the_customers_scores_as_in_the_whole(rich):
    orders, tables = rich

    def shop_of(orders):
        reading = ReadingOptions(until=LAST_DAY, **tables)
        return load_shop(orders, reading, ("member", "market")).shop

    options = ForecastOptions(group_by="market", covariates=("member",))
    whole = forecast_shop(shop_of(orders), options, 0.3, 0)
    late = forecast_columns(whole.model, shop_of(orders.filter(pl.col("customer_id") >= "c850")))
    assert_frame_equal(late, whole.columns[850:], rel_tol=1e-9, abs_tol=1e-12)


def test_a_last_active_date_never_reaches_the_backtest():
    shop, _ = simulated(size=400, activity=0.05)
    blind, seeing = forecast(shop.orders), forecast(shop.orders, customers=shop.customers)
    assert seeing.summary["forecast"]["backtest"] == blind.summary["forecast"]["backtest"]
    assert not seeing.customers.equals(blind.customers)


def test_a_log_that_stops_early_is_no_sign_that_everyone_left():
    shop, _ = simulated(size=1500, activity=0.05)
    stale = shop.activity.filter(pl.col("date") < LAST_DAY - timedelta(200))
    found = forecast(shop.orders, activity=stale, model="pareto-nbd").customers["p_active"].mean()
    assert found == pytest.approx(shop.truth["active"].mean(), abs=0.04)


def test_a_sample_sees_refunds_only_from_their_own_day(monkeypatch):
    monkeypatch.setattr(backtest, "SAMPLE", 2000)
    orders = orders_of(size=2500, joining=100)
    refunds = orders[::7].with_columns(pl.col("date") + timedelta(60), -pl.col("amount"))
    shop = load_shop(pl.concat([orders, refunds]), ReadingOptions(until=LAST_DAY), ()).shop
    records, day = Records.of(shop, Evidence(), None), shop.today - 500
    past = backtest.Past.of(records, seed=0)
    whole, who = records.until(day)
    expected, found = whole.only(np.isin(who, past.as_of(day).who)), past.as_of(day).now
    assert len(past.now) == 2000
    assert (found.day == expected.day).all()
    assert (found.amount == expected.amount).all()


def test_a_baseline_that_wins_is_named_first():
    summary = forecast(orders_of()).summary["forecast"]
    summary["backtest"] |= {"lead": -0.04, "rival": "RFM groups"}
    answer = wording.worded(summary, None)["answer"]
    assert answer.startswith("In the backtest a simpler method, averages of RFM groups, beat")


def test_equal_halves_cut_the_history_in_the_middle():
    summary = forecast(orders_of(), equal_halves=True, model="pareto-nbd").summary["forecast"]
    assert summary["backtest"]["days"] == (summary["history_days"] - 1) // 2


def test_diagnostics_of_a_true_model_agree_with_the_data():
    summary = forecast(orders_of(size=6000), model="pareto-nbd").summary["forecast"]
    checks = summary["diagnostics"]
    frequency, tracking, later = checks["frequency"], checks["tracking"], checks["by_frequency"]
    assert frequency["fitted"][:4] == pytest.approx(frequency["actual"][:4], rel=0.12)
    assert tracking["cumulative_fitted"][-1] == pytest.approx(
        tracking["cumulative_actual"][-1], rel=0.05
    )
    assert later["expected"][:3] == pytest.approx(later["actual"][:3], rel=0.15)
    assert checks["rates"]["purchases_a_year"]["mean"] == pytest.approx(365 * 0.6 / 63, rel=0.1)
    assert sum(checks["gaps"]["count"]) == sum(summary["cohorts"]["past_purchases"]) - 6000
    assert checks["stability"][-1]["params"] == pytest.approx(summary["params"], rel=0.03)


def test_too_few_customers_are_told_what_is_needed():
    with pytest.raises(NotEnoughData, match="at least 30 customers"):
        forecast(orders_of(size=20))


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"covariates": "member", "model": "bg-nbd"}, "takes no covariates"),
        ({"covariates": "membre"}, "membre"),
        ({"group_by": "country"}, "country"),
    ],
)
def test_an_unusable_option_is_refused_by_name(options, said):
    shop, _ = simulated(size=100, effects=(0, 0))
    with pytest.raises(InputError, match=said):
        forecast(shop.orders, customers=shop.customers, **options)


def test_a_backtest_knows_no_later_covariates_unless_the_table_holds_plans():
    orders = orders_of()

    def backtest_with(*rows):
        table = pl.DataFrame(rows, ["date", "busy"], orient="row")
        summary = forecast(orders, varying_covariates=table, model="pareto-nbd").summary
        return summary["forecast"]["backtest"]["methods"][0]["total"]

    early = [(date(2023, 1, 1), 0), (date(2024, 3, 1), 1), (date(2024, 6, 1), 0)]
    after_cutoff, plan = (date(2025, 3, 1), 1), (date(2026, 9, 1), 0)
    assert backtest_with(*early, after_cutoff) == pytest.approx(backtest_with(*early), rel=1e-4)
    assert backtest_with(*early, after_cutoff, plan) != pytest.approx(
        backtest_with(*early), rel=1e-3
    )


def test_a_new_customer_is_forecast_as_one_who_first_bought_today():
    today = pl.DataFrame({"customer_id": ["zoe"], "date": [LAST_DAY]})
    result = forecast(pl.concat([orders_of(size=1200, drift=0.8).drop("amount"), today]))
    expected = result.summary["forecast"]["new_customer"]["purchases"]
    assert result.customers["expected_purchases"][-1] == pytest.approx(expected)


def test_a_first_ever_promotion_changes_nothing_and_the_notes_say_so():
    planned = pl.DataFrame({"start": [date(2025, 11, 1)], "end": [date(2025, 11, 9)]})
    plain, promoted = forecast(orders_of()), forecast(orders_of(), promotions=planned)
    assert promoted.customers.equals(plain.customers)
    assert any("promotions change nothing" in n for n in promoted.summary["forecast"]["notes"])
