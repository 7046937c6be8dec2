"""A finding as the response's section of summary.json."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from regulars.arrays import Floats, Ints
from regulars.numerics.logit import sigmoid
from regulars.pipeline.handover import Section
from regulars.pipeline.response import wording
from regulars.pipeline.response.declared import is_curve
from regulars.response.balance import Balance
from regulars.response.estimate import Response
from regulars.response.mle import Z95
from regulars.response.rows import Rows, level_of
from regulars.response.verdict import Finding

_CURVE_POINTS = 21


def interval(estimate: float, low: float, high: float) -> Section:
    return {"estimate": float(estimate), "low": float(low), "high": float(high)}


def describe(
    finding: Finding, method: str, tiers: Sequence[str] = (), balance: Balance | None = None
) -> Section:
    """Every key is always there: empty or null where the data gave no answer."""
    fit, rows, levels = finding.response, finding.rows, finding.levels
    section: Section = {
        "verdict": finding.verdict,
        "reason": wording.reason(finding),
        "method": method,
        "sensitivity": {end: fit and getattr(fit, end) for end in ("estimate", "low", "high")},
        "log_likelihood": fit and fit.log_likelihood,
        "iterations": fit and fit.iterations,
        "bandwidth": fit and fit.bandwidth,
        "convergence": fit.path[:200].tolist() if fit else [],
        "rows": rows and int(rows.count.sum()),
        "buyers": rows and int(rows.count @ rows.bought),
        "levels": [],
        "curve": [],
        "effects": [],
        "tiers": [],
        "offer_shares": None,
        "balance": balance and {"scores": balance.scores, "critical": balance.critical},
    }
    if rows and fit and levels is not None:
        section["levels"] = _levels(rows, levels, fit, finding.used_shares)
    if rows and fit and fit.tiers and levels is not None:
        fits = (fit.theta, *fit.ends)
        offers = np.linspace(levels[0], levels[-1], _CURVE_POINTS)
        section["curve"] = _curve(rows, fit, offers, fits)
        section["effects"] = _curve(rows, fit, levels, fits)
        usual = sum(level["offer"] * level["share"] for level in section["levels"])
        for k, name in enumerate(tiers):
            members = rows.take(rows.tier == k)
            slope = interval(fit.tiers.mean[k], *fit.tiers.ends[k])
            effects = _curve(members, fit, levels, [fit.tilted(s, usual) for s in slope.values()])
            size = int(members.count.sum())
            section["tiers"].append(
                {"name": name, "rows": size, "sensitivity": slope, "effects": effects}
            )
    return section | wording.sentences(finding, section)


def _levels(rows: Rows, levels: Floats, fit: Response, has_shares: bool) -> list[Section]:
    """What was recorded at each level and, where the size of its arm is known, who bought."""
    seen, everyone = rows.take(rows.seen), float(rows.count.sum())
    level = level_of(seen.offer, levels)
    recorded = np.bincount(level, seen.count, len(levels))
    buyers = np.bincount(level, seen.count * seen.bought, len(levels))
    shares = np.bincount(rows.cell, rows.count, len(fit.shares)) @ fit.shares / everyone
    rates: list[Section | None] = [None] * len(levels)
    if rows.seen.all():
        alike = buyers if fit.estimate is None else buyers + _handicap(rows, levels, fit, recorded)
        arms = zip(alike.clip(0, recorded), recorded, strict=True)
        rates = [_wilson(bought, size) if size else None for bought, size in arms]
    elif has_shares and rows.seen[rows.bought].all():
        rates = [_wilson(b, everyone, share) for b, share in zip(buyers, shares, strict=True)]
    return [
        {
            "offer": float(offer),
            "share": None if fit.estimate is None else float(share),
            "recorded": int(size),
            "buyers": int(bought),
            "rate": rate,
        }
        for offer, share, size, bought, rate in zip(
            levels, shares, recorded, buyers, rates, strict=True
        )
    ]


def _handicap(rows: Rows, levels: Floats, fit: Response, sizes: Floats | Ints) -> Floats:
    """The buyers that each arm lacks for being unlike all rows, in its dates or by luck."""
    fitted = sigmoid(fit.log_odds(rows.x, rows.tier, rows.offer)) * rows.count
    own = np.bincount(level_of(rows.offer, levels), fitted, len(levels))
    return np.asarray(fit.curve(rows, levels) * sizes - own)


def _wilson(buyers: float, size: float, share: float = 1.0) -> Section:
    """The buying rate of an arm that holds `share` of `size` customers, with a 95% interval."""
    middle = (buyers + Z95**2 / 2) / (size + Z95**2)
    reach = Z95 * (buyers * (1 - buyers / size) + Z95**2 / 4) ** 0.5 / (size + Z95**2)
    return interval(*np.clip([buyers / size, middle - reach, middle + reach], 0, share) / share)


def _curve(
    rows: Rows, fit: Response, offers: Floats, thetas: Sequence[Floats | None]
) -> list[Section]:
    """The share who would buy under each offer, from θ at the estimate and at the interval's ends.

    The interval is that of the rise from the first offer.
    """
    curves = np.array([fit.curve(rows, offers, theta) for theta in thetas])
    rises, rest = curves - curves[:, :1], Z95 * fit.rise_error(rows, offers)
    low = curves[0] - np.hypot(rises[0] - rises.min(axis=0), rest)
    high = curves[0] + np.hypot(rises.max(axis=0) - rises[0], rest)
    points = np.column_stack([offers, curves[0], low.clip(0), high.clip(max=1)])
    return [
        dict(zip(("offer", "estimate", "low", "high"), point, strict=True))
        for point in points.tolist()
    ]


def shares_by_cell(finding: Finding, drivers: Sequence[pl.Series], cell: Ints) -> Section | None:
    """The fitted offer shares in each group, or along the curve. None if they are all the same."""
    if not drivers or finding.response is None or finding.used_shares:
        return None
    places = pl.DataFrame({f"by{k}": values for k, values in enumerate(drivers)})
    places = places.group_by(cell=pl.Series(cell)).agg(
        *(
            pl.median(f"by{k}") if is_curve(v) else pl.first(f"by{k}")
            for k, v in enumerate(drivers)
        ),
        pl.len(),
    )
    shares = finding.response.shares
    return {
        "by": [values.name for values in drivers],
        "cells": [
            {"at": at, "rows": size, "shares": shares[number].tolist()}
            for number, *at, size in places.sort("cell").iter_rows()
        ],
    }
