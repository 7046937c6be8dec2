"""Rewards for a shop's customers, from the forecast, the tiers and the response to offers."""

from dataclasses import dataclass, replace

import msgspec
import numpy as np
import polars as pl

from regulars import progress
from regulars.arrays import Floats, Ints
from regulars.errors import NotEnoughData
from regulars.options.rewards import RewardOptions
from regulars.phrases import percent
from regulars.pipeline.handover import Demand, Stage
from regulars.pipeline.rewards import wording
from regulars.pipeline.rewards.scenario_file import scenario_text
from regulars.pipeline.rewards.summary import reward_summary
from regulars.rewards.accounts import Accounts
from regulars.rewards.advice import advise
from regulars.rewards.control import in_control
from regulars.rewards.evidence import assumptions
from regulars.rewards.groups import grouped_tiers
from regulars.rewards.scenario import MOST_DRAWS, MOST_VIP_REWARDS, Draws, Measured, Scenario
from regulars.rewards.what_if import assume

_LARGEST_UNTESTED_REWARD = 0.5


@dataclass(frozen=True, kw_only=True)
class RewardModel:
    names: tuple[str, ...]
    rewards: tuple[float, ...] | None
    """By tier; None where the advice is to keep the present ones."""
    what_if: tuple[float, ...] | None
    control_share: float
    seed: int


def reward_shop(
    names: tuple[str, ...],
    tier: Ints,
    spend: Floats,
    present: Floats,
    buying: Floats,
    demand: Demand | None,
    margin: float,
    options: RewardOptions,
    seed: int,
    *,
    ids: pl.Series,
    horizon: int,
    currency: str | None = None,
) -> Stage[RewardModel]:
    """Advice on each tier's reward, each customer's reward, and the scenario behind them.

    Arrays are (customers,): the tier, expected list-price spend over `horizon` days, the present
    reward, and the chance of buying in 30 days, on which an assumed sensitivity builds.
    """
    usable = ("measured", "model-dependent") if options.accept_model_dependent else ("measured",)
    if demand is None or demand.verdict not in usable or options.assume_sensitivity is not None:
        demand = None
    with progress.step("Choosing rewards"):
        log_odds = _log_odds(buying) if demand is None else demand.log_odds
        scenario = Scenario(
            structure=options.influence_structure,
            demand="fitted",
            list_price=1.0,
            margin=margin,
            horizon=horizon,
            currency=currency,
            rewards=_allowed_rewards(demand, margin, options),
            ordered=options.ordered_rewards,
            max_step=options.max_step,
            budget=options.budget,
            tier=grouped_tiers(names, tier, spend, present, log_odds),
        )
        if demand is not None:
            scenario = _with_response(scenario, demand)
        scenario = assume(scenario, options.assume_sensitivity, options.assume_influence)
        accounts = Accounts.of(scenario)
        advice = advise(accounts)
        # The customer list goes to a mailing tool, where no label follows it.
        if what_if := bool(assumptions(scenario)):
            advice = replace(advice, reason="what-if")
        summary = reward_summary(accounts, advice)

    plan = tuple(row["best_reward"] for row in summary["tiers"])
    model = RewardModel(
        names=names,
        rewards=plan if advice.change else None,
        what_if=plan if what_if else None,
        control_share=options.control_share if advice.change else 0.0,
        seed=seed,
    )
    scored = score_rewards(model, tier, present, ids=ids)
    summary["control"] = scored.summary["control"]
    if advice.change:
        summary["next"] = scored.summary["next"]
    return Stage(summary, model, scored.columns, {"scenario.toml": scenario_text(scenario)})


