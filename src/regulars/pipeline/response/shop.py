"""The response from a shop's files: its offers, or else the discounts on its orders."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from regulars import history
from regulars.arrays import Floats, Ints
from regulars.options.response import ResponseOptions, ResponseShopOptions
from regulars.phrases import count
from regulars.pipeline.columns import column
from regulars.pipeline.handover import Demand, Section, Stage, Tiering
from regulars.pipeline.response import wording
from regulars.pipeline.response.declared import declared_shares, offer_cells
from regulars.pipeline.response.earlier import Past, Timeline, tiers_before
from regulars.pipeline.response.model import ResponseModel
from regulars.pipeline.response.section import describe, interval
from regulars.pipeline.response.windows import offer_windows
from regulars.response import counts
from regulars.response.balance import centred, check_balance
from regulars.response.by_tier import DRAWS, TierSlopes
from regulars.response.discounts import discount_levels, rule_behind
from regulars.response.keenness import Keenness, fit_keenness
from regulars.response.rows import Rows, quantile_bins
from regulars.response.verdict import Doubt, Finding, find_response
from regulars.tables import Shop

_SEASONS = 12
_PEERS = 40
_ROWS_PER_PEER = 100


def response_shop(
    shop: Shop, tiering: Tiering, timing: ResponseShopOptions, options: ResponseOptions, seed: int
) -> tuple[Stage[ResponseModel], Demand | None]:
    """The section, and a `Demand` unless the verdict is `unknown`."""
    declared_shares(options)
    study = _Study(shop, tiering, timing.offer_window, options, seed)
    discount = shop.purchases.discount
    if shop.offers is not None and not shop.offers.is_empty():
        section, demand = _from_offers(study, shop.offers)
    elif discount is not None and shop.purchases.amount is not None and (discount > 0).any():
        section, demand = _from_discounts(study, discount, shop.purchases.amount)
    else:
        section, demand = study.unknown(Doubt("no offers"))
    section = {"window": study.window, "left_out": {}, "purchases": None} | section
    return Stage(section, ResponseModel.of(section)), demand


@dataclass(frozen=True)
class _Study:
    shop: Shop
    tiering: Tiering
    window: int
    options: ResponseOptions
    seed: int

    def unknown(self, doubt: Doubt, **more: object) -> tuple[Section, None]:
        return describe(Finding("unknown", (doubt,)), self.options.method) | more, None

    def known_before(self, past: Past, customer: Ints, day: Ints, tier: Ints) -> dict[str, Floats]:
        flags = {
            f"being {name}": (tier == k) * 1.0 for k, name in enumerate(self.tiering.names) if k
        }
        return past.measures(customer, day, self.window) | flags

    def today(self, past: Past, keenness: Keenness, finding: Finding) -> tuple[Floats, Ints]:
        """Everyone's log-odds of buying in the next window with no offer, and their tier."""
        assert finding.rows and finding.response
        size, rows = len(self.shop.ids), finding.rows
        tier = self.tiering.on(self.shop.today)
        known = self.known_before(past, np.arange(size), np.full(size, self.shop.today + 1), tier)
        chance = float(finding.response.curve(rows, np.zeros(1))[0])
        shift = counts.shift_to(rows.x[:, 0], rows.count, chance)
        return keenness.of(list(known.values())) + shift, tier


