"""A whole simulated shop: orders, items, traits, activity, a friend network and a coupon."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from regulars.simulation.shop.buying import Habits, draw_offers, rate_lift, with_offers
from regulars.simulation.shop.design import TIER_NAMES, ShopDesign
from regulars.simulation.shop.people import People, draw_people
from regulars.simulation.shop.social import draw_activity

__all__ = ["ShopDesign", "SimulatedShop", "simulate_shop"]

_CATEGORIES = ("tea", "coffee", "cookware", "tableware", "gifts")
_DATE = pl.col("day").cast(pl.Int32).cast(pl.Date).alias("date")


@dataclass(frozen=True)
class SimulatedShop:
    design: ShopDesign
    tables: dict[str, pl.DataFrame]
    """orders, activity, customers, items and, with a coupon, offers, in plain columns."""
    customers: pl.DataFrame
    """The truth on the last day: customer, active, tier (0 is lowest), and the expected_purchases
    and expected_spend at list price over the next 365 days, in that tier and with no reward."""

    @property
    def truth(self) -> dict[str, Any]:
        design = self.design
        needs = [{}, *({"reviews": r, "friends": f} for r, f in design.ladder)]
        return {
            "margin": design.margin,
            "ladder": [{"name": n, "requires": r} for n, r in zip(TIER_NAMES, needs, strict=True)],
            "purchase_sensitivity": design.sensitivity,
            "brought_forward": design.brought_forward,
            "active_customers": self.customers["active"].sum(),
            "expected_purchases": self.customers["expected_purchases"].sum(),
        }

    def profit(self, rewards: pl.DataFrame) -> float:
        """True expected profit of the next 365 days under `rewards`: customer, reward."""
        both = self.customers.join(rewards.select("customer", "reward"), on="customer", how="left")
        reward = both["reward"].fill_null(0).to_numpy()
        added = rate_lift(self.design, both["tier"].to_numpy(), reward) - 1
        sales = both["expected_spend"].to_numpy() * (1 + added * (1 - self.design.brought_forward))
        return float(sales @ (self.design.margin - reward))


def simulate_shop(design: ShopDesign, offers: pl.DataFrame | None = None) -> SimulatedShop:
    """Simulate the shop, with `offers` (customer_id, date, offer) in place of its own coupon.

    A customer gets one offer at most. What happens before the offers does not depend on them, so an
    experiment planned on the early history can be run by simulating again with its assignment.
    """
    rng, offer_rng = np.random.default_rng(design.seed).spawn(2)
    people = draw_people(design, rng)
    items = pl.DataFrame(
        {
            "item_id": [f"SKU-{number:03}" for number in range(60)],
            "category": np.repeat(_CATEGORIES, 12),
            "price": rng.lognormal(np.log(20), 0.5, 60).round(2),
        }
    )
    activity = draw_activity(design, people, items["item_id"], rng)
    habits = Habits.of(design, people, activity)
    first = {"customer": np.arange(design.size), "day": (people.joined - 1).astype(np.int32)}
    usual = pl.concat([pl.DataFrame(first), habits.draw(rng, design.start, design.end, 1)])
    given = draw_offers(design, people, offer_rng) if offers is None else _numbered(offers, people)
    purchases = with_offers(habits, usual, given, offer_rng).sort("day", "customer")

    def named(column: str) -> pl.Expr:
        return pl.lit(people.ids).gather(pl.col(column)).alias(f"{column}_id")

    log = activity.select(
        named("customer"), _DATE, "action", named("other"), "item_id", "rating", "success"
    )
    tables = {
        "orders": _orders(purchases, people, items, np.random.default_rng([design.seed, 1])),
        "activity": log,
        "customers": people.traits.select(people.ids.alias("customer_id"), pl.all()),
        "items": items,
    }
    if given.height:
        tables["offers"] = given.select(named("customer"), _DATE, "offer")
    return SimulatedShop(design, tables, _truth(habits))


def _numbered(offers: pl.DataFrame, people: People) -> pl.DataFrame:
    return offers.select(
        customer=pl.col("customer_id").replace_strict(people.ids, np.arange(len(people.ids))),
        day=pl.col("date").cast(pl.Date).cast(pl.Int32),
        offer="offer",
    )


def _orders(
    purchases: pl.DataFrame, people: People, items: pl.DataFrame, rng: np.random.Generator
) -> pl.DataFrame:
    who, count = purchases["customer"].to_numpy(), purchases.height
    # A stream for each column keeps the early orders the same when later ones are added.
    size, loyalty, choice = rng.spawn(3)
    list_price = (people.basket[who] * size.gamma(6, 1 / 6, count) + 1).round(2)
    discount = (list_price * purchases["offer"].to_numpy()).round(2)
    item = choice.integers(0, items.height, count)
    in_favourite_category = 12 * (who % len(_CATEGORIES)) + item % 12
    item = np.where(loyalty.random(count) < 0.6, in_favourite_category, item)
    return purchases.select(
        order_id=pl.int_range(100_001, 100_001 + count),
        customer_id=people.ids.gather(who),
        date=_DATE,
        item_id=items["item_id"].gather(item),
        amount=(list_price - discount).round(2),
        discount=discount,
        coupon=pl.when(pl.col("offer") > 0).then(
            pl.format("SAVE{}", (100 * pl.col("offer")).round().cast(pl.Int32))
        ),
    )


def _truth(habits: Habits) -> pl.DataFrame:
    people, end = habits.people, habits.design.end
    begins, ends = habits.span(end, end + 365)
    purchases = habits.rate(habits.tiers[end]) * np.maximum(ends - begins, 0)
    return pl.DataFrame(
        {
            "customer": people.ids,
            "active": people.left > end,
            "tier": habits.tiers[end],
            "expected_purchases": purchases,
            "expected_spend": purchases * (people.basket + 1),
        }
    )
