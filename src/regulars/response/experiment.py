"""The size of a coupon test, and who gets which offer."""

import math
from statistics import NormalDist

import numpy as np

from regulars.arrays import Ints


def _reach(power: float) -> float:
    """Standard errors between no effect and one that a two-sided 5% test finds with `power`."""
    return NormalDist().inv_cdf(0.975) + NormalDist().inv_cdf(power)


def arm_size(rate: float, lifted: float, power: float = 0.8) -> int:
    """Customers in each of two arms to tell a buying rate from a lifted one."""
    variance = rate * (1 - rate) + lifted * (1 - lifted)
    return math.ceil(_reach(power) ** 2 * variance / (lifted - rate) ** 2)


def detectable_rate(rate: float, size: int, power: float = 0.8) -> float | None:
    """The inverse of `arm_size`. None if even everyone buying could not be told from `rate`."""
    c = _reach(power) ** 2 / size
    b = c * (1 - 2 * rate)
    rise = (b + math.sqrt(b * b + 8 * (1 + c) * c * rate * (1 - rate))) / (2 * (1 + c))
    return rate + rise if rate + rise <= 1 else None


def assign(
    tier: Ints, keenness: Ints, arms: int, size: int, rng: np.random.Generator
) -> tuple[Ints, Ints]:
    """Draw `arms`·`size` of the customers, and an arm for each: (chosen, arm).

    Customers are lined up by tier and keenness and drawn at even steps. Each run of `arms` of them
    then shares out the arms at random. Runs do not cross tiers, and the tiers' few left over share
    out theirs in turn, so arms are equal overall and within one customer in every tier.
    """
    total = arms * size
    line = np.lexsort((rng.random(len(tier)), keenness, tier))
    chosen = line[(np.arange(total) * len(tier) + rng.integers(len(tier))) // total]
    arm = np.empty(total, np.int64)
    turn, used = rng.permutation(arms), 0
    for each in np.unique(tier[chosen]):
        members = np.flatnonzero(tier[chosen] == each)
        runs, spare = divmod(len(members), arms)
        whole = rng.permuted(np.tile(np.arange(arms), (runs, 1)), axis=1).ravel()
        arm[members] = np.r_[whole, rng.permutation(turn[(used + np.arange(spare)) % arms])]
        used += spare
    return chosen, arm
