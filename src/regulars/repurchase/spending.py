"""What each customer of a shop spends on a purchase."""

import numpy as np
from msgspec import Struct

from regulars.arrays import Floats
from regulars.repurchase.gamma_gamma import GammaGamma
from regulars.repurchase.record import Record


class Spending(Struct, frozen=True, omit_defaults=True):
    """Gamma-Gamma, in which each group's amounts are a multiple of the shop's."""

    p: float
    q: float
    gamma: float
    levels: tuple[float, ...] = ()

    def each_purchase(self, record: Record) -> Floats:
        level = np.array([*self.levels, 1.0])[-1 if record.group is None else record.group]
        model = GammaGamma(self.p, self.q, self.gamma)
        assert record.mean_amount is not None
        spend: Floats = level * model.expected_spend(record.counts, record.mean_amount / level)
        return spend


def fit_spending(record: Record, groups: int) -> Spending | None:
    if (mean := record.mean_amount) is None:
        return None
    levels = np.ones(groups + 1)
    if record.group is not None:
        logs, slot = np.log(mean), record.group % (groups + 1)
        sums = np.bincount(slot, logs - logs.mean(), groups + 1)
        levels[:-1] = np.exp(sums / (np.bincount(slot, minlength=groups + 1) + 5))[:-1]
        mean = mean / levels[slot]
    model = GammaGamma.fit(record.counts, mean)
    return Spending(model.p, model.q, model.gamma, tuple(levels[:-1].tolist()))
