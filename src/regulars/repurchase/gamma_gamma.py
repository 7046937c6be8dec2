"""Gamma-Gamma: what a customer spends on a purchase.

Each purchase is gamma(p, ν) and ν is gamma(q, gamma) over customers, whatever their frequency.
"""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from regulars.arrays import Floats
from regulars.errors import InputError, NotEnoughData
from regulars.numerics.newton import maximise
from regulars.repurchase.checks import check_parameters, checked_columns, refuse
from regulars.repurchase.grouping import distinct

# At q = 1 the mean spend is infinite, and below it the formula for it turns negative.
_LOWER = np.log([1e-2, 1.1, 1e-12])
_UPPER = np.log([1e4, 1e4, 1e12])


@dataclass(frozen=True)
class GammaGamma:
    """`frequency` counts the purchases over which `spend` is the mean."""

    p: float
    q: float
    gamma: float  # money
    log_likelihood: float | None = field(default=None, kw_only=True, repr=False, compare=False)
    standard_errors: dict[str, float | None] | None = field(
        default=None, kw_only=True, repr=False, compare=False
    )

    def __post_init__(self) -> None:
        check_parameters(**self.params)
        if self.q <= 1:
            raise InputError(f"q must be above 1 for the mean spend to be finite, not {self.q!r}.")

    @property
    def params(self) -> dict[str, float]:
        return {"p": self.p, "q": self.q, "gamma": self.gamma}

    @classmethod
    def fit(cls, frequency: ArrayLike, spend: ArrayLike, *, weights: ArrayLike = 1) -> Self:
        """Maximum likelihood. Rows of frequency 0 say nothing and are passed over."""
        columns, _ = checked_columns(frequency=frequency, spend=spend, weights=weights)
        count, mean, customers = columns.values()
        used = (count > 0) & (customers > 0)
        refuse(
            "spend", mean, used & (mean == 0), "A customer who bought must have spent more than 0."
        )
        if not used.any():
            raise NotEnoughData("No customer has a frequency above 0, so there is no spend to fit.")
        if not used.all():
            count, mean, customers = count[used], mean[used], customers[used]
        # In units of the typical purchase, the fit is the same in every currency.
        logs = np.log(mean)
        log_unit = np.average(logs, weights=customers)
        logs -= log_unit
        # Spends within 0.1% of each other are one row, at their mean.
        rows, place = distinct(count, np.rint(logs * 1024))
        weight = np.bincount(place, customers).astype(np.float64)
        count, mean = count[rows], np.exp(np.bincount(place, customers * logs) / weight)
        best = maximise(
            lambda logs: _log_likelihood(np.exp(logs), count, mean, weight),
            np.log([3.0, 3.0, 1.0]),
            lower=_LOWER,
            upper=_UPPER,
            # At the largest p, rounding in log Γ(p · count) hides smaller gains.
            tolerance=1e-7 + 1e-10 * float(weight @ count),
        )
        if not best.converged:
            raise NotEnoughData("The amounts have no best Gamma-Gamma fit.")
        p, q, gamma = values = np.exp(best.x + np.array([0, 0, log_unit]))
        errors = values * np.sqrt(np.abs(np.diag(best.covariance())))
        return cls(
            float(p),
            float(q),
            float(gamma),
            log_likelihood=float(best.value - weight.sum() * log_unit),
            standard_errors={
                name: float(error) or None
                for name, error in zip(("p", "q", "gamma"), errors, strict=True)
            },
        )

    def expected_spend(self, frequency: ArrayLike, spend: ArrayLike) -> Floats:
        """The expected amount of each later purchase; at frequency 0, the shop's mean."""
        columns, shape = checked_columns(frequency=frequency, spend=spend)
        count, mean = columns.values()
        expected = self.p * (self.gamma + count * mean) / (self.p * count + self.q - 1)
        return expected.reshape(shape)[()]


def _log_likelihood(
    point: Floats, count: Floats, mean: Floats, weight: Floats
) -> tuple[float, Floats, Floats]:
    """With its derivatives by the logs of p, q and gamma."""
    p, q, gamma = point
    counts, place = np.unique(count, return_inverse=True)
    each = np.bincount(place, weight)
    shape, ratio = p * count, count * mean / gamma
    own, rest = ratio / (1 + ratio), 1 / (1 + ratio)
    by_p = weight @ (shape * -np.log1p(1 / ratio))
    by_q = -q * (weight @ np.log1p(ratio))
    p_gamma, q_gamma = -weight @ (shape * rest), q * (weight @ own)
    a = p * counts
    both, first, second = _log_gamma(a + q), _log_gamma(a), _log_gamma(np.full(len(a), q))
    value = each @ (both[0] - first[0] - second[0]) + by_p + by_q - weight @ np.log(mean)
    by_p += each @ (a * (both[1] - first[1]))
    by_q += each @ (q * (both[1] - second[1]))
    p_q = each @ (a * q * both[2])
    hessian = [
        [by_p + each @ (a**2 * (both[2] - first[2])), p_q, p_gamma],
        [p_q, by_q + each @ (q**2 * (both[2] - second[2])), q_gamma],
        [p_gamma, q_gamma, -weight @ ((shape + q) * own * rest)],
    ]
    return float(value), np.array([by_p, by_q, p_gamma + q_gamma]), np.array(hessian)


def _log_gamma(z: Floats) -> tuple[Floats, Floats, Floats]:
    """log Γ and two derivatives, by Stirling's series. SciPy's take longer to import than a fit."""
    steps = z + np.arange(12)[:, None]
    y = z + 12
    series = 1 / (12 * y) - 1 / (360 * y**3) + 1 / (1260 * y**5)
    return (
        (y - 0.5) * np.log(y) - y + np.log(2 * np.pi) / 2 + series - np.log(steps).sum(axis=0),
        np.log(y)
        - 0.5 / y
        - 1 / (12 * y**2)
        + 1 / (120 * y**4)
        - 1 / (252 * y**6)
        - (1 / steps).sum(axis=0),
        1 / y + 0.5 / y**2 + 1 / (6 * y**3) - 1 / (30 * y**5) + (1 / steps**2).sum(axis=0),
    )