def _from_offers(study: _Study, offers: pl.DataFrame) -> tuple[Section, Demand | None]:
    """A row is an offer, and its outcome a purchase within the window."""
    shop, window, rng = study.shop, study.window, np.random.default_rng(study.seed)
    past = Past.of(shop)
    kept = offer_windows(shop, offers, past.sales, window)
    customer, day, offer = kept.customer, kept.day, kept.offer
    if not len(offer):
        commonest = max(kept.left_out, key=kept.left_out.__getitem__)
        return study.unknown(Doubt("no rows", commonest), left_out=kept.left_out)
    purchases = Timeline.of(shop.purchases.customer, shop.purchases.day, len(shop.ids))
    opens, closes, ends = (purchases.before(customer, day + k * window) for k in (0, 1, 3))
    bought = closes > opens
    tier, staleness = tiers_before(shop, study.tiering, customer, day)
    known = study.known_before(past, customer, day, tier)

    # With the mean offer of each stratum as a feature, only differences within strata count.
    contrast = centred(offer, kept.stratum)
    season = quantile_bins(day * 1.0, int(np.clip(len(day) // 500, 1, _SEASONS)))
    seasons = [(season == k) - (season == k).mean() for k in range(1, season.max() + 1)]
    columns = [*known.values(), *seasons]
    keenness = fit_keenness([*columns, contrast], bought, rng)
    score = keenness.of(columns)
    x = np.column_stack([_coarse(score, 0.05), _coarse(offer - contrast, np.ptp(offer) / 100)])
    peer = quantile_bins(x[:, 0], int(np.clip(len(day) // _ROWS_PER_PEER, 1, _PEERS)))

    balance = check_balance(offer, known | {"how likely they were to buy": score}, kept.stratum)
    doubts = [Doubt("unlike arms", balance.worst)] if balance.worst else []
    doubts += [Doubt("followed up")] if kept.is_selected else []
    del known, columns, seasons
    present, place = _present(tier, len(study.tiering.names))
    finding = find_response(
        Rows.of(bought, offer, x, tier=place[tier]),
        method=study.options.method,
        randomised=study.options.randomised or shop.offers_are_random,
        shares=declared_shares(study.options),
        doubts=doubts,
        inflation=counts.inflation(contrast * centred(bought * 1.0, peer), customer),
        seed=study.seed,
    )
    names = [study.tiering.names[k] for k in present]
    section = describe(finding, study.options.method, names, balance) | {"left_out": kept.left_out}
    section["notes"] += [
        f"Left out {count(n, 'offer')}: {why}." for why, n in kept.left_out.items()
    ]
    if staleness:
        section["notes"].append(
            f"Tiers are those of up to {count(staleness, 'day')} before an offer."
        )
    if finding.verdict == "unknown":
        return section, None

    log_odds, tier_today = study.today(past, keenness, finding)
    demand = _demand(study, finding, log_odds, place)
    first, later = (closes - opens) * 1.0, (ends - closes) * 1.0
    rows = counts.Counted(offer, contrast, place[tier], peer, customer, first, later, kept.followed)
    if counted := counts.count_response(rows, len(present), rng):
        slopes, lasting = counted
        demand = _in_purchases(demand, slopes, lasting, place, tier_today)
        share = lasting and interval(lasting.share, lasting.draws)
        tiers = [
            {"name": name, "sensitivity": interval(mean, draws)}
            for name, mean, draws in zip(names, slopes.mean, slopes.draws.T, strict=True)
        ]
        section["purchases"] = {"tiers": tiers, "lasting": share}
        if finding.verdict == "measured" and section["sensitivity"]["low"] > 0:
            section["answer"] += " " + wording.lasting(share, window)
    return section, demand


def _from_discounts(
    study: _Study, discount: Floats, amount: Floats
) -> tuple[Section, Demand | None]:
    """A row is a customer in the last whole window, and a buyer's offer their first discount in it."""
    shop, window, purchases = study.shop, study.window, study.shop.purchases
    past, start = Past.of(shop), shop.today - window + 1
    everyone, day = np.arange(len(shop.ids)), np.full(len(shop.ids), start)
    customer = np.flatnonzero(past.sales.before(everyone, day) > past.sales.starts)
    if not len(customer):
        return study.unknown(Doubt("short history", count(window, "day")))
    day = day[customer]
    line = Timeline.of(purchases.customer, purchases.day, len(shop.ids))
    opens = line.before(customer, day)
    bought = line.before(customer, day + window) > opens
    tier = study.tiering.on(start - 1)[customer]
    known = study.known_before(past, customer, day, tier)

    order = opens[bought]
    price = amount + np.maximum(discount, 0)
    rate = 1 - amount / price
    offer = np.full(len(customer), np.nan)
    offer[bought] = discount_levels(rate[order])
    has_earlier = order > line.starts[customer[bought]]
    rules = {name: values[bought] for name, values in known.items()} | {
        "the size of the basket": price[order],
        "the date": purchases.day[order] * 1.0,
        "the tier": tier[bought] * 1.0,
        "the customer's standing reward": np.where(has_earlier, rate[order - 1].round(2), np.nan),
    }
    if rule := rule_behind(offer[bought], rules):
        return study.unknown(Doubt("rule", rule))

    keenness = fit_keenness(list(known.values()), bought, np.random.default_rng(study.seed))
    drivers = [pl.Series("tier", tier)]
    if names := study.options.offer_depends_on:
        features = history.features(shop, start - 1)[customer].with_columns(drivers)
        drivers = [column(features, name, "--offer-depends-on") for name in names]
    cell, cells = offer_cells(drivers)
    present, place = _present(tier, len(study.tiering.names))
    score = _coarse(keenness.of(list(known.values())), 0.05)
    finding = find_response(
        Rows.of(bought, offer, score[:, None], cell, place[tier]),
        cells,
        method=study.options.method,
        randomised=study.options.randomised,
        shares=declared_shares(study.options),
        doubts=[Doubt("orders only")],
        seed=study.seed,
    )
    section = describe(finding, study.options.method, [study.tiering.names[k] for k in present])
    if finding.verdict == "unknown":
        return section, None
    return section, _demand(study, finding, study.today(past, keenness, finding)[0], place)


def _coarse(values: Floats, step: float) -> Floats:
    """Rounded, so that rows repeat."""
    return np.rint(values / step) * step


def _present(tier: Ints, tiers: int) -> tuple[Ints, Ints]:
    """The tiers that have rows, and for every tier the place among them of the nearest."""
    present = np.flatnonzero(np.bincount(tier, minlength=tiers))
    return present, np.abs(np.arange(tiers)[:, None] - present).argmin(axis=1)


def _demand(study: _Study, finding: Finding, log_odds: Floats, place: Ints) -> Demand:
    assert finding.response and finding.response.tiers and finding.levels is not None
    slopes, levels = finding.response.tiers, finding.levels
    return Demand(
        verdict=finding.verdict,
        log_odds=log_odds,
        sensitivity=slopes.mean[place],
        lasting=1.0,
        sensitivity_draws=slopes.draws[:, place],
        lasting_draws=np.ones(DRAWS),
        lasting_is_measured=False,
        offer_range=(float(levels[0]), float(levels[-1])),
        window=study.window,
    )


def _in_purchases(
    demand: Demand, slopes: TierSlopes, lasting: counts.Lasting | None, place: Ints, tier: Ints
) -> Demand:
    """The demand whose lift in the purchase rate is the one counted, in each tier."""
    wanted = np.vstack([slopes.mean, slopes.draws])[:, place]
    offer = float(np.average(demand.offer_range, weights=(1, 2)))
    for k in range(len(place)):
        members = demand.log_odds[tier == k] if (tier == k).any() else demand.log_odds
        wanted[:, k] = counts.as_sensitivity(wanted[:, k], members, offer)
    demand = replace(demand, sensitivity=wanted[0], sensitivity_draws=wanted[1:])
    if lasting is None:
        return demand
    return replace(
        demand, lasting=lasting.share, lasting_draws=lasting.draws, lasting_is_measured=True
    )
