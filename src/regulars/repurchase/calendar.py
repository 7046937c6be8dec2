"""The pace of buying on each day: by season and promotion, learnt from the shop's sales.

Each factor is a ratio of the repeat purchases seen to those expected of the customers there were,
shrunk toward 1 by how much of it could be chance.
"""

import numpy as np
from msgspec import Struct

from regulars.arrays import Floats, Ints
from regulars.repurchase.histories import Clock

_WEEKS = 52
_MONTHS = np.array([31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31])
_SLOWEST = 0.01  # pace of a day on which the shop is shut


class Promotion(Struct, frozen=True):
    name: str
    start: int  # day
    end: int  # inclusive


class Calendar(Struct, frozen=True, omit_defaults=True):
    season: tuple[float, ...] = ()  # for each of 365 days, from 1 January
    promotions: tuple[Promotion, ...] = ()
    lifts: dict[str, float] = {}  # by name; "" is that of a promotion never seen before

    def pace(self, days: Ints) -> Floats:
        pace = np.ones(len(days))
        if self.season:
            pace *= np.array(self.season)[_day_of_year(days)]
        names, running = _running(self.promotions, days)
        lifts = [self.lifts.get(name, self.lifts.get("", 1.0)) for name in names]
        pace *= np.array([*lifts, 1.0])[running]
        return pace.clip(_SLOWEST)

    def clock(self, opened: int, today: int, horizon: int) -> Clock:
        """From the day after `opened`. Two years past the horizon it runs evenly."""
        days = np.arange(opened + 1, today + horizon + 731)
        return Clock(opened - today, np.append(self.pace(days), 1.0))


def learn_calendar(
    opened: int, seen: Floats, expected: Floats, promotions: tuple[Promotion, ...], *, seasons: bool
) -> Calendar | None:
    """From the repeat purchases on each day since `opened`. None if every day looks alike."""
    days = opened + np.arange(len(seen))
    names, running = _running(promotions, days)
    # A shop's busy weekdays are no season, and would hide the day on which one starts.
    by_weekday = (np.bincount(days % 7, seen) + 5) / (np.bincount(days % 7, expected) + 5)
    expected = expected * by_weekday[days % 7]
    season: tuple[float, ...] = ()
    lifts: dict[str, float] = {}
    for _ in range(4):
        promoted = Calendar(promotions=promotions, lifts=lifts).pace(days)
        seasonal = Calendar(season=season).pace(days)
        level = _ratio(seen, expected * promoted * seasonal, 365)
        lifts = _lifts(names, running, seen, expected * seasonal)
        promoted = Calendar(promotions=promotions, lifts=lifts).pace(days)
        season = _season(days, seen, expected * promoted * level) if seasons else ()
    return Calendar(season, promotions, lifts) if season or lifts else None


def _day_of_year(days: Ints) -> Ints:
    """From 0 to 364, by the date: 29 February counts as the 28th."""
    dates = days.astype("datetime64[D]")
    month = dates.astype("datetime64[M]")
    number, within = month.astype(np.int64) % 12, (dates - month).astype(np.int64)
    day: Ints = (np.cumsum(_MONTHS) - _MONTHS)[number] + np.minimum(within, _MONTHS[number] - 1)
    return day


def _running(promotions: tuple[Promotion, ...], days: Ints) -> tuple[list[str], Ints]:
    """The names, and which runs on each day: -1 for none, and the shortest where several do."""
    names = sorted({promotion.name for promotion in promotions})
    place = {name: number for number, name in enumerate(names)}
    running = np.full(len(days), -1)
    for promotion in sorted(promotions, key=lambda p: (p.start - p.end, p.name)):
        running[(days >= promotion.start) & (days <= promotion.end)] = place[promotion.name]
    return names, running


def _ratio(seen: Floats, expected: Floats, window: int) -> Floats:
    """Of the sums over a window around each day, which stays whole at either end."""
    start = np.clip(np.arange(len(seen)) - window // 2, 0, max(len(seen) - window, 0))
    stop = np.minimum(start + window, len(seen))
    sums = np.cumsum(np.pad([seen, expected], ((0, 0), (1, 0))), axis=1)
    above, below = sums[:, stop] - sums[:, start] + 1
    ratio: Floats = above / below
    return ratio


def _lifts(names: list[str], running: Ints, seen: Floats, expected: Floats) -> dict[str, float]:
    """Each promotion against the ordinary days around it, leaning on the mean of all."""
    usual = running < 0
    if usual.all() or not usual.any():
        return {}
    expected = expected * _ratio(seen * usual, expected * usual, 91)
    sold, due = (np.bincount(running[~usual], a[~usual], len(names)) for a in (seen, expected))
    mean = (sold.sum() + 4) / (due.sum() + 4)
    lifts = (sold + 20 * mean) / (due + 20)
    return {"": float(mean)} | {name: float(lift) for name, lift in zip(names, lifts, strict=True)}


def _season(days: Ints, seen: Floats, expected: Floats) -> tuple[float, ...]:
    """Only the part of each week's swing that came back in another year is believed."""
    day = _day_of_year(days)
    year = np.cumsum(np.diff(day, prepend=day[0]) < -1)
    cells = year * _WEEKS + day * _WEEKS // 365
    sold, due = (
        np.bincount(cells, a, (year[-1] + 1) * _WEEKS).reshape(-1, _WEEKS) for a in (seen, expected)
    )
    swing = np.log((sold + 2) / (due + 2))
    weight = due / (1 + 0.01 * due)  # a week's own swings are at least a tenth, however busy it is
    pairs = (weight.sum(axis=0) ** 2 - (weight**2).sum(axis=0)) / 2
    products = ((weight * swing).sum(axis=0) ** 2 - ((weight * swing) ** 2).sum(axis=0)) / 2
    if ((due > 1).sum(axis=0) > 1).sum() < 8:
        return ()
    signal = products.sum() / pairs.sum()
    if products.sum() < 2.5 * np.sqrt((products**2).sum() / 2) or signal <= 0:
        return ()
    mean = (weight * swing).sum(axis=0) / (weight.sum(axis=0) + 1e-9)
    repeats = np.maximum((due > 1).sum(axis=0) - 1, 0).sum()
    scatter = (weight * (swing - mean) ** 2).sum() / repeats
    swing = _swings(*(np.bincount(day, a, 365).astype(np.float64) for a in (seen, expected)))
    noise = scatter / (weight.sum(axis=0)[np.arange(365) * _WEEKS // 365] + 1e-9)
    # Seasons are a few sharp peaks, so a swing far beyond the noise is believed nearly whole.
    strength = np.maximum(signal / 4, swing**2 - noise)
    pace = np.exp(swing * strength / (strength + noise))
    return tuple((pace / pace.mean()).round(4).tolist())


def _swings(seen: Floats, expected: Floats) -> Floats:
    """The log pace on each day of the year, from the seven-day spans that hold it.

    A span counts by how even it is, so a peak that starts on a fixed date keeps its sharp edge.
    """
    sold, due = (np.array([np.roll(a, -day) for day in range(7)]) for a in (seen, expected))
    pace = (sold.sum(axis=0) + 1) / (due.sum(axis=0) + 1)
    uneven = ((sold - pace * due) ** 2 / (pace * due + 0.5)).sum(axis=0)
    uneven /= max(np.sort(uneven)[182] / 6, 1)
    pace, uneven = (np.array([np.roll(a, day) for day in range(7)]) for a in (pace, uneven))
    weight = np.exp((uneven.min(axis=0) - uneven) / 2)
    return np.log(np.average(pace, axis=0, weights=weight))
