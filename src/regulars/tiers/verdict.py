"""Whether one model beats another on held-out customers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regulars.arrays import Bools, Floats

CONVINCING = math.log(20)
"""A gain in log-likelihood that makes the data 20 times likelier."""

_ONE_SIDED = 1.645  # standard errors, for 5%


@dataclass(frozen=True)
class Advantage:
    gain: float  # in log-likelihood
    error: float  # its standard error
    customers: int

    @property
    def is_clear(self) -> bool:
        """In either direction: too large to be luck, and large enough to matter."""
        return abs(self.gain) > max(CONVINCING, _ONE_SIDED * self.error)


def advantage(ours: Floats, theirs: Floats) -> Advantage:
    """From each customer's log-likelihood under two models."""
    gains = ours - theirs
    return Advantage(float(gains.sum()), float(gains.std() * np.sqrt(len(gains))), len(gains))


def simplest_unbeaten(models: Sequence[Floats]) -> int:
    """The first of the models that the best does not clearly beat."""
    best = max(models, key=np.sum)
    return next(i for i, model in enumerate(models) if not advantage(best, model).is_clear)


def is_higher(one: Bools, other: Bools) -> bool:
    """Whether the first group's share of yes is above the second's, beyond luck."""
    if not (len(one) and len(other)):
        return False
    error = np.append(one, other).std() * math.sqrt(1 / len(one) + 1 / len(other))
    return bool(one.mean() - other.mean() > _ONE_SIDED * error)
