"""Whether the arms looked alike before the offers, as they must if the offers were random."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from regulars.arrays import Bools, Floats, Ints

_FALSE_ALARMS = 0.003
"""A family of tests refuses at most this share of random assignments, by Bonferroni's bound."""


@dataclass(frozen=True)
class Balance:
    scores: dict[str, float]  # each measure's largest z; above 0 where more went with larger offers
    critical: float
    worst: str | None  # the measure on which the arms differ most, if chance does not explain it


def centred(values: Floats | Ints | Bools, stratum: Ints, weight: Floats | None = None) -> Floats:
    """Each value less the mean of its stratum."""
    total = np.bincount(stratum, values if weight is None else values * weight)
    return np.asarray(values - (total / np.maximum(np.bincount(stratum, weight), 1))[stratum])


def check_balance(
    offer: Floats,
    measures: Mapping[str, Floats | Ints],
    stratum: Ints,
    weight: Floats | None = None,
    keen: Collection[str] = (),
) -> Balance:
    """Score tests of the offer against each earlier measure, within strata. All are (rows,).

    The offer enters by its size, and as the lowest and the highest arm against the rest. `weight`
    makes a sample of the non-buyers stand for all of them. Larger offers to customers with more of
    a `keen` measure are what would pass for a response, so those have a stricter test of their own.
    """
    is_lowest, is_highest = offer == offer.min(), offer == offer.max()
    ways = (
        [offer] if (is_lowest | is_highest).all() else [offer, -1.0 * is_lowest, 1.0 * is_highest]
    )
    contrasts = np.array([centred(way, stratum, weight) for way in ways])
    size = np.bincount(stratum)
    spread = np.array([np.bincount(stratum, way**2) for way in contrasts]) / np.maximum(size, 1)
    # A rare measure that misses a small arm by luck would look certain by its own scatter alone.
    squares = np.vstack([contrasts**2, spread[:, stratum]])
    squares *= (size / np.maximum(size - 1, 1))[stratum]
    scores, favours_keen = {}, False
    for name, values in measures.items():
        if np.ptp(values) == 0:
            continue
        apart = centred(values, stratum, weight) * (1 if weight is None else weight)
        variance = (squares @ apart**2).reshape(2, -1).max(axis=0)
        z = contrasts @ apart / np.sqrt(variance + 1e-12)
        scores[name] = round(float(z[np.abs(z).argmax()]), 3)
        favours_keen |= name in keen and z[0] > _critical(len(keen))
    critical = _critical(2 * max(len(scores), 1) * len(ways))
    worst = max(scores, key=lambda name: abs(scores[name]), default=None)
    is_alike = worst is None or (abs(scores[worst]) <= critical and not favours_keen)
    return Balance(scores, critical, None if is_alike else worst)


def _critical(tests: int) -> float:
    """The z that each of so many one-sided tests must pass."""
    return NormalDist().inv_cdf(1 - _FALSE_ALARMS / tests)
