"""The plain maximum-likelihood problem: features as given, and every value a candidate."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regulars.arrays import Bools, Floats
from regulars.numerics.logit import fit_logit
from regulars.tiers.customers import Customers, rows_of
from regulars.tiers.fitted import Fitted
from regulars.tiers.problem import Problem, least_in_a_tier
from regulars.tiers.solve import Found, Solver, Wanted
from regulars.tiers.terms import Term, design, independent, plain_terms

_EFFORT = 6.0
_TIE_BREAK = 1e-7  # of two ladders that fit alike, the one with fewer thresholds wins
_CENTRE_FROM = 20_000


@dataclass(frozen=True)
class PlainFit:
    fitted: Fitted
    found: Found
    log_likelihood: float
    covariance: Floats  # (tiers, coefficients, coefficients) given the ladder
    separated: Bools  # (tiers,) some outcomes are foretold exactly, so no finite fit is the best


def plain_problem(
    customers: Customers, features: Sequence[int], min_share: float
) -> tuple[list[Term], Problem]:
    terms = [term for j in features for term in plain_terms(j, customers.column(j))]
    x, y = design(terms, customers), customers.y()
    kept = independent(x.T @ x)
    if len(kept) < x.shape[1]:
        terms, x = [terms[j - 1] for j in kept[1:]], x.T[kept].T
    some = slice(None, None, -(-len(y) // _CENTRE_FROM))
    centre = fit_logit(x[some], y[some], ridge=0.1, tolerance=1e-2).coefficients
    return terms, Problem(x, y, centre, least_in_a_tier(min_share, len(y)), cost=_TIE_BREAK)


def fit_plain(
    customers: Customers,
    features: Sequence[int],
    measures: Sequence[int],
    wanted: Wanted,
    min_share: float,
    solver: Solver,
) -> PlainFit | None:
    terms, problem = plain_problem(customers, features, min_share)
    values = customers.several(measures)
    found = solver(problem, values, wanted, _EFFORT)
    if found is None:
        return None
    tier = found.ladder.tier_of(values)
    coefficients = np.zeros_like(found.coefficients)
    covariance = np.zeros((wanted.tiers, problem.centre.size, problem.centre.size))
    separated, total = np.zeros(wanted.tiers, dtype=bool), 0.0
    for k, start in enumerate(found.coefficients):
        rows = np.flatnonzero(tier == k)
        x = rows_of(problem.x, rows)
        # A term that is constant within a tier has no coefficient there: it is left at zero.
        gram = x.T @ x
        kept = independent(gram)
        start = np.linalg.solve(gram[np.ix_(kept, kept)], gram[kept] @ start.T).T
        fit = fit_logit(x.T[kept].T, problem.y[rows], start=start)
        at = np.arange(problem.centre.size).reshape(problem.centre.shape)[:, kept].ravel()
        coefficients[k][:, kept], covariance[k][np.ix_(at, at)] = fit.coefficients, fit.covariance()
        scale = np.linalg.inv(
            np.kron(np.eye(len(start)), np.linalg.cholesky(gram[np.ix_(kept, kept)]))
        )
        separated[k] = np.linalg.eigvalsh(scale @ fit.information @ scale.T)[0] < 1e-8
        total += fit.log_likelihood
    fitted = Fitted(tuple(measures), found.ladder, tuple(terms), coefficients)
    return PlainFit(fitted, found, total, covariance, separated)
