"""The rival that tiers must beat to count as real: one model whose curve need not be a logit's.

Buying that follows a rate, or any other smooth curve, departs from a logit at its ends. Tiers can
patch that, and among enough customers they would be called real for it.
"""

import numpy as np

from regulars.arrays import Floats
from regulars.numerics.logit import fit_logit, log_likelihood, softmax
from regulars.tiers.customers import Customers
from regulars.tiers.fitted import Fitted
from regulars.tiers.terms import design
from regulars.tiers.verdict import CONVINCING

_DEGREE = 3


def smooth_chances(one: Fitted, train: Customers, test: Customers) -> Floats:
    """The chances (choices, test) of a one-tier fit, plus a cubic in its log-odds of buying where
    the training customers call for one."""
    fitted, unseen = (one.coefficients[0] @ design(one.terms, c).T for c in (train, test))
    keenness = np.logaddexp.reduce(fitted)
    low, high = np.quantile(keenness, [0.001, 0.999])

    def powers(log_odds: Floats) -> Floats:
        held = np.logaddexp.reduce(log_odds).clip(low, high)
        return np.vander((held - keenness.mean()) / (keenness.std() + 1e-9), _DEGREE + 1)

    x, y = powers(fitted), train.y()
    bent = fit_logit(x, y, offset=fitted.T, ridge=1.0, tolerance=1e-3)
    straight = log_likelihood(0 * bent.coefficients, x, y, offset=fitted.T)[0]
    if bent.log_likelihood - straight < CONVINCING * train.choices:
        return one.chances(test)
    return softmax(unseen + bent.coefficients @ powers(unseen).T)[0]
