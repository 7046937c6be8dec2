"""Speed of the reward optimiser, and what its advice truly earns on simulated shops."""

import itertools
from contextlib import contextmanager, nullcontext
from unittest.mock import patch

import numpy as np

import regulars
from benchmarks.measure import run_parts, table, timed
from regulars.simulation.shop import ShopDesign, simulate_shop

STRAIGHT = "the lift is a straight line"
SHOPS = {
    "a reward pays": {},
    "a reward pays well": {"sensitivity": 6.0},
    "it pays only higher tiers": {"sensitivity": (1.5, 4.0, 6.0)},
    "30% brought forward": {"sensitivity": 6.0, "brought_forward": 0.3},
    STRAIGHT: {"sensitivity": 7.0},
    "one size of offer": {"offers": (0.0, 0.2)},
    "a reward barely pays": {"sensitivity": 3.2},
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


def speed(given):
    rows = []
    for structure in ("nested", "vip"):
        runs = {"none": [], "budget": [], "budget and a rule on all tiers": []}
        shapes = itertools.product(
            range(1 if given.quick else 2), ("linear", "exponential", "logistic")
        )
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


@contextmanager
def straight_lift():
    """Shops simulated within have a lift of 1 + sensitivity × offer, which no fitted curve is."""

    def lift(design, tier, offer):
        return 1 + design.sensitivity * offer

    shop = "regulars.simulation.shop"
    with patch(f"{shop}.rate_lift", lift), patch(f"{shop}.buying.rate_lift", lift):
        yield


def advised(shop):
    tables = dict(shop.tables)
    options = {"margin": shop.design.margin, "randomised": True, "report": False}
    return regulars.run(tables.pop("orders"), **tables, **options)


def true_gain(shop, result):
    return shop.profit(result.customers) - shop.profit(result.customers.with_columns(reward=0.0))


def possible_gain(shop):
    """Of the best whole percent, within the offers, for each of the shop's true tiers."""
    rewards = np.arange(round(100 * max(shop.design.offers)) + 1) / 100
    tiers = shop.customers.partition_by("tier")
    profits = np.array([[shop.profit(t.with_columns(reward=r)) for r in rewards] for t in tiers])
    return (profits.max(axis=1) - profits[:, 0]).sum()


def trials(planted, seeds):
    """Changes advised, shares earned of the best gain, and intervals that held the true gain."""
    changes, shares, held = 0, [], 0
    for seed in range(seeds):
        shop = simulate_shop(ShopDesign(size=50_000, seed=seed, **planted))
        result = advised(shop)
        summary, gain = result.summary["rewards"], true_gain(shop, result)
        if (possible := possible_gain(shop)) > 1e-6:
            shares.append(gain / possible)
        if summary["recommendation"] == "change":
            changes += 1
            # Intervals take the forecast as given, so the true gain is put on its scale.
            gain *= summary["present_objective"] / (shop.profit(result.customers) - gain)
            stated = summary["versus_present"]["gain"]
            held += stated["low"] <= gain <= stated["high"]
    earned = [f"{np.mean(shares):.1%}", f"{min(shares):.1%}"] if shares else ["none pays", ""]
    return [f"{changes}/{seeds}", *earned, f"{held}/{changes}" if changes else ""]


def advice(given):
    rows = []
    for name, planted in SHOPS.items():
        with straight_lift() if name == STRAIGHT else nullcontext():
            rows.append([name, *trials(planted, 1 if given.quick else 5)])
    header = ["shop", "advised a change", "share of the best gain", "worst", "interval held"]
    table("Advice of run on simulated shops of 50,000 customers", header, rows)


if __name__ == "__main__":
    run_parts(__doc__, speed, advice)
