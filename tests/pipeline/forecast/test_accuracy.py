"""The forecast against simulated truth, and against CDNOW's real holdout."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

import regulars
from tests.repurchase.shops import CDNOW_CUTOFF, cdnow_orders, later_purchases, simulated


def forecast(orders, **options):
    result = regulars.forecast(orders, report=False, **options)
    return result.summary["forecast"], result.customers


def rmse(customers, truth):
    return np.sqrt(np.mean((customers["expected_purchases"].to_numpy() - truth) ** 2))


def test_cdnow_gives_the_published_fit_in_days():
    orders = cdnow_orders().drop("amount")
    summary, _ = forecast(orders, model="pareto-nbd", until=CDNOW_CUTOFF, horizon=273)
    published = {"r": 0.553277, "alpha": 7 * 10.5777, "s": 0.606240, "beta": 7 * 11.6687}
    assert summary["params"] == pytest.approx(published, rel=2e-4)
    assert summary["log_likelihood"] == pytest.approx(-9594.976 - 2457 * np.log(7), abs=1e-3)
    assert summary["total"]["estimate"] == pytest.approx(1665.5, abs=0.1)


def test_auto_beats_the_textbook_where_rates_drift():
    shop, _ = simulated(size=4000, drift=0.8, alpha=30, days=900, future=91)
    auto, textbook = (forecast(shop.orders, horizon=91, model=m)[1] for m in ("auto", "pareto-nbd"))
    later = later_purchases(shop)
    assert rmse(auto, later) < 0.95 * rmse(textbook, later)
    assert auto["p_buy"].sum() == pytest.approx((later > 0).sum(), rel=0.08)


def test_auto_loses_next_to_nothing_where_the_textbook_is_true():
    shop, _ = simulated(size=4000)
    auto, textbook = (forecast(shop.orders, model=m)[1] for m in ("auto", "pareto-nbd"))
    later = later_purchases(shop)
    assert rmse(auto, later) < 1.015 * rmse(textbook, later)
    assert auto["p_active"].mean() == pytest.approx(shop.truth["active"].mean(), abs=0.04)
    likely = (auto["p_buy"] > 0.8).to_numpy()
    inside = (auto["purchases_low"].to_numpy() <= later) & (
        later <= auto["purchases_high"].to_numpy()
    )
    assert 0.88 < inside[likely].mean() < 0.98


def test_a_holiday_peak_seen_twice_is_forecast_within_8_percent():
    shop, _ = simulated(peak=2.5, days=1000, future=35, last_day=date(2025, 11, 19))
    summary, _ = forecast(shop.orders, horizon=35)
    assert summary["total"]["estimate"] == pytest.approx(later_purchases(shop).sum(), rel=0.08)


def test_a_planned_promotion_lifts_its_own_weeks():
    shop, _ = simulated(size=6000, peak=2.5, days=400, future=91, last_day=date(2025, 10, 1))
    years = (2024, 2025)
    calendar = pl.DataFrame(
        {"start": [date(y, 11, 20) for y in years], "end": [date(y, 12, 24) for y in years]}
    )
    summary, _ = forecast(shop.orders, horizon=91, promotions=calendar, model="pareto-nbd")
    weekly = summary["ahead"]["purchases"]
    assert weekly[7] / weekly[6] == pytest.approx(2.5, rel=0.2)
    assert sum(weekly) == pytest.approx(later_purchases(shop).sum(), rel=0.1)


@pytest.mark.parametrize("evidence", ["activity", "customers"])
def test_activity_halves_the_brier_score_of_p_active(evidence):
    shop, _ = simulated(size=3000, activity=0.05)
    active, given = shop.truth["active"].to_numpy(), {evidence: getattr(shop, evidence)}
    blind = forecast(shop.orders, use_activity=False, **given)[1]["p_active"].to_numpy()
    seeing = forecast(shop.orders, **given)[1]["p_active"].to_numpy()
    assert np.mean((seeing - active) ** 2) < np.mean((blind - active) ** 2) / 2
    assert seeing.mean() == pytest.approx(active.mean(), abs=0.03)


def test_a_phone_shop_is_fitted_with_more_one_time_repeaters_than_none():
    shop, _ = simulated(
        size=3000, r=8, alpha=4000, regularity=4, min_gap=50, beta=4000, days=1200, joining=300
    )
    summary, _ = forecast(shop.orders, min_gap=50)
    frequency = summary["diagnostics"]["frequency"]
    assert frequency["actual"][1] > 1.5 * frequency["actual"][0]
    assert frequency["fitted"][:4] == pytest.approx(frequency["actual"][:4], rel=0.1)
    assert max(summary["members"], key=lambda member: member["weight"])["regularity"] == 4
    assert summary["total"]["estimate"] == pytest.approx(later_purchases(shop).sum(), rel=0.07)


@pytest.mark.parametrize("regularity", [1, 3])
def test_the_regularity_is_chosen_from_the_data(regularity):
    shop, _ = simulated(size=1000, r=2, alpha=150, regularity=regularity)
    assert forecast(shop.orders, model="regular")[0]["members"][0]["regularity"] == regularity


def test_a_fixed_covariates_effects_are_recovered():
    shop, _ = simulated(size=6000, effects=(0.6, -0.8))
    summary, _ = forecast(
        shop.orders, customers=shop.customers, covariates="member", model="pareto-nbd"
    )
    (found,) = summary["covariates"]
    assert abs(found["buying"] - 0.6) < 3 * found["buying_error"] < 0.3
    assert abs(found["dropout"] + 0.8) < 3 * found["dropout_error"] < 0.6


@pytest.mark.parametrize("model", ["pareto-nbd", "auto"])
def test_a_changing_covariates_effect_is_recovered_and_its_plan_is_used(model):
    shop, _ = simulated(size=3000, peak=2.5, days=400, future=91, last_day=date(2025, 10, 1))
    days = [date(2024, 1, 1)]
    days += [day for year in (2024, 2025) for day in (date(year, 11, 20), date(year, 12, 25))]
    plan = pl.DataFrame({"date": days, "holiday": [0, 1, 0, 1, 0]})
    summary, _ = forecast(shop.orders, horizon=91, varying_covariates=plan, model=model)
    (found,) = summary["covariates"]
    assert abs(found["buying"] - np.log(2.5)) < 3 * found["buying_error"] < 0.3
    weekly = summary["ahead"]["purchases"]
    assert weekly[7] / weekly[6] == pytest.approx(np.exp(found["buying"]), rel=0.1)
    assert sum(weekly) == pytest.approx(later_purchases(shop).sum(), rel=0.12)


def test_an_effect_with_no_bound_is_not_passed_off_as_an_estimate():
    orders = simulated(size=1000)[0].orders.with_columns(once=0)
    firsts = orders.unique("customer_id", keep="first", maintain_order=True).head(300)
    never_back = firsts.with_columns(customer_id="x" + pl.col("customer_id"), once=1)
    summary, _ = forecast(pl.concat([orders, never_back]), covariates="once", model="pareto-nbd")
    assert summary["covariates"][0]["buying_error"] is None
    assert any("cannot size the effect of once on buying" in note for note in summary["notes"])


def test_each_market_gets_its_own_fit_and_a_small_one_leans_on_all():
    markets = {"slow": (3000, 200), "fast": (3000, 40), "small": (40, 200), "tiny": (5, 200)}
    orders = pl.concat(
        simulated(size=size, alpha=alpha, seed=seed)[0].orders.with_columns(
            customer_id=name + pl.col("customer_id"), market=pl.lit(name)
        )
        for seed, (name, (size, alpha)) in enumerate(markets.items())
    )
    summary, _ = forecast(orders, group_by="market", model="pareto-nbd")
    rate = {
        row["name"]: row["params"]["r"] / row["params"]["alpha"]
        for row in summary["groups"]["rows"]
    }
    assert rate["slow"] == pytest.approx(0.6 / 200, rel=0.2)
    assert rate["fast"] == pytest.approx(0.6 / 40, rel=0.15)
    assert rate[None] == summary["params"]["r"] / summary["params"]["alpha"]
    assert 1.3 * rate["slow"] < rate["small"] < rate[None]


def test_the_totals_interval_covers_about_nine_truths_in_ten():
    held = []
    for seed in range(100):
        shop, _ = simulated(size=400, seed=seed, future=182)
        total = forecast(shop.orders, horizon=182, model="pareto-nbd")[0]["total"]
        held.append(total["low"] <= later_purchases(shop).sum() <= total["high"])
    assert 0.82 <= np.mean(held) <= 0.97


def test_the_reported_backtest_is_the_forecast_of_a_file_that_ends_at_its_cutoff():
    orders = cdnow_orders()
    backtest = forecast(orders)[0]["backtest"]
    cutoff = date.fromisoformat(backtest["cutoff"])
    past = orders.filter(pl.col("date") <= cutoff)
    then, customers = forecast(past, horizon=backtest["days"])
    later = orders.filter(pl.col("date") > cutoff, pl.col("amount") > 0)
    later = later.filter(pl.col("date") <= cutoff + timedelta(backtest["days"]))
    days = later.group_by(customer="customer_id").agg(pl.col("date").n_unique())
    bought = customers.join(days, "customer", "left", maintain_order="left")["date"].fill_null(0)
    assert backtest["actual"] == bought.sum()
    assert backtest["methods"][0]["total"] == pytest.approx(then["total"]["estimate"], rel=1e-4)
    assert backtest["methods"][0]["rmse"] == pytest.approx(
        rmse(customers, bought.to_numpy()), rel=1e-4
    )


def test_a_yearly_covariate_keeps_its_effect_and_is_not_learnt_again_as_a_season():
    shop, _ = simulated(size=2000, peak=2.5, days=1100)
    days = [date(2022, 1, 1)]
    days += [day for y in range(2022, 2026) for day in (date(y, 11, 20), date(y, 12, 25))]
    plan = pl.DataFrame({"date": days, "holiday": [0] + [1, 0] * 4})
    summary, _ = forecast(shop.orders, varying_covariates=plan, model="seasonal")
    assert summary["calendar"] is None
    assert summary["covariates"][0]["buying"] == pytest.approx(np.log(2.5), abs=0.12)
