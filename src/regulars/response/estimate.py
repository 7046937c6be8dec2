"""One fit of the response by any method, in the offers' own units."""

from dataclasses import dataclass, replace

import numpy as np

from regulars.arrays import Floats, Ints
from regulars.numerics.logit import sigmoid
from regulars.options.response import Method
from regulars.response.by_tier import TierSlopes, lean, tier_evidence
from regulars.response.iterative import Iterated, em, naive_shares, npm
from regulars.response.likelihood import Likelihood, Scale, count_offers
from regulars.response.mle import LIMIT, Z95, find_peak
from regulars.response.rows import Rows
from regulars.response.shares import ONE_CELL, Cells, choose_basis, choose_window


@dataclass(frozen=True)
class Response:
    """The fit. Sensitivities are in log-odds of buying per unit of offer."""

    estimate: float | None  # None where the likelihood has no top, or the method did not reach it
    low: float | None  # None where the 95% interval has no end
    high: float | None
    log_likelihood: float
    iterations: int
    converged: bool
    path: Floats  # (iterations,) the sensitivity after each, for NPM and EM
    shares: Floats  # (cells, levels)
    bandwidth: float | None
    scale: Scale
    theta: Floats  # [β, s], rescaled
    ends: tuple[Floats | None, Floats | None]  # the same at the interval's ends
    covariance: Floats  # of β, with s held
    tiers: TierSlopes | None  # None unless the interval has both ends

    @property
    def error(self) -> float | None:
        """The standard error that the interval's width stands for."""
        return None if self.low is None or self.high is None else (self.high - self.low) / (2 * Z95)

    def log_odds(
        self, x: Floats, tier: Ints, offer: Floats | float, theta: Floats | None = None
    ) -> Floats:
        theta = self.theta if theta is None else theta
        dose = self.scale.dose(np.array(offer))
        return np.asarray(theta[:-1] @ self.scale.columns(x, tier) + theta[-1] * dose)

    def tilted(self, sensitivity: float, about: float) -> Floats:
        """θ with another sensitivity, and the same log-odds under the offer `about`."""
        theta = self.theta.copy()
        theta[-1] = sensitivity * self.scale.span
        theta[: self.scale.tiers] += (self.theta[-1] - theta[-1]) * self.scale.dose(np.array(about))
        return theta

    def curve(self, rows: Rows, offers: Floats, theta: Floats | None = None) -> Floats:
        """The share of `rows` who would buy under each offer."""
        base = self.log_odds(rows.x, rows.tier, 0.0, theta)
        slope = (self.theta if theta is None else theta)[-1] / self.scale.span
        share = rows.count / rows.count.sum()
        return np.array([share @ sigmoid(base + slope * offer) for offer in offers])

    def rise_error(self, rows: Rows, offers: Floats) -> Floats:
        """The standard error that β alone gives to the curve's rise from the first offer."""
        columns = self.scale.columns(rows.x, rows.tier)
        base, share = self.theta[:-1] @ columns, rows.count / rows.count.sum()
        chances = (sigmoid(base + self.theta[-1] * dose) for dose in self.scale.dose(offers))
        slopes = np.array([columns @ (share * chance * (1 - chance)) for chance in chances])
        rise = slopes - slopes[0]
        return np.asarray(np.sqrt(np.maximum((rise @ self.covariance * rise).sum(axis=1), 0)))


def estimate_response(
    rows: Rows,
    levels: Floats,
    cells: Cells = ONE_CELL,
    *,
    method: Method = "mle",
    shares: Floats | None = None,
    inflation: float = 1.0,
    seed: int = 0,
) -> Response:
    """Fit grouped rows with two or more offer levels, and known `shares` (levels,) if there are.

    Every method takes its interval from the profile likelihood; `naive` takes its shares as known.
    `inflation` is how many times the variance exceeds that of independent rows.
    """
    counts = count_offers(rows, levels, len(cells.group))
    basis = choose_basis(cells, counts)
    likelihood = Likelihood.of(rows, levels, basis)
    window, bandwidth = (
        choose_window(cells, counts) if method in ("npm", "naive") else (np.empty(0), None)
    )
    if method == "naive":
        shares = naive_shares(likelihood, window)
    if shares is not None:
        likelihood = likelihood.given(shares)

    peak = find_peak(likelihood, inflation)
    top, buying, span = peak.best, likelihood.buying, likelihood.scale.span
    ends = [None if end is None else end[:buying] for end in (peak.low, peak.high)]
    fit = Iterated(top.x[:buying], likelihood.shares(top.x), np.empty(0), top.converged)
    has_top = abs(fit.theta[-1]) < LIMIT and any(end is not None for end in ends)
    # On a ridge that only rises, Newton stops where the gain is lost in rounding.
    has_top &= abs(fit.theta[-1]) < LIMIT / 2 or all(end is not None for end in ends)
    value, iterations = top.value, peak.evaluations
    if method in ("em", "npm") and has_top:
        fit = em(likelihood) if method == "em" else npm(likelihood, window)
        value, iterations = likelihood.given(fit.shares)(fit.theta)[0], len(fit.path)
        # NPM stops near the maximum and not on it; its interval must still hold its estimate.
        for side, sign in enumerate((-1, 1) if fit.converged else ()):
            if (end := ends[side]) is not None and sign * (fit.theta[-1] - end[-1]) > 0:
                ends[side] = fit.theta

    low, high = (None if end is None else float(end[-1]) / span for end in ends)
    estimate = float(fit.theta[-1]) / span if has_top and fit.converged else None
    is_other = np.arange(len(top.x)) != likelihood.slope
    covariance = inflation * replace(top, free=is_other).covariance()[: buying - 1, : buying - 1]
    tiers = None
    if estimate is not None and low is not None and high is not None:
        apart = Likelihood.of(rows, levels, basis, by_tier=True)
        precision, pull = tier_evidence(apart if shares is None else apart.given(shares), top.x)
        rng = np.random.default_rng(seed)
        tiers = lean(estimate, precision * span**2 / inflation, pull * span / inflation, rng)
    return Response(
        estimate,
        low,
        high,
        value,
        iterations,
        fit.converged,
        fit.path / span,
        fit.shares,
        bandwidth,
        likelihood.scale,
        fit.theta,
        (ends[0], ends[1]),
        covariance,
        tiers,
    )
