"""The coupon test that would measure the response: its plan, and its random assignment."""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import polars as pl

from regulars.arrays import Floats, Ints
from regulars.errors import InputError, NotEnoughData
from regulars.options.experiment import ExperimentOptions
from regulars.phrases import count
from regulars.pipeline.handover import Section, Tiering
from regulars.pipeline.response.plan_wording import instructions, plan_sentences
from regulars.response.experiment import arm_size, assign, detectable_rate
from regulars.rewards.accounts import break_even_lift
from regulars.tables import Shop, date_of

MOST_ARMS = 10
_REHEARSALS = 3
"""The buying rate is that of up to this many past windows."""


def size_shop_experiment(
    shop: Shop, options: ExperimentOptions, margin: float | None, window: int = 30
) -> Section:
    """The arms, the customers needed for each, the duration and the expected cost."""
    offers = _offers(options, margin)
    eligible = int((_recent_purchases(shop, shop.today, options.bought_within) > 0).sum())
    if eligible < 2 * len(offers):
        raise NotEnoughData(
            f"Only {count(eligible, 'customer')} bought in the last "
            f"{count(options.bought_within, 'day')}: too few to split into {len(offers)} groups."
        )
    usual = _usual(shop, options.bought_within, window)
    lifted = min(usual.rate * (1 + options.lift), (1 + usual.rate) / 2)
    needed = arm_size(usual.rate, lifted, options.power)
    size = min(options.arm_size or needed, eligible // len(offers))
    sales = None if usual.spend is None else size * usual.spend
    start = _start(shop, options)
    detectable = detectable_rate(usual.rate, size, options.power)
    # Without a margin, a rise by half stands for one that would pay.
    paying = max(options.lift, _break_even(offers[-1], margin) or 0.5)
    plan: Section = {
        "arms": [
            {
                "offer": offer,
                "customers": size,
                "cost": None if sales is None else sales * offer,
                "break_even_lift": _break_even(offer, margin),
            }
            for offer in offers
        ],
        "margin": margin,
        "needed_per_arm": needed,
        "eligible": eligible,
        "too_small": eligible // len(offers) < needed,
        "buying_rate": usual.rate,
        "target_rate": lifted,
        "detectable_rate": detectable,
        "worthwhile": size >= needed or (detectable or np.inf) <= usual.rate * (1 + paying),
        "power": options.power,
        "window": window,
        "duration": 3 * window,
        "start": start.isoformat(),
        "first_reading": (start + timedelta(window)).isoformat(),
        "final_reading": (start + timedelta(3 * window)).isoformat(),
        "expected_cost": None if sales is None else sales * sum(offers),
    }
    return plan | plan_sentences(plan)


def plan_shop_experiment(
    shop: Shop,
    tiering: Tiering,
    options: ExperimentOptions,
    margin: float | None,
    seed: int,
    window: int = 30,
) -> tuple[Section, pl.DataFrame]:
    """The plan, and the table that `--offers` reads back as random."""
    plan = size_shop_experiment(shop, options, margin, window)
    offers = np.array([arm["offer"] for arm in plan["arms"]])
    recent = _recent_purchases(shop, shop.today, options.bought_within)
    eligible = np.flatnonzero(recent)
    tier = tiering.on(shop.today)[eligible]
    size, rng = plan["arms"][0]["customers"], np.random.default_rng(seed)
    chosen, arm = assign(tier, recent[eligible], len(offers), size, rng)
    table = pl.DataFrame({"customer_id": shop.ids.gather(eligible[chosen])}).with_columns(
        date=_start(shop, options),
        offer=offers[arm],
        tier=pl.Series(tiering.names).gather(tier[chosen]),
        assignment=pl.lit("random"),
    )
    plan["tiers"] = [
        {"name": name, "customers": np.bincount(arm[tier[chosen] == k], None, len(offers)).tolist()}
        for k, name in enumerate(tiering.names)
    ]
    plan["next"] = instructions(plan)
    return plan, table.sort("customer_id")


def _offers(options: ExperimentOptions, margin: float | None) -> list[float]:
    """No offer, then the arms. No reward above about half the margin is likely to be the best."""
    if not options.arms:
        step = 5 if (margin or 0.2) >= 0.2 else 1
        top = max(int(50 * (margin or 0.2) / step + 1e-9), 1)
        return sorted({0.0, top // 2 * step / 100, top * step / 100})
    offers = sorted({0.0, *options.arms})
    if not 2 <= len(offers) <= MOST_ARMS + 1 or not all(0 <= offer < 1 for offer in offers):
        raise InputError(
            f"--arms takes 1 to {MOST_ARMS} offers between 0 and 1, such as 0.05,0.1 for 5% and "
            "10% off. The control group is added."
        )
    return offers


def _break_even(offer: float, margin: float | None) -> float | None:
    return None if margin is None else break_even_lift(margin, 0.0, offer)


def _start(shop: Shop, options: ExperimentOptions) -> date:
    if options.start is not None and options.start <= date_of(shop.today):
        raise InputError(
            f"--start must be after {date_of(shop.today)}, the last day of the orders: the groups "
            "are drawn using purchases up to then."
        )
    return options.start or date_of(shop.today + 1)


def _recent_purchases(shop: Shop, day: int, days: int, weights: Floats | None = None) -> Ints:
    """Each customer's purchases, or their sum of `weights`, in the `days` up to `day`."""
    purchases = shop.purchases
    inside = (purchases.day > day - days) & (purchases.day <= day)
    return np.bincount(
        purchases.customer[inside], None if weights is None else weights[inside], len(shop.ids)
    )


@dataclass(frozen=True)
class _Usual:
    """What an eligible customer does in a window with no test."""

    rate: float  # the chance of buying
    spend: float | None  # at list price


def _usual(shop: Shop, bought_within: int, window: int) -> _Usual:
    """From the last few windows, each with the customers who would have been eligible for it."""
    amount, discount = shop.purchases.amount, shop.purchases.discount
    price = amount if amount is None or discount is None else amount + discount
    customers, buyers, spend = 0, 0, 0.0
    for end in range(shop.today, shop.today - _REHEARSALS * window, -window):
        eligible = _recent_purchases(shop, end - window, bought_within) > 0
        spent = _recent_purchases(shop, end, window, price)[eligible]
        customers, buyers = customers + len(spent), buyers + int((spent > 0).sum())
        spend += float(spent.sum())
    if not customers:
        raise NotEnoughData(f"Sizing a test takes more than {count(window, 'day')} of orders.")
    if not buyers:
        raise NotEnoughData(
            f"No earlier customer bought in the last {count(_REHEARSALS * window, 'day')}, "
            "so there is no buying rate from which to size a test."
        )
    return _Usual(
        min(buyers, customers - 0.5) / customers, None if price is None else spend / customers
    )
