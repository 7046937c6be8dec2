"""The response from a file of offers: a row is an offer, its outcome a purchase in its window."""

import numpy as np
import polars as pl

from regulars.arrays import Bools, Floats, Ints
from regulars.phrases import count
from regulars.pipeline.handover import Demand, Section
from regulars.pipeline.response import wording
from regulars.pipeline.response.earlier import LAST_YEAR, Past, tiers_before
from regulars.pipeline.response.eve import Eve, on_the_eve
from regulars.pipeline.response.section import describe, interval
from regulars.pipeline.response.study import Fitted, Study
from regulars.pipeline.response.windows import Windows, offer_windows
from regulars.response.balance import Balance, centred, check_balance
from regulars.response.by_tier import DRAWS
from regulars.response.checks import FEWEST_SAMPLED
from regulars.response.counts import Counted, Purchased, count_response, inflation
from regulars.response.discounts import rule_behind
from regulars.response.keenness import coarse
from regulars.response.rows import Rows, quantile_bins
from regulars.response.verdict import Doubt, find_response

_AT_CHECKOUT = 0.8
"""No mailing gets this share of its readers to buy on the same day."""
_MOST_SEASONS, _ROWS_PER_SEASON = 12, 500
_MOST_PEER_GROUPS, _ROWS_PER_PEER_GROUP = 40, 100


def from_offers(study: Study, offers: pl.DataFrame) -> tuple[Section, Demand | None]:
    """The logit of buying gives the verdict; the numbers of purchases give the `Demand`."""
    shop, options, rng = study.shop, study.options, np.random.default_rng(study.seed)
    past = Past.of(shop)
    kept = offer_windows(offers, past.sales, study.window, shop.today)
    customer, day, offer = kept.customer, kept.day, kept.offer
    account: Section = {"left_out": kept.left_out}
    if not len(offer):
        commonest = max(kept.left_out, key=kept.left_out.__getitem__)
        return study.unknown(Doubt("no rows", commonest)) | account, None
    opens, closes, ends = (
        past.purchases.before(customer, day + k * study.window) for k in (0, 1, 3)
    )
    bought, contrast = closes > opens, centred(offer, kept.stratum)
    if doubt := _unusable(kept, bought, shop.purchases.day[opens[bought]]):
        return study.unknown(doubt) | account, None

    tier, staleness = tiers_before(shop, study.tiering, customer, day)
    occasions = study.occasions(past, customer, day, tier)
    eve = on_the_eve(occasions, bought, rng, _seasons(day), contrast)
    balance, measures = _balance(kept, eve), {"their tier": tier[eve.sample]} | eve.known
    if balance.worst and (rule := rule_behind(offer[eve.sample], measures)):
        return study.unknown(Doubt("rule", rule)) | account, None

    score = coarse(eve.score)
    peer = quantile_bins(score, min(1 + len(day) // _ROWS_PER_PEER_GROUP, _MOST_PEER_GROUPS))
    # With the mean offer of each stratum as a feature, only differences within strata count.
    x = np.column_stack([score, coarse(offer - contrast, np.ptp(offer) / 100)])
    fitted = study.fitted_tiers(tier)
    tier = fitted.place[tier]
    doubts = [Doubt("unlike arms", balance.worst)] if balance.worst else []
    finding = find_response(
        Rows.of(bought, offer, x, tier=tier),
        method=options.method,
        randomised=options.randomised or shop.offers_are_random,
        shares=study.shares,
        doubts=doubts + [Doubt("followed up")] * kept.is_selected,
        inflation=inflation(contrast * centred(bought, peer), customer),
        seed=study.seed,
    )
    section = describe(finding, options.method, fitted.names, balance) | account
    notes = section["notes"]
    notes += [f"Left out {count(rows, 'offer')}: {why}." for why, rows in kept.left_out.items()]
    notes += [wording.UNUSED_DRIVERS] * bool(options.offer_depends_on)
    if staleness:
        notes.append(f"Tiers are those of up to {count(staleness, 'day')} before each offer.")
    if finding.verdict == "unknown":
        return section, None

    rows = Counted(
        offer, kept.stratum, tier, peer, customer, closes - opens, ends - closes, kept.followed
    )
    counted = count_response(rows, len(fitted.names), rng)
    if counted is None:
        return section, study.demand(finding, fitted, past, eve.keenness)
    section["purchases"] = _describe_purchases(counted, fitted)
    notes += [wording.UNSTEADY] * (counted.misfit > 1)
    if finding.verdict == "measured" and section["sensitivity"]["low"] > 0:
        section["answer"] += " " + wording.lasting(section["purchases"]["lasting"], study.window)
    return section, _counted_demand(finding.verdict, counted, fitted, study.window)


def _unusable(kept: Windows, bought: Bools, purchase_day: Ints) -> Doubt | None:
    """`purchase_day` (buyers,) is that of each buyer's first purchase in the window."""
    if len(purchase_day) < FEWEST_SAMPLED:
        return Doubt("few buyers", count(len(purchase_day), "offer"))
    is_offered = kept.offer > 0
    at_once = (purchase_day == kept.day[bought]) & is_offered[bought]
    return Doubt("at checkout") if at_once.sum() > _AT_CHECKOUT * is_offered.sum() else None


def _seasons(day: Ints) -> list[Bools]:
    """A flag for each stretch of dates but the first."""
    season = quantile_bins(day, min(1 + len(day) // _ROWS_PER_SEASON, _MOST_SEASONS))
    return [season == k for k in range(1, season.max() + 1)]


def _balance(kept: Windows, eve: Eve) -> Balance:
    rows = eve.sample
    keen = {"how likely they were to buy": eve.score[rows], LAST_YEAR: eve.known[LAST_YEAR]}
    return check_balance(kept.offer[rows], eve.known | keen, kept.stratum[rows], keen=keen)


def _counted_demand(verdict: str, counted: Purchased, fitted: Fitted, window: int) -> Demand:
    """The demand whose lift in the purchase rate is, in each tier, the one counted."""
    bend, lasting = counted.bend, counted.lasting
    slopes = np.vstack([counted.slopes.mean, counted.slopes.draws]) * bend.scale[:, None]
    return Demand(
        verdict=verdict,
        log_odds=None,
        sensitivity=slopes[0, fitted.place],
        sensitivity_draws=slopes[1:, fitted.place],
        lasting=lasting.share if lasting else 1.0,
        lasting_draws=lasting.draws if lasting else np.ones(DRAWS),
        lasting_is_measured=lasting is not None,
        offer_range=counted.offer_range,
        window=window,
        bend=float(bend.values[0]),
        bend_draws=bend.values[1:],
    )


def _describe_purchases(counted: Purchased, fitted: Fitted) -> Section:
    slopes, lasting = counted.slopes, counted.lasting
    return {
        "sensitivity": _drawn(slopes.common, slopes.common_draws),
        "tiers": [
            {"name": name, "sensitivity": interval(mean, *ends)}
            for name, mean, ends in zip(fitted.names, slopes.mean, slopes.ends, strict=True)
        ],
        "lasting": lasting and _drawn(lasting.share, lasting.draws),
    }


def _drawn(estimate: float, draws: Floats) -> Section:
    return interval(estimate, *np.quantile(draws, [0.025, 0.975]))
