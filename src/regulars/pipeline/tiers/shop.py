"""The ladder inside `run`: learnt on the shop's past, and applied today."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from regulars.arrays import Ints
from regulars.history import SOCIAL
from regulars.options.reading import InterestOptions
from regulars.options.tiers import TierOptions, TierShopOptions
from regulars.pipeline.handover import Section, Stage, Tiering
from regulars.pipeline.tiers import summary, wording
from regulars.pipeline.tiers.fitting import counts_of, milp_of, task_of
from regulars.pipeline.tiers.model import TierModel, model_of
from regulars.pipeline.tiers.past import Past, past_of
from regulars.pipeline.tiers.present import PresentLadder, present_tiers
from regulars.pipeline.tiers.shop_measures import measures_on, offered_measures
from regulars.pipeline.tiers.standing import standing
from regulars.tables import Shop, date_of
from regulars.tiers.study import Study, study
from regulars.tiers.trial import Rivals

_FROM_ACTIVITY = (*SOCIAL, "rating_of_items", "days_since_seen")


def tier_shop(
    shop: Shop,
    asked: TierShopOptions,
    options: TierOptions,
    interest: InterestOptions,
    seed: int,
    present: PresentLadder | None = None,
) -> Stage[TierModel]:
    """`present` is the shop's own ladder, from `read_present`, to be judged beside the new one."""
    model, section = _fit(shop, asked, options, interest, seed, present)
    columns = shop_standing(model, shop, present)
    tier = tier_numbers(columns["tier"], model.rule.names)
    section["ladder"] = summary.rungs(model.rule, tier, section["ladder"])
    if present:
        now = tier_numbers(columns["present_tier"], present.rule.names)
        fitted = section["present"]["ladder"]
        section["present"] |= summary.moves(present, now, model.rule, tier, fitted)
    return Stage(wording.explained(section, []), model, columns)


def score_shop(
    model: TierModel, shop: Shop, present: PresentLadder | None = None
) -> Stage[TierModel]:
    columns = shop_standing(model, shop, present)
    sizes = [int((columns["tier"] == name).sum()) for name in model.rule.names]
    return Stage(summary.of_scoring(model, sizes), model, columns)


def shop_standing(
    model: TierModel, shop: Shop, present: PresentLadder | None = None
) -> pl.DataFrame:
    """Today's tier, next_tier, lacks, next_tier_progress and, with a present ladder, present_tier.

    A customer's row depends on their own purchases and activity alone.
    """
    table = measures_on(shop, shop.today, model.window_days, model.rule.measures, "The ladder")
    columns = standing(model.rule, table)
    if present is None:
        return columns
    now = present_tiers(present, shop, shop.today)
    return columns.with_columns(present_tier=pl.Series(present.rule.names).gather(now))


def tiering(model: TierModel, shop: Shop) -> Tiering:
    def on(day: int) -> Ints:
        table = measures_on(shop, day, model.window_days, model.rule.measures, "The ladder")
        return np.asarray(model.rule.tier_of(table) * table["known"].to_numpy())

    return Tiering(model.rule.names, on)


def _fit(
    shop: Shop,
    asked: TierShopOptions,
    options: TierOptions,
    interest: InterestOptions,
    seed: int,
    present: PresentLadder | None,
) -> tuple[TierModel, Section]:
    """The model, and as much of its summary as does not depend on today's tiers."""
    past = past_of(shop, asked, interest)
    then = (present_tiers(present, shop, past.cutoff), len(present.rule.names)) if present else None
    studied = _study(past, asked.by, options, seed, then)
    customers, fitted = past.customers, studied.learnt.fitted
    model = model_of(fitted, past.columns.inputs, past.categories)
    model = replace(model, window_days=past.window_days, future_days=past.future_days)
    section: Section = summary.of_study(studied, model, past.columns, past.features, options) | {
        "ladder": summary.buying(fitted.tier_of(customers), customers.chose(), fitted.ladder.tiers),
        "fitted_customers": len(customers),
        "interested_only": asked.interested_only,
        "fitted_as_of": date_of(past.cutoff).isoformat(),
        "window_days": past.window_days,
        "future_days": past.future_days,
    }
    if then:
        tier, tiers = then
        section["present"]["ladder"] = summary.buying(
            tier[customers.rows], customers.chose(), tiers
        )
    return model, section


def _study(
    past: Past, by: Sequence[str], options: TierOptions, seed: int, present: tuple[Ints, int] | None
) -> Study:
    """Where too many customers are alike to fill the tiers that were asked for, there are fewer."""
    columns, names = past.columns, past.columns.names(past.features)
    offered = [columns.of(kind) for kind in offered_measures(by, names)]
    task = task_of(past.features, offered, options, seed, choose=not by)
    social = [name for name in names if name in _FROM_ACTIVITY or name.startswith("action_")]
    social += ["missed_visits"] if social else []
    private = [name for name in names if name not in social]
    rivals = Rivals(columns.of(social), columns.of(offered_measures((), private)[0]), present)
    milp = milp_of(options, len(past.customers))
    counts: Sequence[int] = counts_of(options)
    while not (studied := study(past.customers, task, counts, rivals, options.bootstrap, milp)):
        counts = [counts[-1] - 1]
    return studied


def tier_numbers(tier: pl.Series, names: tuple[str, ...]) -> Ints:
    return tier.cast(pl.Enum(names)).to_physical().to_numpy().astype(np.intp)
