"""What the customer list of `run` holds beyond the stages' own columns."""

import numpy as np
import polars as pl

from regulars.arrays import Floats
from regulars.history import rfm
from regulars.phrases import count, listing
from regulars.pipeline.actions import ACTIONS, habits, suggest_actions
from regulars.pipeline.answers import Answers
from regulars.pipeline.handover import Section, Stage, Tiering
from regulars.pipeline.tiers import TierModel, tiering

_VALUES = ("expected_purchases", "expected_spend")


def tiering_or_one(answers: Answers, model: TierModel | None) -> Tiering:
    """Where the data could not support a ladder, everyone is in a single tier."""
    if model:
        return tiering(model, answers.shop)
    answers.customers = answers.customers.with_columns(tier=pl.lit("Member"))
    return Tiering(("Member",), lambda _: np.zeros(len(answers.shop.ids), dtype=np.int8))


def finish_list(answers: Answers, present: Floats) -> None:
    """Add the reward where none was chosen, the RFM group, the action and each tier's value."""
    shop, customers = answers.shop, answers.customers
    if "reward" not in customers.columns:
        customers = customers.with_columns(reward=present)
    size = customers.height
    habit = habits(shop.purchases, shop.today, customers.get_column("p_active", default=None), size)
    progress = customers.get_column("next_tier_progress", default=None)
    if progress is not None:
        progress = progress.set(customers["next_tier"].fill_null("") == "", 0)
    answers.customers = customers.with_columns(
        rfm(shop.purchases, size, shop.today)["rfm_group"], *suggest_actions(habit, progress)
    )
    answers.add("actions", Stage(actions_section(totals(answers.customers, "action")), None))
    if "tiers" in answers.summary:
        values = totals(answers.customers, "tier")
        for rung in answers.summary["tiers"]["ladder"]:
            rung |= values.get(rung["name"], {})


def totals(customers: pl.DataFrame, by: str) -> dict[str, Section]:
    """Customers and forecast totals for each value of a column."""
    # Summing each part apart keeps the last digits the same from run to run.
    values = [name for name in _VALUES if name in customers.columns]
    parts = customers.select(by, *values).partition_by(by, as_dict=True)
    return {
        str(key): {"customers": part.height} | {name: part[name].sum() for name in values}
        for (key,), part in parts.items()
    }


def actions_section(by_action: dict[str, Section]) -> Section:
    groups: list[Section] = [
        {"action": action} | by_action[action] for action in ACTIONS if action in by_action
    ]
    said = (ACTIONS[g["action"]].format(count(g["customers"], "customer")) for g in groups)
    return {
        "groups": groups,
        "answer": f"{listing(said).capitalize()}.",
        "trust": "Actions are rules of thumb from the forecast, not measured effects.",
    }
