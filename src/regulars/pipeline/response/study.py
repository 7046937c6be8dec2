"""What the two ways of reading a response from a shop's files have in common."""

from dataclasses import dataclass

import numpy as np

from regulars.arrays import Ints
from regulars.options.declare import Shares
from regulars.options.response import ResponseOptions
from regulars.pipeline.handover import Demand, Section, Tiering
from regulars.pipeline.response.earlier import Past
from regulars.pipeline.response.eve import Occasions
from regulars.pipeline.response.section import describe
from regulars.response.by_tier import DRAWS
from regulars.response.keenness import Keenness, shift_to
from regulars.response.verdict import Doubt, Finding
from regulars.tables import Shop


@dataclass(frozen=True)
class Fitted:
    """The tiers that have rows. Any other borrows from the nearest of them."""

    names: list[str]
    place: Ints  # (all tiers,) each one's place among them


@dataclass(frozen=True)
class Study:
    shop: Shop
    tiering: Tiering
    window: int
    options: ResponseOptions
    shares: Shares | None
    seed: int

    def unknown(self, doubt: Doubt) -> Section:
        return describe(Finding("unknown", (doubt,)), self.options.method)

    def occasions(self, past: Past, customer: Ints, day: Ints, tier: Ints) -> Occasions:
        return Occasions(past, self.tiering, self.window, customer, day, tier)

    def fitted_tiers(self, tier: Ints) -> Fitted:
        present = np.flatnonzero(np.bincount(tier))
        distance = np.abs(np.arange(len(self.tiering.names))[:, None] - present)
        return Fitted([self.tiering.names[k] for k in present], distance.argmin(axis=1))

    def demand(self, finding: Finding, fitted: Fitted, past: Past, keenness: Keenness) -> Demand:
        """In log-odds of buying, from a finding with an estimate and keenness as first feature."""
        rows, fit, levels = finding.rows, finding.response, finding.levels
        assert rows and fit and fit.tiers and levels is not None
        tier_today = self.tiering.on(self.shop.today)
        everyone = np.arange(len(tier_today))
        tomorrow = np.full_like(everyone, self.shop.today + 1)
        ahead = self.occasions(past, everyone, tomorrow, tier_today)
        without_offer = float(fit.curve(rows, np.zeros(1))[0])
        shift = shift_to(rows.x[:, 0], rows.count, without_offer)
        return Demand(
            verdict=finding.verdict,
            log_odds=ahead.scores(keenness, everyone) + shift,
            sensitivity=fit.tiers.mean[fitted.place],
            lasting=1.0,
            sensitivity_draws=fit.tiers.draws[:, fitted.place],
            lasting_draws=np.ones(DRAWS),
            lasting_is_measured=False,
            offer_range=(float(levels[0]), float(levels[-1])),
            window=self.window,
        )
