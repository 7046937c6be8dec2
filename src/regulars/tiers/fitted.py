"""A ladder with its logits, ready to apply."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regulars.arrays import Floats, Ints
from regulars.numerics.logit import softmax
from regulars.tiers.customers import Customers
from regulars.tiers.ladder import Ladder
from regulars.tiers.terms import Term, design


@dataclass(frozen=True)
class Fitted:
    measures: tuple[int, ...]  # the columns that the ladder applies to
    ladder: Ladder
    terms: tuple[Term, ...]
    coefficients: Floats  # (tiers, choices, 1 + terms)

    def tier_of(self, customers: Customers) -> Ints:
        if self.ladder.tiers == 1:
            return np.zeros(len(customers), dtype=np.int8)
        return self.ladder.tier_of(customers.several(self.measures))

    def chances(self, customers: Customers) -> Floats:
        """Of each choice, (choices, customers). What is left is the chance of buying nothing."""
        return chances_in(self.tier_of(customers), self.terms, self.coefficients, customers)


def chances_in(
    tier: Ints, terms: Sequence[Term], coefficients: Floats, customers: Customers
) -> Floats:
    chances = np.empty((coefficients.shape[1], len(customers)))
    for rows, block in customers.blocks():
        log_odds = np.zeros((len(chances), len(block)))
        # Term by term, not by a matrix product, whose rounding depends on a row's position.
        for column, by_tier in zip(design(terms, block).T, coefficients.T, strict=True):
            log_odds += by_tier.take(tier[rows], axis=1) * column
        chances[:, rows] = softmax(log_odds)[0]
    return chances


def log_chances(chances: Floats, chose: Ints) -> Floats:
    """The log of the chance that was given to what each customer did."""
    every = np.vstack([1 - chances.sum(axis=0), chances])
    return np.asarray(np.log(np.maximum(every[chose, np.arange(len(chose))], 1e-15)))
