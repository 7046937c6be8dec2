"""The shape by which a response to offers bends, shared by its estimate and by its use."""

import numpy as np

from regulars.arrays import Floats


def hump(offer: Floats, low: float, high: float) -> Floats:
    """A parabola that leaves 0 at `low` with slope 1 and returns at `high`; 0 outside them.

    An offer r acts as r + bend × hump(r). A bend of 0 is a straight line. At 1, the first points
    of discount do twice as much and the last do nothing.
    """
    inside = np.clip(offer, low, high)
    return (inside - low) * (high - inside) / ((high - low) or 1.0)
