"""Simulated buyers of every repurchase model, with the truth about each."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

import numpy as np
import polars as pl

from regulars.arrays import Floats, Ints
from regulars.tables import day_of


@dataclass(frozen=True, kw_only=True)
class BuyerDesign:
    """Parameters are in days, and named as in the literature."""

    size: int = 10_000
    seed: int = 0
    model: Literal["pareto-nbd", "bg-nbd", "mbg-nbd", "ggompertz-nbd"] = "pareto-nbd"
    r: float = 0.6
    alpha: float = 63.0  # the mean purchase rate is r / alpha at any regularity
    s: float = 0.7  # 0 for customers who never leave
    beta: float = 98.0
    a: float = 0.8
    b: float = 2.4  # BG/NBD's b, or GGompertz/NBD's
    regularity: int = 1
    min_gap: int = 0
    days: int = 730  # of history
    future: int = 365  # days after it, for which the truth is kept
    joining: int | None = None  # the first so many days bring new customers; None for all
    growth: float = 0.0  # of new customers, a year
    peak: float = 1.0  # pace of buying from 20 November to 24 December
    drift: float = 0.0  # standard deviation that a customer's log rate wanders in a year
    effects: tuple[float, float] | None = None  # of the trait `member` on buying and on leaving
    activity: float = 0.0  # mean log-ins a day
    spend: tuple[float, float, float] = (6.0, 4.0, 15.0)  # Gamma-Gamma's p, q and gamma
    last_day: date = date(2025, 9, 30)


@dataclass(frozen=True)
class SimulatedBuyers:
    orders: pl.DataFrame  # customer_id, date, amount
    later_orders: pl.DataFrame  # theirs in the days after `last_day`
    customers: pl.DataFrame  # customer_id, and where simulated member and last_active
    activity: pl.DataFrame | None  # customer_id, date, action
    truth: pl.DataFrame  # customer_id, active, rate, later_purchases


def purchase_times(
    rng: np.random.Generator,
    rate: Floats,
    time: Floats,
    *,
    most: Floats,
    regularity: int = 1,
    pause: float = 0,
    drift: float = 0,
) -> tuple[Ints, Floats]:
    """Who makes each repeat purchase and when, for customers who have `time` and buy `most` times.

    `drift` is the variance that a unit of time adds to the log of the rate.
    """
    who, now = np.arange(len(rate)), np.zeros(len(rate))
    rate = np.maximum(rate, 1e-200)
    buyers, times = [who[:0]], [now[:0]]
    while len(who):
        gap = pause + rng.gamma(regularity, size=len(who)) / (regularity * rate)
        now = now + gap
        bought = (now <= time[who]) & (len(buyers) <= most[who])
        who, now, rate = who[bought], now[bought], rate[bought]
        if drift:
            variance = drift * gap[bought]
            rate = rate * np.exp(rng.normal(-variance / 2, np.sqrt(variance)))
        buyers.append(who)
        times.append(now)
    return np.concatenate(buyers), np.concatenate(times)


def simulate_buyers(design: BuyerDesign) -> SimulatedBuyers:
    """Orders as a shop would export them. Purchases that fall on one day are separate orders."""
    rng, size = np.random.default_rng(design.seed), design.size
    today = day_of(design.last_day)
    days = np.arange(today - design.days + 1, today + design.future + 1)
    arrivals = (1 + design.growth) ** (np.arange(design.joining or design.days) / 365)
    first = np.sort(rng.choice(days[: len(arrivals)], size, p=arrivals / arrivals.sum()))
    member = rng.integers(0, 2, size)
    on_buying, on_leaving = np.exp(np.outer(design.effects or (0, 0), member))
    rate = rng.gamma(design.r, 1 / design.alpha, size) * on_buying
    life, most = _lives(rng, design, on_leaving)

    dates = pl.Series(days).cast(pl.Date).dt
    month_day = (dates.month().cast(pl.Int32) * 100 + dates.day()).to_numpy()
    clock = np.cumsum(np.where((month_day >= 1120) & (month_day <= 1224), design.peak, 1.0))
    opened = clock[first - days[0]]
    who, times = purchase_times(
        rng,
        rate,
        np.interp(first + life, days, clock) - opened,
        most=most,
        regularity=design.regularity,
        pause=design.min_gap,
        drift=design.drift**2 / 365,
    )
    day = np.maximum(days[np.searchsorted(clock, opened[who] + times - 1e-9)], first[who] + 1)
    who, day = np.concatenate([np.arange(size), who]), np.concatenate([first, day])
    made = np.bincount(who[day <= today], minlength=size) - 1

    p, q, gamma = design.spend
    amount = rng.gamma(p, 1 / rng.gamma(q, 1 / gamma, size)[who]).round(2).clip(0.01)
    ids = "c" + pl.int_range(size, eager=True).cast(pl.String).str.zfill(len(str(size)))
    orders = _dated(ids, who, day).with_columns(amount=amount).sort("date", "customer_id", "amount")
    past = pl.col("date") <= design.last_day
    customers = pl.DataFrame({"customer_id": ids} | ({"member": member} if design.effects else {}))
    activity = None
    if design.activity:
        watched = np.minimum(life, today - first)
        visitor = np.repeat(
            np.arange(size), rng.poisson(rng.gamma(1, design.activity, size) * watched)
        )
        visit = first[visitor] + np.ceil(watched[visitor] * rng.random(len(visitor)))
        activity = _dated(ids, visitor, visit.astype(int)).with_columns(action=pl.lit("login"))
        latest = activity.group_by("customer_id").agg(last_active=pl.col("date").max())
        customers = customers.join(latest, "customer_id", "left", maintain_order="left")
    truth = {
        "customer_id": ids,
        "active": (first + life > today) & (made < most),
        "rate": rate,
        "later_purchases": np.bincount(who[day > today], minlength=size),
    }
    return SimulatedBuyers(
        orders.filter(past), orders.filter(~past), customers, activity, pl.DataFrame(truth)
    )


def _lives(rng: np.random.Generator, design: BuyerDesign, pace: Floats) -> tuple[Floats, Floats]:
    """How long each customer stays, and after how many repeat purchases they leave."""
    for_ever: Floats = np.full(design.size, np.inf)
    if design.model in ("bg-nbd", "mbg-nbd"):
        tosses = rng.geometric(rng.beta(design.a, design.b, design.size).clip(1e-12))
        return for_ever, tosses.astype(np.float64) - (design.model == "mbg-nbd")
    hazard = rng.gamma(design.s, 1 / design.beta, design.size) * pace
    life = rng.exponential(size=design.size) / np.maximum(hazard, 1e-200)
    return (np.log1p(life) / design.b if design.model == "ggompertz-nbd" else life), for_ever


def _dated(ids: pl.Series, who: Ints, day: Ints) -> pl.DataFrame:
    return pl.DataFrame({"customer_id": ids.gather(who), "date": pl.Series(day).cast(pl.Date)})
