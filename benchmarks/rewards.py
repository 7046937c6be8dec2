"""Speed of the reward optimiser, and what its advice truly earns on simulated shops."""

import itertools

import numpy as np
import polars as pl

import regulars
from benchmarks.measure import arguments, table, timed
from regulars.simulation.shop import ShopDesign, simulate_shop

SHOPS = {
    "a reward pays": {},
    "a reward pays well": {"sensitivity": 6.0},
    "it pays only higher tiers": {"sensitivity": (1.5, 4.0, 6.0)},
    "30% brought forward": {"sensitivity": 6.0, "brought_forward": 0.3},
    "no response": {"sensitivity": 0.0},
    "too small a response": {"sensitivity": 2.0},
    "all brought forward": {"brought_forward": 1.0},
}


def ten_tiers(seed, structure, demand):
    rng = np.random.default_rng(seed)
    slope = np.sort(rng.uniform(0.025, 0.09, 10))
    base = {
        "linear": 100 * slope + rng.uniform(0.3, 1.2, 10),
        "exponential": np.exp(100 * slope) * rng.uniform(0.1, 0.5, 10),
        "logistic": 100 * slope - rng.uniform(0, 2, 10),
    }[demand]
    tiers = [
        {
            "name": f"Tier {k + 1}",
            "customers": rng.integers(200, 5000),
            "base": base[k],
            "sensitivity": slope[k],
            "influence": rng.uniform(0, 0.6),
        }
        for k in range(10)
    ]
    prices = {"list_price": 100, "unit_cost": 50, "rewards": np.arange(100) * 0.004}
    return {"structure": structure, "demand": demand, "tier": tiers, **prices}


def planned(scenario):
    result, seconds = timed(lambda: regulars.plan_rewards(scenario, report=False), repeats=3)
    return result.summary["rewards"], seconds


def speed(quick):
    rows = []
    for structure in ("nested", "vip"):
        runs = {"none": [], "budget": [], "budget and a rule on all tiers": []}
        shapes = itertools.product(range(1 if quick else 2), ("linear", "exponential", "logistic"))
        for seed, demand in shapes:
            scenario = ten_tiers(seed, structure, demand)
            free = planned(scenario)
            budget = {"budget": free[0]["versus_none"]["reward_cost"]["estimate"] / 2}
            rule = {"coefficients": [1] * 10, "relation": ">=", "bound": 920}
            others = planned(scenario | budget), planned(scenario | budget | {"rule": [rule]})
            for results, run in zip(runs.values(), (free, *others), strict=True):
                results.append(run)
        for name, results in runs.items():
            times = [1000 * seconds for _, seconds in results]
            proved = sum(summary["optimality"] == "proved" for summary, _ in results)
            rows.append([structure, name, np.median(times), max(times), f"{proved}/{len(times)}"])
    title = "plan_rewards on ten tiers and 100 rewards, with its comparisons and what-if"
    table(title, ["influence", "shared limits", "median ms", "slowest ms", "proved best"], rows)


def best_true_profit(shop):
    """Of all ordered plans in whole percent, within the offers, on the shop's true tiers."""
    truth, rewards = shop.customers, np.arange(round(100 * max(shop.design.offers)) + 1) / 100
    nothing = shop.profit(truth.select("customer", reward=0.0))
    gains = [
        [shop.profit(truth.filter(tier=k).select("customer", reward=r)) - nothing for r in rewards]
        for k in range(3)
    ]
    plans = itertools.combinations_with_replacement(range(len(rewards)), 3)
    return nothing + max(sum(gains[k][i] for k, i in enumerate(plan)) for plan in plans)


def advice(quick):
    rows = []
    for name, planted in SHOPS.items():
        for seed in range(1 if quick else 2):
            shop = simulate_shop(ShopDesign(size=50_000, seed=seed, **planted))
            tables = dict(shop.tables)
            result = regulars.run(
                tables.pop("orders"), **tables, margin=0.4, randomised=True, report=False
            )
            summary = result.summary["rewards"]
            nothing = shop.profit(result.customers.with_columns(reward=pl.lit(0.0)))
            possible = best_true_profit(shop) - nothing
            gain = shop.profit(result.customers) - nothing
            plan = " / ".join(f"{tier['reward']:.0%}" for tier in summary["tiers"])
            share = f"{gain / possible:.1%}" if possible > 1e-6 else "no reward pays"
            stated = summary["versus_present"]["gain"]
            claim = f"{stated['low']:,.0f} to {stated['high']:,.0f}" if gain else ""
            rows.append([name, seed, summary["recommendation"], plan, claim, round(gain), share])
    header = ["shop", "seed", "advice", "rewards", "stated gain", "true gain", "of the best"]
    table("Advice of run on simulated shops of 50,000 customers", header, rows)


if __name__ == "__main__":
    options = arguments(__doc__)
    for part in (speed, advice):
        if not options.only or part.__name__ in options.only:
            part(options.quick)
