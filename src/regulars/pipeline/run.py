"""The whole job: the four stages in order, each fed by those before it."""

from functools import partial
from typing import Any

import numpy as np

from regulars import progress
from regulars.arrays import Floats
from regulars.errors import NotEnoughData
from regulars.options.common import MarginOptions
from regulars.options.declare import Source
from regulars.options.experiment import ExperimentOptions
from regulars.options.forecast import ForecastOptions
from regulars.options.reading import InterestOptions
from regulars.options.response import ResponseOptions, ResponseShopOptions
from regulars.options.rewards import RewardOptions
from regulars.options.tiers import TierOptions, TierShopOptions
from regulars.pipeline.answers import Answers
from regulars.pipeline.customer_list import finish_list, tiering_or_one
from regulars.pipeline.engine import on_shop
from regulars.pipeline.experiment import size_shop_experiment
from regulars.pipeline.handover import Demand, Tiering
from regulars.pipeline.output.result import Result
from regulars.pipeline.response import response_shop
from regulars.pipeline.rewards import reward_shop
from regulars.pipeline.settings import Settings
from regulars.pipeline.single import add_forecast
from regulars.pipeline.tiers import (
    PresentLadder,
    present_rewards,
    read_present,
    tier_numbers,
    tier_shop,
)
from regulars.tables import Shop

_UNSETTLED = ("uncertain", "inconclusive", "untested", "too early")
"""Reasons for keeping the rewards that a further test could remove."""


def run(orders: Source = None, **options: Any) -> Result:
    """A forecast for each customer, a tier ladder, the response to offers and advice on rewards.

    Takes the options of `regulars run` as keywords, such as `margin=0.35` and `activity=frame`.
    A stage that the data cannot support is skipped, with its reason in `summary["skipped"]`.
    """
    settings = Settings.gather("run", options, orders=orders)
    return on_shop(partial(_run, read_present(settings[TierShopOptions])), settings)


def _run(present_ladder: PresentLadder | None, answers: Answers) -> Result:
    answers.models["present_ladder"] = present_ladder
    present = present_rewards(present_ladder, answers.shop)
    with answers.unless_unsupported("forecast"), progress.step("Forecasting"):
        add_forecast(answers)
    tiers = add_tiers(answers, present_ladder)
    demand = _add_response(answers, tiers)
    with answers.unless_unsupported("rewards"):
        _add_rewards(answers, tiers, present, demand)
    is_unsettled = answers.summary.get("rewards", {}).get("reason") in _UNSETTLED
    if is_unsettled or demand is None or demand.verdict != "measured":
        _add_experiment(answers)
    finish_list(answers, present)
    return answers.result()


def add_tiers(answers: Answers, present: PresentLadder | None) -> Tiering:
    settings, model = answers.settings, None
    with answers.unless_unsupported("tiers"), progress.step("Finding tiers"):
        options = settings[TierShopOptions], settings[TierOptions], settings[InterestOptions]
        model = answers.add("tiers", tier_shop(answers.shop, *options, answers.seed, present))
    return tiering_or_one(answers, model)


def _add_response(answers: Answers, tiers: Tiering) -> Demand | None:
    options = answers.settings[ResponseShopOptions], answers.settings[ResponseOptions]
    demand = None
    with answers.unless_unsupported("response"), progress.step("Measuring the response"):
        stage, demand = response_shop(answers.shop, tiers, *options, answers.seed)
        answers.add("response", stage)
    return demand


def _add_experiment(answers: Answers) -> None:
    """Size the test that would settle the rewards."""
    margin, window = answers.settings[MarginOptions].margin, answers.settings[ResponseShopOptions]
    plan = {"worthwhile": False, "next": "Run this again once the shop has more customers."}
    with answers.unless_unsupported("experiment"):
        plan = size_shop_experiment(answers.shop, ExperimentOptions(), margin, window.offer_window)
        answers.summary["experiment"] = plan
    if not plan["worthwhile"]:
        # The stages would each advise a test that this shop is too small for.
        for name in {"response", "rewards"} & answers.summary.keys():
            answers.summary[name]["next"] = plan["next"]


def _add_rewards(answers: Answers, tiers: Tiering, present: Floats, demand: Demand | None) -> None:
    customers, margin = answers.customers, answers.settings[MarginOptions].margin
    if answers.shop.purchases.amount is None:
        raise NotEnoughData(
            "The orders have no amounts, so a reward's profit cannot be worked out."
        )
    if margin is None:
        raise NotEnoughData(
            "A margin is needed to choose rewards: the share of the list price that is left after "
            "the cost of goods. Run again with it, such as --margin 0.35."
        )
    if "expected_spend" not in customers.columns:
        raise NotEnoughData("Rewards are chosen from the forecast of spend, and there is none.")
    spend = customers["expected_spend"].to_numpy() / _share_paid(answers.shop, present)
    tier, buying = tier_numbers(customers["tier"], tiers.names), customers["p_buy_30"].to_numpy()
    options, horizon = answers.settings[RewardOptions], answers.settings[ForecastOptions].horizon
    stage = reward_shop(
        *(tiers.names, tier, spend, present, buying, demand, margin, options, answers.seed),
        ids=answers.shop.ids,
        horizon=horizon,
        currency=answers.shop.currency,
    )
    answers.add("rewards", stage)


def _share_paid(shop: Shop, present: Floats) -> Floats:
    """What each customer pays of the list price: as their orders show, or else by their reward."""
    purchases = shop.purchases
    if purchases.amount is None or purchases.discount is None:
        return 1 - present
    paid = np.bincount(purchases.customer, purchases.amount)
    return paid / (paid + np.bincount(purchases.customer, purchases.discount))
