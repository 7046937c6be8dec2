"""One logit for everyone, which settles the shape of each feature's effect.

Tiers are then sought on top of it, so that they get no credit for a mere curve.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from regulars.arrays import Bools, Floats, Ints
from regulars.numerics.logit import log_likelihood
from regulars.tiers.customers import Customers
from regulars.tiers.demand import Demand, fit_one_tier, strengths
from regulars.tiers.terms import Term, candidate_terms, design, independent

_MANY_TERMS = 20  # beyond these, terms that do nothing for everyone are not tried in tiers
_SIGNIFICANT = 2.0
_WORTH_A_BEND = 4.0  # stricter, at about 1%: a feature has several shapes to try


@dataclass(frozen=True)
class Pooled:
    customers: Customers
    terms: tuple[Term, ...]
    x: Floats  # (customers, 1 + terms)
    y: Bools
    demand: Demand

    def terms_at(self, columns: Ints) -> tuple[Term, ...]:
        """The terms in these columns of `x`, of which the first is the intercept."""
        return tuple(self.terms[j - 1] for j in columns[1:])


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
    narrow = fit_one_tier(x.T[first].T, y)
    beta = np.zeros((1, customers.choices, x.shape[1]))
    beta[..., first] = narrow.coefficients
    value, slope, hessian = log_likelihood(beta[0], x, y)
    wide = replace(
        narrow, coefficients=beta, information=-hessian, slope=slope, log_likelihood=value
    )

    feature = np.array([-1, *(term.feature for term in terms)])
    while True:
        strength = strengths(wide, kept) + (kept <= likeliest)
        strength[0] = np.inf
        is_spare = np.bincount(feature[kept] + 1)[feature[kept] + 1] > 1
        may_go = is_spare & (strength <= _WORTH_A_BEND)
        if not may_go.any() and select and len(kept) > _MANY_TERMS:
            may_go = strength <= _SIGNIFICANT
        if not may_go.any():
            break
        kept = np.delete(kept, np.where(may_go, strength, np.inf).argmin())
    x, chosen = x.T[kept].T, tuple(terms[j - 1] for j in kept[1:])
    return Pooled(customers, chosen, x, y, fit_one_tier(x, y, beta[0][:, kept]))


def significant_terms(demand: Demand) -> Ints:
    """Backward selection: the intercept, and the terms that matter in some tier."""
    kept = np.arange(demand.coefficients.shape[2])
    while len(kept) > 1 and (strength := strengths(demand, kept)[1:]).min() <= _SIGNIFICANT:
        kept = np.delete(kept, 1 + strength.argmin())
    return kept
