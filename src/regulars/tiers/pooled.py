"""One logit for everyone, which settles the shape of each feature's effect.

Tiers are then sought on top of it, so that they get no credit for a mere curve.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from regulars.arrays import Bools, Floats, Ints
from regulars.numerics.logit import log_likelihood
from regulars.tiers.customers import Customers
from regulars.tiers.demand import Demand, fit_demand, strengths
from regulars.tiers.terms import Term, candidate_terms, design, independent

_MANY_TERMS = 30  # beyond these, terms that do nothing for everyone are not tried in tiers
_POOLED = 1e6  # a shrinkage that leaves only the centre's own weak prior
_SIGNIFICANT = 2.0


@dataclass(frozen=True)
class Pooled:
    customers: Customers
    terms: tuple[Term, ...]
    x: Floats  # (customers, 1 + terms)
    y: Bools
    demand: Demand


def fit_pooled(
    customers: Customers, features: Sequence[int], measures: Collection[int], *, select: bool
) -> Pooled:
    """Each feature keeps the shape that fits best, and any other that is significant beside it."""
    shapes = [candidate_terms(j, customers.column(j), is_measure=j in measures) for j in features]
    terms = [own[0] for own in shapes if own]
    likeliest = len(terms)
    terms += [term for own in shapes for term in own[1:]]
    x, y = design(terms, customers), customers.y()
    kept = independent(x.T @ x)

    first = kept[kept <= likeliest]
    beta = np.zeros((1, customers.choices, x.shape[1]))
    beta[..., first] = _fit(x, y, first, beta[..., first]).coefficients
    value, slope, hessian = log_likelihood(beta[0], x, y)
    wide = Demand(beta, -hessian, slope, value, _POOLED)

    feature = np.array([-1, *(term.feature for term in terms)])
    while True:
        start, strength = strengths(wide, kept)
        strength += kept <= likeliest
        is_spare = np.bincount(feature[kept] + 1)[feature[kept] + 1] > 1
        strength[0] = np.inf
        weak = strength <= _SIGNIFICANT
        may_go = weak & is_spare
        if not may_go.any() and select and len(kept) > _MANY_TERMS:
            may_go = weak
        if not may_go.any():
            break
        kept = np.delete(kept, np.where(may_go, strength, np.inf).argmin())
    chosen = tuple(terms[j - 1] for j in kept[1:])
    return Pooled(customers, chosen, x.T[kept].T, y, _fit(x, y, kept, start))


def significant_terms(demand: Demand) -> tuple[Ints, Floats]:
    """Backward selection: the terms that matter in some tier, and roughly their coefficients."""
    kept = np.arange(demand.coefficients.shape[2])
    while True:
        coefficients, strength = strengths(demand, kept)
        if len(kept) == 1 or strength[1:].min() > _SIGNIFICANT:
            return kept, coefficients
        kept = np.delete(kept, 1 + strength[1:].argmin())


def _fit(x: Floats, y: Bools, terms: Ints, start: Floats) -> Demand:
    return fit_demand(x.T[terms].T, y, np.zeros(len(y), dtype=int), start, _POOLED)
