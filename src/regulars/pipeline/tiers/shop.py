"""The ladder inside `run`: learnt on the shop's past, and applied today."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from regulars.arrays import Ints
from regulars.errors import NotEnoughData
from regulars.history import SOCIAL, features
from regulars.options.reading import InterestOptions
from regulars.options.tiers import TierOptions, TierShopOptions
from regulars.pipeline.handover import Section, Stage, Tiering
from regulars.pipeline.tiers import summary, wording
from regulars.pipeline.tiers.fitting import (
    Columns,
    check_sizes,
    counts_of,
    milp_of,
    task_of,
)
from regulars.pipeline.tiers.inputs import Input
from regulars.pipeline.tiers.model import TierModel, model_of
from regulars.pipeline.tiers.outcome import check_enough
from regulars.pipeline.tiers.present import PresentLadder, present_tiers, read_present
from regulars.pipeline.tiers.silence import with_silence
from regulars.pipeline.tiers.standing import standing
from regulars.pipeline.tiers.windows import FLAGS, check_measures, measures_on, windows_of
from regulars.tables import Shop, date_of
from regulars.tiers.customers import Customers
from regulars.tiers.study import study
from regulars.tiers.trial import Rivals

# What a customer can see and act on.
SOCIAL_MEASURES = ("reviews", "friends", "shares", "referrals", "messages", "networks")
BUYING_MEASURES = ("purchases", "spend")


def tier_shop(
    shop: Shop, asked: TierShopOptions, options: TierOptions, interest: InterestOptions, seed: int
) -> Stage[TierModel]:
    present = read_present(asked)
    model, section, then, chose = _fit(shop, asked, options, interest, seed, present)
    table = _today(model, shop)
    tier = model.rule.tier_of(table)
    spend = table["spend"].to_numpy() if "spend" in table.columns else None
    section = {"ladder": summary.rungs(model.rule, tier, then, chose, spend), **section}
    columns = standing(model.rule, table, tier)
    if present:
        now = present_tiers(present, shop, shop.today)
        section["present"] |= summary.moves(
            present, now, model.rule, tier, section["present"].pop("rates")
        )
        columns = columns.with_columns(present_tier=pl.Series(present.rule.names).gather(now))
    return Stage(wording.explained(section, []), model, columns)


def score_shop(
    model: TierModel, shop: Shop, present: PresentLadder | None = None
) -> Stage[TierModel]:
    table = _today(model, shop)
    tier = model.rule.tier_of(table)
    columns = standing(model.rule, table, tier)
    if present:
        now = present_tiers(present, shop, shop.today)
        columns = columns.with_columns(present_tier=pl.Series(present.rule.names).gather(now))
    return Stage(summary.of_scoring(model.rule, tier), model, columns)


def tiering(model: TierModel, shop: Shop) -> Tiering:
    def on(day: int) -> Ints:
        table = measures_on(shop, day, model.window_days, model.rule.measures, "The ladder")
        return np.asarray(model.rule.tier_of(table) * table["known"].to_numpy())

    return Tiering(model.rule.names, on)


def _today(model: TierModel, shop: Shop) -> pl.DataFrame:
    return measures_on(shop, shop.today, model.window_days, model.rule.measures, "The ladder")


def _fit(
    shop: Shop,
    asked: TierShopOptions,
    options: TierOptions,
    interest: InterestOptions,
    seed: int,
    present: PresentLadder | None,
) -> tuple[TierModel, Section, Ints, Ints]:
    """The model, its summary, and the tier and the outcome of each customer it was fitted on."""
    windows = windows_of(shop)
    if windows.future == 0:
        raise NotEnoughData("Tiers need a past and a future, and the orders span under three days.")
    cutoff = shop.today - windows.future
    table = features(shop, cutoff, windows.past, interest)
    by = list(dict.fromkeys(asked.by))
    check_measures(by, table.columns, "--by")
    check_sizes(by, 0, 1, options)
    table = with_silence(table, windows.past)
    names = [name for name in table.columns if name not in FLAGS]

    columns = Columns(tuple(map(Input, names)))
    bought = np.zeros(table.height, dtype=np.int8)
    bought[shop.purchases.customer[shop.purchases.day > cutoff]] = 1
    rows = np.flatnonzero(table["interested" if asked.interested_only else "known"].to_numpy())
    customers = Customers([table[name].to_numpy() for name in names], bought, rows)
    try:
        check_enough(customers.chose())
    except NotEnoughData as error:
        raise NotEnoughData(
            f"The ladder is learnt from what {'interested ' * asked.interested_only}customers of "
            f"{date_of(cutoff)} did in the next {windows.future} days. {error}"
        ) from None

    social, buying = (
        [name for name in kind if name in names] for kind in (SOCIAL_MEASURES, BUYING_MEASURES)
    )
    offered = [by] if by else [social, social + buying] if social else [buying]
    every = tuple(range(len(names)))
    task = task_of(every, [columns.of(kind) for kind in offered], options, seed, choose=not by)
    rivals = Rivals(
        columns.of([name for name in names if name in SOCIAL or name.startswith("action_")]),
        columns.of(buying),
        (present_tiers(present, shop, cutoff), len(present.rule.names)) if present else None,
    )
    milp = milp_of(options, len(customers))
    counts: Sequence[int] = counts_of(options)
    while not (studied := study(customers, task, counts, rivals, options.bootstrap, milp)):
        counts = [counts[-1] - 1]  # one tier is always feasible
    model = model_of(studied.learnt.fitted, columns.inputs, ())
    model = replace(model, window_days=windows.past, future_days=windows.future)
    section: Section = summary.of_study(studied, model, columns, every, options) | {
        "fitted_customers": len(customers),
        "interested_only": asked.interested_only,
        "fitted_as_of": date_of(cutoff).isoformat(),
        "window_days": windows.past,
        "future_days": windows.future,
    }
    if present and rivals.present:
        rates = summary.buying_rates(rivals.present[0][rows], customers.chose(), rivals.present[1])
        section["present"] |= {"window_days": present.window_days or windows.past, "rates": rates}
    return model, section, studied.learnt.fitted.tier_of(customers), customers.chose()
