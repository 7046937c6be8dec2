"""The forecast against what happened, on real logs that are cut off before the holdout."""

from datetime import timedelta

import numpy as np
import polars as pl
from msgspec.structs import replace

from benchmarks import datasets
from benchmarks.measure import table
from regulars.options.forecast import ForecastOptions
from regulars.options.reading import ReadingOptions
from regulars.pipeline.forecast import forecast_columns, forecast_shop
from regulars.pipeline.reading import load_shop

LAST_DAYS = {"CDNOW": 273, "Grocery": 364, "Online Retail": 91, "Ciao": 364}
PAST_SHARES = (0.3, 0.45, 0.6, 0.75)  # of each log, for the other cut-offs
HORIZONS = (30, 91, 182, 365)


class Case:
    """One log up to one day, with the default forecast and each step on the way to it."""

    def __init__(self, name, orders, cutoff, horizon):
        self.name, self.horizon = name, horizon
        past = orders.filter(pl.col("date") <= cutoff)
        shop = load_shop(past, ReadingOptions(until=cutoff), ()).shop
        later = orders.filter(
            pl.col("date").is_between(cutoff, cutoff + timedelta(horizon), closed="right")
        )
        if "amount" in later.columns:
            later = later.filter(pl.col("amount") > 0)
        counts = later.group_by(customer="customer_id").agg(
            days=pl.col("date").n_unique(),
            spend=pl.col("amount").sum() if "amount" in later.columns else 0.0,
        )
        known = shop.ids.to_frame("customer").join(
            counts, "customer", "left", maintain_order="left"
        )
        self.bought, self.spent = (known[c].fill_null(0).to_numpy() for c in ("days", "spend"))
        self.auto, self.textbook = (
            forecast_shop(shop, ForecastOptions(horizon=horizon, model=model), None, 0)
            for model in ("auto", "pareto-nbd")
        )
        self.steps = {"Pareto/NBD": self.textbook.columns["expected_purchases"].to_numpy()}
        self.steps |= _steps(self.auto, shop)

    def rmse(self, step="+ level"):
        return float(np.sqrt(np.mean((self.steps[step] - self.bought) ** 2)))

    def ratio(self, step="+ level"):
        return self.rmse(step) / self.rmse("Pareto/NBD")

    def miss(self, step="+ level"):
        return float(self.steps[step].sum() / self.bought.sum() - 1)

    def error_ratio(self, column, truth):
        ours, theirs = (
            np.mean((stage.columns[column].to_numpy() - truth) ** 2)
            for stage in (self.auto, self.textbook)
        )
        return float(ours / theirs)

    def covered(self):
        """Whether the total's interval held, and the share of customers whose own did."""
        total, columns = self.auto.summary["total"], self.auto.columns
        low, high = (columns[f"purchases_{end}"].to_numpy() for end in ("low", "high"))
        own = (low <= self.bought) & (self.bought <= high)
        return total["low"] <= self.bought.sum() <= total["high"], own.mean(), own[high >= 10]


def _steps(stage, shop):
    """The fitted model with its later ideas taken out again."""
    model, final = stage.model, stage.columns["expected_purchases"].to_numpy()

    def purchases(correction):
        simpler = replace(model, forecaster=replace(model.forecaster, correction=correction))
        return forecast_columns(simpler, shop)["expected_purchases"].to_numpy()

    blend, correction = purchases(None), model.forecaster.correction
    recent = purchases(correction and replace(correction, tilt=(0.0, 0.0, 0.0)))
    return {
        "+ blend of models, seasons": blend,
        "+ momentum and habit": recent * blend.sum() / recent.sum(),
        "+ age and spend": final * blend.sum() / final.sum(),
        "+ level": final,
    }


def holdout(data, quick):
    last, others = [], []
    for name, read in datasets.REAL_LOGS.items():
        orders = read(data)
        first, end = orders["date"].min(), orders["date"].max()
        last.append(Case(name, orders, end - timedelta(LAST_DAYS[name]), LAST_DAYS[name]))
        for share in PAST_SHARES[1:2] if quick else PAST_SHARES:
            cutoff = first + timedelta(round((end - first).days * share))
            horizons = sorted({min(horizon, (end - cutoff).days) for horizon in HORIZONS})
            others += [Case(name, orders, cutoff, horizon) for horizon in horizons]
    table(
        "The last days of each log",
        ["Log", "Days", "Pareto/NBD RMSE", "auto RMSE", "Ratio", "Pareto/NBD total", "auto total"],
        [
            [
                *(case.name, case.horizon, f"{case.rmse('Pareto/NBD'):.3f}", f"{case.rmse():.3f}"),
                *(f"{case.ratio():.3f}", f"{case.miss('Pareto/NBD'):+.0%}", f"{case.miss():+.0%}"),
            ]
            for case in last
        ],
    )
    by_log = {name: [case for case in others if case.name == name] for name in LAST_DAYS}
    table(
        "Other cut-offs and horizons",
        ["Log", "Cases", "RMSE ratio", "Worst", "Pareto/NBD total error", "auto total error"],
        [
            [
                *(name, len(cases), _ratio(cases), f"{max(case.ratio() for case in cases):.3f}"),
                *(_miss(cases, "Pareto/NBD"), _miss(cases)),
            ]
            for name, cases in (by_log | {"All": others}).items()
        ],
    )
    table(
        "What each idea gives",
        ["Step", "Last days: RMSE ratio", "total error", "Others: RMSE ratio", "total error"],
        [
            [step, _ratio(last, step), _miss(last, step), _ratio(others, step), _miss(others, step)]
            for step in last[0].steps
        ],
    )
    table(
        "Other answers, over all cases",
        [
            *("Log", "p_buy Brier ratio", "Spend RMSE ratio", "Totals in interval"),
            *("Customers in interval", "Heavy buyers in interval"),
        ],
        [
            _other_answers(name, [case for case in last + others if case.name == name])
            for name in LAST_DAYS
        ],
    )


def _other_answers(name, cases):
    totals, customers, heavy = zip(*(case.covered() for case in cases), strict=True)
    brier = _mean([case.error_ratio("p_buy", case.bought > 0) for case in cases])
    spend = "no amounts"
    if cases[0].spent.any():
        spend = _mean([case.error_ratio("expected_spend", case.spent) ** 0.5 for case in cases])
    shares = f"{np.mean(customers):.0%}", f"{np.concatenate(heavy).mean():.0%}"
    return [name, brier, spend, f"{sum(totals)} of {len(cases)}", *shares]


def _mean(ratios):
    return f"{np.exp(np.mean(np.log(ratios))):.3f}"


def _ratio(cases, step="+ level"):
    return _mean([case.ratio(step) for case in cases])


def _miss(cases, step="+ level"):
    return f"{np.mean([abs(case.miss(step)) for case in cases]):.1%}"
