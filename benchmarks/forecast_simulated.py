"""The forecast against simulated truth."""

from datetime import date

import numpy as np
import polars as pl

import regulars
from benchmarks.measure import table
from regulars.simulation.repurchase import BuyerDesign, simulate_buyers


def _later_days(shop):
    return shop.later_orders.unique(["customer_id", "date"])


def peak():
    """A 2.5-fold holiday peak, seen twice before, forecast from the day before it starts."""
    rows = []
    for seed in range(3):
        design = BuyerDesign(seed=seed, peak=2.5, days=1000, future=35, last_day=date(2025, 11, 19))
        shop = simulate_buyers(design)
        totals = [
            regulars.forecast(shop.orders, horizon=35, model=model).summary["forecast"]["total"]
            for model in ("pareto-nbd", "auto")
        ]
        actual = len(_later_days(shop))
        rows.append([seed, actual, *(f"{t['estimate'] / actual - 1:+.1%}" for t in totals)])
    table("Total of a holiday peak", ["Seed", "Purchases", "Pareto/NBD", "auto"], rows)


def activity():
    shop = simulate_buyers(BuyerDesign(activity=0.05))
    active, rows = shop.truth["active"].to_numpy(), []
    for name, evidence in {
        "Purchases alone": {},
        "Last-active dates": {"customers": shop.customers},
        "Log of log-ins": {"activity": shop.activity},
    }.items():
        chance = regulars.forecast(shop.orders, **evidence).customers["p_active"].to_numpy()
        rows.append([name, float(np.mean((chance - active) ** 2)), float(chance.mean())])
    title = f"p_active where {active.mean():.1%} are active"
    table(title, ["Evidence", "Brier score", "Mean"], rows)


def coverage(quick):
    """Shops of several sizes and kinds, none seasonal."""
    held = {model: [] for model in ("pareto-nbd", "auto")}
    for seed in range(20 if quick else 200):
        horizon = (91, 364)[seed % 2]
        design = BuyerDesign(
            size=(500, 1500, 4000)[seed % 3],
            seed=seed,
            future=horizon,
            s=(0.3, 0.7, 0.7, 1.5, 0.7)[seed % 5],
            joining=90 if seed % 7 == 0 else None,
        )
        shop = simulate_buyers(design)
        later = _later_days(shop)
        week = (later["date"].cast(pl.Int32) - pl.Series([design.last_day]).cast(pl.Int32) - 1) // 7
        weekly = np.bincount(week, minlength=horizon // 7)
        for model, found in held.items():
            summary = regulars.forecast(
                shop.orders, horizon=horizon, model=model, until=design.last_day
            ).summary["forecast"]
            total, spend, ahead = summary["total"], summary["spend"], summary["ahead"]
            found.append(
                [
                    total["low"] <= len(later) <= total["high"],
                    spend["low"] <= shop.later_orders["amount"].sum() <= spend["high"],
                    np.mean((ahead["low"] <= weekly) & (weekly <= ahead["high"])),
                ]
            )
    table(
        f"Truths inside the 90% interval, over {len(held['auto'])} simulated shops",
        ["Model", "Total purchases", "Total spend", "Weekly purchases"],
        [[model, *(f"{x:.1%}" for x in np.mean(found, axis=0))] for model, found in held.items()],
    )
