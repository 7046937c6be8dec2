"""A result for each command and option that changes the report's shape, each made once."""

from functools import cache

import numpy as np
import polars as pl

import regulars
from regulars.simulation.shop import ShopDesign, simulate_shop

MARKUP = (
    "<img src=x onerror=alert(1)>",
    "</script><b>bold</b>",
    "<a href='https://example.com'>a</a>",
    '$x$ %{y} &amp; "q"',
)
_NUMBER = pl.col("customer_id").rank("dense")
_GROUP = pl.lit(pl.Series(MARKUP)).gather(_NUMBER % len(MARKUP))


@cache
def orders(size):
    return simulate_shop(ShopDesign(size=size, seed=1)).tables["orders"]


@cache
def table():
    """Customers who buy more often with more reviews, and with a larger random offer."""
    rng, size = np.random.default_rng(0), 1500
    reviews, friends, age = rng.poisson(3, size), rng.poisson(2, size), rng.normal(40, 10, size)
    offer = rng.choice([0, 0.1, 0.2], size)
    bought = rng.logistic(size=size) < -2 + 0.3 * reviews + (friends > 2) + 5 * offer
    return pl.DataFrame(
        {
            "reviews": reviews,
            "friends": friends,
            "age": age.round(),
            "offer": offer,
            "bought": bought.astype(int),
            "category": np.where(bought, rng.choice(MARKUP[:2], size), "none"),
            "region": rng.choice(MARKUP, size),
        }
    )


def scenario(names=("Member", "Silver", "Gold"), **more):
    tiers = [
        {"name": name, "customers": 1000 // (k + 1), "base": 2.0 + 2 * k, "sensitivity": 0.05}
        for k, name in enumerate(names)
    ]
    return {"demand": "logistic", "list_price": 100.0, "tier": tiers, **more}


def _tiers(**options):
    defaults = {"outcome": "bought", "by": "reviews,friends", "features": "reviews,friends,age"}
    return regulars.fit_tiers(table(), **defaults | {"bootstrap": 3} | options)


def _buyers_only(**options):
    hidden = table().with_columns(offer=pl.when(pl.col("bought") == 1).then("offer"))
    return regulars.fit_response(
        hidden, outcome="bought", offer="offer", features="reviews,friends", **options
    )


def _marked_shop():
    """Markup in the ids, a column's name, the groups and the present tiers."""
    marked = orders(600).with_columns(
        _GROUP.alias(MARKUP[0]),
        customer_id=MARKUP[1] + _NUMBER.cast(pl.String),
    )
    ladder = [
        {"name": MARKUP[2]},
        {"name": MARKUP[3], "reward": 0.05, "requires": {"purchases": 3}},
    ]
    return regulars.run(
        marked,
        margin=0.4,
        bootstrap=0,
        group_by=MARKUP[0],
        current_ladder={"tier": ladder},
        name_customers=3,
    )


_CASES = {
    "demo": lambda: regulars.demo(size=6000),
    "fifty customers": lambda: regulars.run(orders(50)),
    "five customers": lambda: regulars.run(orders(5), margin=0.4),
    "no amounts": lambda: regulars.run(orders(600)["customer_id", "date"], bootstrap=0),
    "one tier": lambda: regulars.run(orders(600), tiers=1, margin=0.4, bootstrap=0),
    "what-if": lambda: regulars.run(orders(600), margin=0.4, assume_sensitivity=8, bootstrap=0),
    "marked shop": _marked_shop,
    "named model": lambda: regulars.forecast(orders(600), model="bg-nbd"),
    "covariates": lambda: regulars.forecast(
        orders(600).with_columns(_GROUP.alias("region")), covariates="region"
    ),
    "promotion": lambda: regulars.forecast(
        orders(600),
        promotions=pl.DataFrame(
            {"start": ["2025-03-01"], "end": ["2025-03-20"], "name": MARKUP[:1]}
        ),
    ),
    "three days ahead": lambda: regulars.forecast(orders(600), horizon=3),
    "scored orders": lambda: regulars.score(result("what-if"), orders(600)),
    "tiers": _tiers,
    "raw tiers": lambda: _tiers(raw=True),
    "automatic tiers": lambda: _tiers(tiers="auto"),
    "points": lambda: _tiers(rule="hyperplane"),
    "marked categories": lambda: _tiers(outcome="category", features="reviews,region"),
    "scored table": lambda: regulars.score(result("tiers"), table()),
    "marked response": lambda: regulars.fit_response(
        table(), outcome="bought", offer="offer", randomised=True, tier_column="region"
    ),
    "npm by group": lambda: _buyers_only(method="npm", offer_depends_on="region"),
    "em on a curve": lambda: _buyers_only(method="em", offer_depends_on="age"),
    "marked scenario": lambda: regulars.plan_rewards(
        scenario(MARKUP, unit_cost=55.0, rewards=[0.0, 0.05, 0.1, 0.2])
    ),
    "revenue at any price": lambda: regulars.plan_rewards(
        scenario(objective="revenue", price_range=[20.0, 130.0])
    ),
}
NAMES = list(_CASES)


@cache
def result(name):
    return _CASES[name]()
