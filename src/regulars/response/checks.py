"""Checks of declared shares and of a sample of non-buyers' offers.

Shares are never tested against the unaided fit: on real experiments that rejects the true ones.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from regulars.arrays import Floats, Ints
from regulars.response.estimate import Response, estimate_response
from regulars.response.rows import Rows, level_of

FEWEST_SAMPLED = 30
"""With fewer non-buyers' offers than this, the model's shape decides the fit and not the sample."""
_SURPRISE = 7.0
"""A likelihood ratio of e⁷: about one true share in 5,000 would be refused at each comparison."""
_CLEARLY = 2.8
"""Standard errors. Chance passes this on a given side once in 400 times."""


def impossible_level(
    rows: Rows, levels: Floats, shares: Floats, splits: Iterable[Ints] = ()
) -> float | None:
    """A level that more customers are seen to have than its share allows, if there is one.

    This needs no model: it holds among all rows, within each group of every split of them (rows,),
    and among buyers and sampled non-buyers weighted to stand for everyone.
    """
    seen = rows.seen
    level = level_of(rows.offer[seen], levels)
    for split in (np.zeros(len(seen), np.int64), *splits):
        size = np.bincount(split, rows.count)[:, None]
        place = split[seen] * len(levels) + level
        found = np.bincount(place, rows.count[seen], size.size * len(levels)).reshape(len(size), -1)
        surprise = _excess(found / np.maximum(size, 1), shares) * size
        if surprise.max() > _SURPRISE + np.log(len(size)):
            return float(levels[surprise.max(axis=0).argmax()])
    rates = np.array(rows.seen_rates())
    if rates.all():
        weight = 1 / rates[rows.bought[seen].astype(int)]
        count = rows.count[seen] * weight
        size = count.sum() ** 2 / (count @ weight)
        surprise = _excess(np.bincount(level, count, len(levels)) / count.sum(), shares) * size
        if surprise.max() > _SURPRISE:
            return float(levels[surprise.argmax()])
    return None


def absent_level(rows: Rows, levels: Floats, shares: Floats) -> float | None:
    """A declared level that is never recorded, though chance cannot explain that.

    Either it was not given, or its cells were left empty, as those of "no offer" often are. Taken
    at their word, the rows would say that nobody buys under it.
    """
    seen = rows.seen
    recorded = np.bincount(level_of(rows.offer[seen], levels), rows.count[seen], len(levels))
    may_be_empty = (levels == 0) & (rows.bought & ~seen).any()
    absent = (recorded == 0) & (may_be_empty | (shares * recorded.sum() > _SURPRISE))
    return float(levels[absent.argmax()]) if absent.any() else None


def _excess(found: Floats, shares: Floats) -> Floats:
    """The binomial divergence of a share found from the one declared, where it is the larger."""
    p, q = np.clip(found, 1e-12, 1 - 1e-12), np.clip(shares, 1e-12, 1 - 1e-12)
    return np.asarray((p * np.log(p / q) + (1 - p) * np.log((1 - p) / (1 - q))) * (p > q))


def buyers_betray_aim(rows: Rows, levels: Floats, shares: Floats, splits: Iterable[Ints]) -> bool:
    """Whether buyers got clearly larger offers than declared in one group and smaller in another.

    Under random offers that would take an offer that draws some customers and drives others off.
    Aimed ones show it as a matter of course, even where their overall shares are as declared.
    """
    buyers = rows.seen & rows.bought
    mean = shares @ levels
    above = (rows.offer[buyers] - mean) / np.sqrt(shares @ (levels - mean) ** 2)
    for split in splits:
        size = np.bincount(split[buyers], rows.count[buyers], 1)
        z = np.bincount(split[buyers], rows.count[buyers] * above, 1) / np.sqrt(size.clip(30))
        if z.max() > _CLEARLY and z.min() < -_CLEARLY:
            return True
    return False


def level_missing_from_sample(rows: Rows, levels: Floats) -> float | None:
    """A level that seems to have been left empty, as "no offer" often is.

    That is 0 if it is never recorded though some buyers' offers are empty, or a level that is
    common among buyers or non-buyers and never recorded in the partial records of the others.
    """
    seen = rows.seen
    if levels[0] > 0 and (rows.bought & ~seen).any():
        return 0.0
    place = rows.bought[seen] * len(levels) + level_of(rows.offer[seen], levels)
    counts = np.bincount(place, rows.count[seen], 2 * len(levels)).reshape(2, -1)
    for side, rate in enumerate(rows.seen_rates()):
        other = counts[1 - side]
        expected = np.minimum(other, counts[side].sum() * other / max(other.sum(), 1))
        missing = (counts[side] == 0) & (expected > 20)
        if 0 < rate < 1 and missing.any():
            return float(levels[missing.argmax()])
    return None


def model_overrules_sample(rows: Rows, levels: Floats, fit: Response) -> bool:
    """Whether the unrecorded rows drag the fit away from what the recorded ones say alone.

    Sampling on the outcome moves only a logit's intercept, so the recorded rows alone are valid
    whatever shape the rest have. This is Hausman's test of the two, for gaps that matter.
    """
    seen = rows.take(rows.seen)
    alone = estimate_response(replace(seen, cell=0 * seen.cell), levels)
    if fit.estimate is None or fit.error is None or alone.estimate is None or alone.error is None:
        return True
    gap = abs(fit.estimate - alone.estimate)
    return bool(gap > fit.error and gap**2 > _CLEARLY**2 * (alone.error**2 - fit.error**2))
