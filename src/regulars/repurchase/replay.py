"""The history as a fitted process would have made it, by simulation."""

import numpy as np

from regulars.arrays import Floats
from regulars.repurchase.lives import buying_exposure, leaving_exposure, lives_until
from regulars.repurchase.members import Member, Rows
from regulars.repurchase.process import Coin
from regulars.simulation.repurchase import purchase_times

_DRAWS = 40_000


def replayed_frequencies(rng: np.random.Generator, member: Member, rows: Rows, most: int) -> Floats:
    """How many of these customers would have made 0, 1, … `most` or more repeat purchases."""
    copies = max(_DRAWS // len(rows.place), 1)
    counts = np.zeros(most + 1)
    for group, piece in rows.groups():
        process, histories = member.of_group(group), rows.histories.take(piece)
        buying, leaving, k = process.buying, process.leaving, process.regularity
        row = np.repeat(np.arange(len(histories)), copies * histories.customers.astype(np.int64))
        age, size = histories.age[row], len(row)
        # Covariates count by their mean pace over each customer's life so far.
        lives = lives_until(histories, row, age, k)
        pace = buying_exposure(process, lives).time / np.maximum(lives.buying_time, 1e-9)
        rate = rng.gamma(buying.shape, 1 / (k * buying.scale), size) * pace
        life, limit = age, np.full(size, float(most))
        if isinstance(leaving, Coin):
            tosses = rng.geometric(rng.beta(leaving.a, leaving.b, size).clip(1e-12))
            limit = np.minimum(tosses - leaving.after_first, limit)
        else:
            hazard = rng.gamma(leaving.shape, 1 / leaving.scale, size)
            life = rng.exponential(size=size) / np.maximum(hazard, 1e-100)
            if leaving.ageing:
                life = np.log1p(leaving.ageing * life) / leaving.ageing
            else:
                life *= age / np.maximum(leaving_exposure(leaving, lives).time, 1e-9)
        time = np.minimum(life, age)
        if clock := histories.clock:
            time = clock.at(time - age) - clock.at(-age)
        who, _ = purchase_times(rng, rate, time, most=limit, regularity=k, pause=histories.pause)
        counts += np.bincount(np.bincount(who, minlength=size), minlength=most + 1)
    return counts / copies
