"""Fit the response, and decide how much may be claimed for it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from regulars.arrays import Floats, Ints
from regulars.options.response import Method
from regulars.response import checks
from regulars.response.estimate import Response, estimate_response
from regulars.response.rows import Rows, offer_levels
from regulars.response.shares import ONE_CELL, Cells

Verdict: TypeAlias = Literal["measured", "model-dependent", "unknown"]

_SAME_OFFER = 0.005
"""Offers worked out from rounded money match a declared level to within this."""
_VAGUE = 3.0
"""An interval this wide, in log-odds between the least and the largest offer, is no clear peak."""


@dataclass(frozen=True)
class Doubt:
    """A reason not to say `measured`. pipeline/response/wording.py puts each kind into words."""

    kind: str
    about: str | float | None = None


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    doubts: tuple[Doubt, ...] = ()  # the gravest first
    rows: Rows | None = None  # grouped
    levels: Floats | None = None
    response: Response | None = None
    used_shares: bool = False


def find_response(
    rows: Rows,
    cells: Cells = ONE_CELL,
    *,
    method: Method = "mle",
    randomised: bool = False,
    shares: dict[float, float] | None = None,
    splits: Sequence[Ints] = (),
    doubts: Sequence[Doubt] = (),
    inflation: float = 1.0,
    seed: int = 0,
) -> Finding:
    """`shares` declares the offers random too. They must be possible within the groups of each of
    `splits` (rows,). `doubts` are those that the caller has already found, such as unlike arms."""
    if rows.bought.all() or not rows.bought.any():
        return Finding("unknown", (Doubt("same outcome"),))
    grouped = rows.grouped()
    levels = offer_levels(grouped.offer[grouped.seen], grouped.count[grouped.seen])
    found, known = list(doubts), None
    if shares is not None:
        declared = np.array(sorted(shares))
        known = np.array([shares[level] for level in declared]) / sum(shares.values())
        if doubt := _shares_doubt(rows, levels, declared, known, splits):
            found, known = [doubt, *found], None
        elif len(levels):
            levels = declared
    if len(levels) < 2:
        return Finding("unknown", (Doubt("no variation"), *found), grouped)
    if known is not None and checks.buyers_betray_aim(rows, levels, known, splits):
        found.append(Doubt("unlike buyers"))
    if method == "naive" and not grouped.seen.all():
        found, known = [Doubt("naive"), *found], None

    fit = estimate_response(
        grouped, levels, cells, method=method, shares=known, inflation=inflation, seed=seed
    )
    found += _record_doubts(grouped, levels, fit, known is not None)
    undeclared = [] if randomised or shares is not None else [Doubt("not declared")]
    verdict: Verdict = "model-dependent" if found or undeclared else "measured"
    if failure := _no_peak(fit, grouped, verdict):
        verdict = "unknown"
        # Separation comes of writing 0 for unknown offers, which the other doubts then follow from.
        found.insert(0 if failure.kind == "separated" else 1, failure)
    return Finding(verdict, (*found, *undeclared), grouped, levels, fit, known is not None)


def _shares_doubt(
    rows: Rows, recorded: Floats, declared: Floats, shares: Floats, splits: Sequence[Ints]
) -> Doubt | None:
    """Whether the `recorded` levels can have come from the `declared` ones in these shares."""
    strays = recorded[np.abs(recorded[:, None] - declared).min(axis=1) > _SAME_OFFER]
    if len(strays):
        return Doubt("impossible shares", float(strays[0]))
    if (level := checks.absent_level(rows, declared, shares)) is not None:
        return Doubt("absent level", level)
    level = checks.impossible_level(rows, declared, shares, splits)
    return None if level is None else Doubt("impossible shares", level)


def _no_peak(fit: Response, rows: Rows, verdict: Verdict) -> Doubt | None:
    """Why the fit gives no answer, if it gives none. A measurement may be as vague as it likes."""
    if fit.low is None or fit.high is None:
        has_sign = (fit.low or 0) > 0 or (fit.high or 0) < 0
        return Doubt("separated" if has_sign and rows.seen.all() else "flat")
    if fit.estimate is None:
        return Doubt("flat" if fit.converged else "not converged")
    is_vague = fit.low < 0 < fit.high and (fit.high - fit.low) * fit.scale.span > _VAGUE
    return Doubt("flat") if is_vague and verdict != "measured" else None


def _record_doubts(rows: Rows, levels: Floats, fit: Response, has_shares: bool) -> list[Doubt]:
    """Whether enough is on record of who was offered what."""
    if rows.seen.all():
        return []
    if (level := checks.level_missing_from_sample(rows, levels)) is not None:
        return [Doubt("partial record", level)]
    if has_shares:
        return []
    recorded = np.bincount(rows.bought, rows.count * rows.seen, 2)
    if recorded[0] == 0:
        return [Doubt("buyers only")]
    if (recorded < checks.FEWEST_SAMPLED)[np.array(rows.seen_rates()) < 1].any():
        return [Doubt("small sample")]
    return [Doubt("overruled")] if checks.model_overrules_sample(rows, levels, fit) else []
