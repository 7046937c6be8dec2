"""The response from the discounts on orders alone, as in Rizzo (2015, chapter 3).

A row is a customer in the last whole window, and a buyer's offer is the discount on their first
purchase in it. An offer that was not used leaves no trace, so this is never a measurement.
"""

import numpy as np
import polars as pl

from regulars import history
from regulars.arrays import Floats, Ints
from regulars.phrases import count
from regulars.pipeline.columns import column
from regulars.pipeline.handover import Demand, Section
from regulars.pipeline.response.declared import offer_cells
from regulars.pipeline.response.earlier import Past
from regulars.pipeline.response.eve import on_the_eve
from regulars.pipeline.response.section import describe
from regulars.pipeline.response.study import Study
from regulars.response.discounts import discount_levels, rule_behind
from regulars.response.keenness import coarse
from regulars.response.rows import Rows, quantile_bins
from regulars.response.verdict import Doubt, find_response


def from_discounts(study: Study, amount: Floats, discount: Floats) -> tuple[Section, Demand | None]:
    shop, options = study.shop, study.options
    past, start = Past.of(shop), shop.today - study.window + 1
    everyone, day = np.arange(len(shop.ids)), np.full(len(shop.ids), start)
    customer = np.flatnonzero(past.sales.any_before(everyone, day))
    if not len(customer):
        return study.unknown(Doubt("short history", count(study.window, "day"))), None
    day = day[customer]
    opens = past.purchases.before(customer, day)
    bought = past.purchases.before(customer, day + study.window) > opens
    order = opens[bought]
    price = amount + np.maximum(discount, 0)
    rate = 1 - amount / price
    offer = np.full(len(customer), np.nan)
    offer[bought] = discount_levels(rate[order])
    if len(np.unique(offer[bought])) < 2:
        return study.unknown(Doubt("one discount", count(study.window, "day"))), None

    tier = study.tiering.on(start - 1)[customer]
    occasions = study.occasions(past, customer, day, tier)
    has_earlier = order > past.purchases.starts[customer[bought]]
    rules = {
        "the size of the basket": price[order],
        "the date": shop.purchases.day[order],
        "their tier": tier[bought],
        "a standing reward": np.where(has_earlier, rate[order - 1].round(2), np.nan),
    } | occasions.known(np.flatnonzero(bought))
    if rule := rule_behind(offer[bought], rules):
        return study.unknown(Doubt("rule", rule)), None

    cell, cells = offer_cells(_drivers(study, customer, tier, start - 1))
    fitted = study.fitted_tiers(tier)
    eve = on_the_eve(occasions, bought, np.random.default_rng(study.seed))
    score = coarse(eve.score)
    finding = find_response(
        Rows.of(bought, offer, score[:, None], cell, fitted.place[tier]),
        cells,
        method=options.method,
        randomised=options.randomised,
        shares=study.shares,
        splits=[quantile_bins(score, 5)] if study.shares else (),
        doubts=[Doubt("orders only")],
        seed=study.seed,
    )
    section = describe(finding, options.method, fitted.names)
    if finding.verdict == "unknown":
        return section, None
    return section, study.demand(finding, fitted, past, eve.keenness)


def _drivers(study: Study, customer: Ints, tier: Ints, eve: int) -> list[pl.Series]:
    """What the offers depend on: the tier, unless other measures or traits are named."""
    shop, names = study.shop, study.options.offer_depends_on
    if not names:
        return [pl.Series("tier", tier)]
    traits = [] if shop.traits is None else shop.traits.get_columns()
    table = history.features(shop, eve).with_columns(traits)[customer].with_columns(tier=tier)
    return [column(table, name, "--offer-depends-on") for name in names]