def score_rewards(
    model: RewardModel, tier: Ints, present: Floats, *, ids: pl.Series
) -> Stage[RewardModel]:
    """A saved plan applied to each customer's tier of today."""
    columns = pl.DataFrame({"reward": present}, {"reward": pl.Float64})
    control = None
    if model.rewards is not None:
        held = in_control(ids.to_list(), model.control_share, model.seed)
        new = np.take(model.rewards, tier)
        columns = pl.DataFrame(
            {
                "reward": new,
                "present_reward": present,
                "control": held,
                "reward_to_give": np.where(held, present, new),
            }
        )
        control = {"share": model.control_share, "customers": int(held.sum())}
    if model.what_if is not None:
        columns = columns.with_columns(what_if_reward=np.take(model.what_if, tier))
    customers = np.bincount(tier, minlength=len(model.names))
    means = np.bincount(tier, present, len(model.names)) / np.maximum(customers, 1)
    rewards = model.rewards or means.round(12).tolist()
    figures = {
        "recommendation": "keep" if model.rewards is None else "change",
        "what_if": model.what_if is not None,
        "tiers": [
            {"name": name, "customers": int(size), "price": round(1 - r, 12), "reward": r}
            for name, size, r in zip(model.names, customers, rewards, strict=True)
        ],
        "control": control,
    }
    return Stage(figures | wording.saved_plan(figures), model, columns)


def _log_odds(chance: Floats) -> Floats:
    chance = np.clip(chance, 1e-9, 1 - 1e-9)
    return np.log(chance / (1 - chance))


def _allowed_rewards(
    demand: Demand | None, margin: float, options: RewardOptions
) -> tuple[float, ...]:
    cap = options.max_reward
    if demand is not None:
        low, high = demand.offer_range
    else:
        low, high = 0.0, min(margin, _LARGEST_UNTESTED_REWARD) if cap is None else cap
    grid = np.arange(0, 1, options.reward_step).round(10)
    allowed = grid[(grid >= low - 1e-9) & (grid <= min(high, 1 if cap is None else cap) + 1e-9)]
    if len(allowed) > MOST_VIP_REWARDS and options.influence_structure == "vip":
        raise NotEnoughData(
            f"VIP influence takes at most {MOST_VIP_REWARDS} rewards, not {len(allowed)}. Lower "
            "--max-reward or raise --reward-step."
        )
    if not len(allowed):
        raise NotEnoughData(
            f"The offers ran from {percent(low)} to {percent(high)}, and no allowed reward lies "
            "between. Raise --max-reward or lower --reward-step."
        )
    return tuple(allowed.tolist())


def _with_response(scenario: Scenario, demand: Demand) -> Scenario:
    """Until it is known what share of the added purchases lasts, the plan supposes that all do, and
    its interval runs from none to all. A cut can then be advised, but no rise."""
    lasting = round(float(demand.lasting), 4) if demand.lasting_is_measured else None
    count = len(demand.lasting_draws)
    none_or_all: Floats = np.resize([0.0, 1.0], count)
    draws = Draws(
        lasting=_kept(none_or_all if lasting is None else demand.lasting_draws),
        bend=_kept(np.broadcast_to(demand.bend_draws, count)),
        sensitivity=tuple(_kept(values) for values in demand.sensitivity_draws.T),
    )
    measured = Measured(
        verdict="measured" if demand.verdict == "measured" else "model-dependent",
        offer_range=(float(demand.offer_range[0]), float(demand.offer_range[1])),
        sensitivity=tuple(demand.sensitivity.round(4).tolist()),
        bend=round(demand.bend, 4),
        lasting=lasting,
        draws=draws,
    )
    pairs = zip(scenario.tier, measured.sensitivity, strict=True)
    tiers = tuple(msgspec.structs.replace(tier, sensitivity=value) for tier, value in pairs)
    return msgspec.structs.replace(scenario, tier=tiers, lasting=lasting, measured=measured)


def _kept(draws: Floats) -> tuple[float, ...]:
    """As the scenario file holds them, so that `rewards` on that file gives the same answer."""
    return tuple(draws[:MOST_DRAWS].round(3).tolist())
