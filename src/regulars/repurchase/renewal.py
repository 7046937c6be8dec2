"""Purchases to come of a customer who does not leave with time.

Their rate is gamma distributed, with the `shape` and `scale` that their history leaves, (n,).
`time` (m, n) is clock time from now in which they can buy.
"""

from functools import lru_cache

import numpy as np

from regulars.arrays import Floats

_LOG_RATES = np.arange(-13, 4, 0.125)  # events a day
_LOG_TIMES = np.arange(-2, 12.1, 0.125)  # days


def any_purchase(
    shape: Floats | float, scale: Floats | float, time: Floats, needed: int = 1
) -> Floats:
    """The chance of at least `needed` events: a negative binomial tail."""
    log_none = -shape * np.log1p(time / scale)
    chance: Floats = -np.expm1(log_none)
    if needed > 1:
        term, odds = np.exp(log_none), time / (time + scale)
        for events in range(1, needed):
            term *= odds * ((shape + events - 1) / events)
            chance -= term
        np.maximum(chance, 0, out=chance)
    return chance


def purchases_until_tails(
    shape: Floats, scale: Floats, time: Floats, a: float, b: Floats
) -> Floats:
    """Expected purchases if a beta(a, b) coin may end them after each one.

    At a chance p of leaving they number (1 − (1 + p·time/scale)^−shape) / p. The mean over p is a
    trapezoid sum on a stretched log-odds scale, which no frequency can overflow.
    """
    steps, spacing = np.linspace(-5, 5, 71, retstep=True)
    spread = np.sqrt(1 / (a + 0.5) + 1 / (b + 0.5))
    log_odds = np.log((a + 0.5) / (b + 0.5)) + spread * np.sinh(steps)[:, None]
    log_chance = -np.logaddexp(0, -log_odds)
    log_density = (a + b) * log_chance - b * log_odds
    widths = spacing * spread * np.cosh(steps)[:, None]
    # Where a or b is small, much mass lies in exponential tails beyond the ends.
    widths[0], widths[-1] = widths[0] / 2 + 1 / a, widths[-1] / 2 + 1 / b
    weight = widths * np.exp(log_density - log_density.max(axis=0))
    weight /= weight.sum(axis=0)
    expected = np.zeros_like(time / scale)
    matters = weight.max(axis=1) > 1e-13
    for share, chance in zip(weight[matters], np.exp(log_chance[matters]), strict=True):
        expected += share / chance * any_purchase(shape, scale / chance, time)
    return expected


def later_purchases(
    shape: Floats, scale: Floats, time: Floats, regularity: int, needed: int, pause: float
) -> Floats:
    """Expected purchases after the next, which is `needed` events away. Times are in days.

    Each later one takes a pause and then `regularity` events. The renewal function is tabulated by
    rate and time; a customer's value is its mean over their rate, to about 0.3%.
    """
    mean = shape / scale
    # Weighting by the rate leaves no long tail at low rates; the cap keeps the peak on the grid.
    biased = np.minimum(shape + 1, 100)[:, None]
    centre = np.log(mean * (biased[:, 0] / np.maximum(biased[:, 0] - 1, 1e-9)))
    offset = _LOG_RATES - np.clip(centre, _LOG_RATES[0], _LOG_RATES[-1])[:, None]
    weight = np.exp(np.maximum(biased * (offset + 1 - np.exp(offset)), -50))
    table = weight @ _renewal_table(regularity, pause)[needed - 1]
    place = np.log(np.maximum(time, 1e-9)) - _LOG_TIMES[0]
    place = np.clip(place / (_LOG_TIMES[1] - _LOG_TIMES[0]), 0, len(_LOG_TIMES) - 1.001)
    whole = place.astype(np.int64)
    at = whole + np.arange(len(table)) * table.shape[1]
    below, above = table.take(at), table.take(at + 1)
    later: Floats = (below + (place - whole) * (above - below)) * time * (mean / weight.sum(axis=1))
    return later


@lru_cache(maxsize=16)
def _renewal_table(regularity: int, pause: float) -> Floats:
    """Later purchases for each event expected, (events needed, rates, times).

    With f the Laplace transform of one cycle and f₁ that of the first wait, their count has the
    transform f₁·f / (1 − f) / s. It is inverted by FFT over 16 cycles, and then grows evenly.
    """
    points, cycles, damping = 1024, 16, 0.9
    rate, times = np.exp(_LOG_RATES)[:, None], np.exp(_LOG_TIMES)
    cycle = pause + regularity / rate
    s = damping + 2j * np.pi * np.fft.rfftfreq(points, cycles / points)  # per cycle
    event = 1 / (1 + s / (rate * cycle))
    whole = np.exp(-s * pause / cycle) * event**regularity
    # The taper keeps sharp steps from ringing.
    onward = whole / (1 - whole) / s * np.exp(-20 * np.linspace(0, 1, len(s)) ** 8)
    grid = np.arange(points // 2) * cycles / points
    table = np.empty((regularity, len(rate), len(times)))
    for needed in range(1, regularity + 1):
        damped = np.fft.irfft(event**needed * onward)[:, : len(grid)]
        counts = damped * np.exp(damping * grid) * points / cycles
        counts[:, 0] = 0
        for place, count in enumerate(np.sqrt(np.maximum(counts, 0))):
            passed = times / cycle[place]
            table[needed - 1, place] = np.interp(passed, grid, count) ** 2
            table[needed - 1, place] += np.maximum(passed - grid[-1], 0)
    table /= rate * times
    return table
