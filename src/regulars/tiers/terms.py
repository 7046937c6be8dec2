"""Features as the logit takes them: transformed, filled in and standardised."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from regulars.arrays import Bools, Floats, Ints
from regulars.tiers.customers import Customers

Shape = Literal["linear", "log", "squared", "log squared", "zero", "missing"]

_RARE = 10  # customers: too few for an indicator of their own
_FENCE = 2.0  # times the range of the middle 98%


@dataclass(frozen=True)
class Term:
    """One column of the design: (shape(feature) − mean) / spread, and 0 where it is missing.

    The feature is first held within `low` and `high`. A log is log(1 + feature / unit), and a
    square is taken around `middle`.
    """

    feature: int
    shape: Shape
    low: float | None = None
    high: float | None = None
    unit: float = 1.0
    middle: float = 0.0
    mean: float = 0.0
    spread: float = 1.0

    def plain(self, values: Floats) -> Floats:
        """Before standardising, and NaN where the feature is missing."""
        if self.shape == "missing":
            return np.isnan(values).astype(np.float64)
        if self.shape == "zero":
            return 1.0 - np.sign(np.abs(values))
        if self.low is not None:
            values = np.clip(values, self.low, self.high)
        if self.shape.startswith("log"):
            values = np.log(1 + values / self.unit)
        return (values - self.middle) ** 2 if self.shape.endswith("squared") else values

    def column(self, values: Floats) -> Floats:
        standard = (self.plain(values) - self.mean) / self.spread
        standard[np.isnan(standard)] = 0
        return standard


def plain_terms(feature: int, values: Floats) -> list[Term]:
    """The feature as given."""
    return _standardised([Term(feature, "linear"), Term(feature, "missing")], values)


def candidate_terms(feature: int, values: Floats, *, is_measure: bool) -> list[Term]:
    """The shapes that a feature's effect may take, the likeliest first.

    A measure gets no indicator for zero: that is a step, for the tiers to find.
    """
    seen = np.sort(values[~np.isnan(values)])
    shapes: list[Shape] = ["missing"] if len(values) - len(seen) >= _RARE else []
    if len(seen) == 0 or seen[0] == seen[-1]:
        return _standardised([Term(feature, shape) for shape in shapes], values)
    low, high = _usual_range(seen)
    base = Term(feature, "linear", low, high)
    if np.count_nonzero(np.diff(seen)) > 1:
        bends: list[Shape] = ["squared"]
        curves: list[Shape] = ["linear"]
        if low >= 0:
            positive = seen[seen > 0]
            whole = (positive == np.round(positive)).all()
            base = replace(
                base, unit=1.0 if whole else float(f"{positive[len(positive) // 10]:.0e}")
            )
            held = np.clip(seen, low, high)
            is_skewed = held.mean() - np.median(held) > 0.1 * held.std() or high > 4 * held.mean()
            curves = ["log", "linear"] if is_skewed else ["linear", "log"]
            bends = ["log squared" if is_skewed else "squared"]
            bends += ["zero"] if len(seen) - len(positive) >= _RARE and not is_measure else []
        middle = float(f"{replace(base, shape=curves[0]).plain(seen).mean():.3g}")
        base = replace(base, middle=middle)
        shapes = [*curves, *bends, *shapes]
    else:
        shapes = ["linear", *shapes]
    return _standardised([replace(base, shape=shape) for shape in shapes], values)


def _usual_range(values: Floats) -> tuple[float, float]:
    """All but the most extreme, and never so far beyond the bulk that a few stray values, such as
    99999 for "not known", would flatten the rest."""
    low, first, last, high = np.quantile(values, [0.001, 0.01, 0.99, 0.999], method="nearest")
    if reach := _FENCE * (last - first):
        low, high = max(low, first - reach), min(high, last + reach)
    return (float(low), float(high)) if high > low else (float(values.min()), float(values.max()))


def design(terms: Sequence[Term], customers: Customers, kind: type = np.float64) -> Floats:
    """(customers, 1 + terms) in Fortran order, with a first column of ones."""
    x: Floats = np.ones((len(terms) + 1, len(customers)), dtype=kind)
    for rows, block in customers.blocks():
        for row, term in zip(x[1:], terms, strict=True):
            row[rows] = term.column(block.column(term.feature))
    return x.T


def independent(gram: Floats) -> Ints:
    """The columns that are not combinations of earlier ones, from their cross-products."""
    left = gram.copy()
    kept: Bools = np.zeros(len(gram), dtype=bool)
    for j in range(len(gram)):
        if left[j, j] > 1e-11 * gram[j, j]:
            kept[j] = True
            left -= np.outer(left[j], left[j] / left[j, j])
    return np.flatnonzero(kept)


def in_plain_units(terms: Sequence[Term]) -> Floats:
    """The matrix that turns coefficients of the design into those of the unstandardised terms."""
    change = np.diag([1.0, *(1 / term.spread for term in terms)])
    change[0, 1:] = [-term.mean / term.spread for term in terms]
    return change


def _standardised(terms: list[Term], values: Floats) -> list[Term]:
    """The terms that vary, with their means and spreads."""
    varying = []
    for term in terms:
        plain = term.plain(values)
        plain = plain[~np.isnan(plain)]
        if len(plain) and plain.max() > plain.min():
            varying.append(replace(term, mean=float(plain.mean()), spread=float(plain.std())))
    return varying
