"""Where each customer stands: their tier, and what they lack for the next."""

import numpy as np
import polars as pl

from regulars.arrays import Bools, Floats
from regulars.pipeline.tiers.model import Rule
from regulars.pipeline.tiers.wording import lacking


def standing(rule: Rule, table: pl.DataFrame) -> pl.DataFrame:
    """tier, next_tier, lacks and next_tier_progress; the last three are null in the top tier.

    Progress is the share reached of the requirement that is least met.
    """
    tier = rule.tier_of(table)
    names = pl.Series([*rule.names, None], dtype=pl.String)
    progress, shortfalls = np.ones(len(tier)), []
    if len(rule.names) > 1:
        ladder = rule.ladder()
        for value, thresholds in zip(
            ladder.standings(rule.values(table)), ladder.thresholds.T, strict=True
        ):
            needed = np.append(thresholds, -np.inf)[tier]
            lacks = ~(value >= needed) & (needed > -np.inf)
            have, needed = value[lacks], needed[lacks]
            share = np.divide(
                have, needed, out=np.zeros_like(have), where=(needed > 0) & (have > 0)
            )
            progress[lacks] = np.minimum(progress[lacks], share)
            shortfalls.append((lacks, _shown(needed, have)))
    at_top = pl.Series(tier == len(rule.names) - 1)
    return pl.DataFrame(
        {
            "tier": names.gather(tier),
            "next_tier": names.gather(tier + 1),
            "lacks": _in_words(rule.asked, shortfalls, len(tier)).set(at_top, None),
            "next_tier_progress": pl.Series(np.floor(1000 * progress + 1e-9) / 1000).set(
                at_top, None
            ),
        }
    )


def _shown(needed: Floats, have: Floats) -> Floats:
    """The gap, rounded up at the threshold's fourth digit. A missing measure lacks it all."""
    scale = 10 ** np.clip(3 - np.floor(np.log10(np.abs(needed) + 1e-12)), 0, 12)
    scale = np.where(np.abs(needed) >= 1, np.minimum(scale, 100), scale)
    gap = np.where(np.isnan(have), np.maximum(needed, 0), needed - have)
    return np.asarray(np.maximum(np.ceil(gap * scale - 1e-6), gap > 0) / scale)


def _in_words(asked: list[str], shortfalls: list[tuple[Bools, Floats]], rows: int) -> pl.Series:
    """Each distinct phrase is written once, with each of the joints that may follow it."""
    text, later = pl.repeat("", rows, eager=True), np.zeros(rows, dtype=np.int8)
    for name, (lacks, gaps) in reversed(list(zip(asked, shortfalls, strict=True))):
        distinct = np.unique(gaps)
        phrases = [lacking(name, gap) + joint for gap in distinct for joint in ("", " and ", ", ")]
        which = np.full(rows, len(phrases), dtype=np.uint32)
        which[lacks] = 3 * np.searchsorted(distinct, gaps) + np.minimum(later[lacks], 2)
        text = pl.Series([*phrases, ""]).gather(which) + text
        later += lacks
    return text
