"""The four textbook models, on arrays.

`frequency` counts repeat purchases, `recency` is the age at the last one and `age` is the time
since the first. Any unit of time will do if all share it. Each may be a number, a list or a column.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, fields, replace
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from regulars.arrays import Floats
from regulars.errors import NotEnoughData
from regulars.repurchase.checks import check_parameters, checked_columns
from regulars.repurchase.fitting import Family, fit_afresh, limits_reached
from regulars.repurchase.future import Future, at_marks
from regulars.repurchase.grouping import distinct, pieces
from regulars.repurchase.histories import Histories
from regulars.repurchase.likelihood import still_here
from regulars.repurchase.process import Coin, Process, Rates, parameters, standard_errors


@dataclass(frozen=True)
class Textbook(ABC):
    """A model is made from its parameters, or by `fit`, which also fills in the fields below."""

    family: ClassVar[Family]

    log_likelihood: float | None = field(default=None, kw_only=True, repr=False, compare=False)
    standard_errors: dict[str, float | None] | None = field(
        default=None, kw_only=True, repr=False, compare=False
    )
    """None for a parameter that the data pushes to a limit."""
    limits: tuple[str, ...] = field(default=(), kw_only=True, repr=False, compare=False)
    """The simpler models that the fit has become, such as "no dropout" or "one dropout rate"."""

    def __post_init__(self) -> None:
        check_parameters(**self.params)

    @property
    def params(self) -> dict[str, float]:
        return {each.name: getattr(self, each.name) for each in fields(self) if not each.kw_only}

    @property
    @abstractmethod
    def process(self) -> Process: ...

    @classmethod
    def fit(
        cls, frequency: ArrayLike, recency: ArrayLike, age: ArrayLike, *, weights: ArrayLike = 1
    ) -> Self:
        """Maximum likelihood. `weights` says how many customers each row stands for."""
        columns, _ = checked_columns(frequency=frequency, recency=recency, age=age, weights=weights)
        histories, _ = _histories(columns, columns["weights"]).merged()
        histories = histories.take(np.flatnonzero(histories.customers))
        if not histories.age.any():
            raise NotEnoughData(
                "No customer has an age above 0, so there is nothing to learn from."
            )
        best = fit_afresh(histories, cls.family)
        model = cls(**parameters(best.process))  # type: ignore[arg-type]
        return replace(
            model,
            log_likelihood=best.log_likelihood,
            standard_errors=standard_errors(best.process, best.covariance),
            limits=tuple(limits_reached(best.process, histories.age.max())),
        )

    def p_active(self, frequency: ArrayLike, recency: ArrayLike, age: ArrayLike) -> Floats:
        """The chance that the customer has not left."""
        columns, shape = checked_columns(frequency=frequency, recency=recency, age=age)
        return self._p_active(_histories(columns)).reshape(shape)[()]

    def p_buy(
        self, frequency: ArrayLike, recency: ArrayLike, age: ArrayLike, horizon: ArrayLike
    ) -> Floats:
        """The chance of at least one purchase within the horizon."""
        return self._ahead(0, frequency=frequency, recency=recency, age=age, horizon=horizon)

    def expected_purchases(
        self, frequency: ArrayLike, recency: ArrayLike, age: ArrayLike, horizon: ArrayLike
    ) -> Floats:
        """The expected number of purchases within the horizon."""
        return self._ahead(1, frequency=frequency, recency=recency, age=age, horizon=horizon)

    def new_customer_purchases(self, horizon: ArrayLike) -> Floats:
        """The expected repeat purchases within the horizon after a first purchase."""
        return self.expected_purchases(0, 0, 0, horizon)

    def _p_active(self, histories: Histories) -> Floats:
        merged, place = histories.merged()
        active: Floats = still_here(self.process, merged)[0, place]
        return active

    def _ahead(self, quantity: int, **given: ArrayLike) -> Floats:
        columns, shape = checked_columns(**given)
        histories, process = _histories(columns), self.process
        rows, state = distinct(histories.frequency, histories.age, columns["horizon"])
        if_active = np.empty(len(rows))
        for piece in pieces(len(rows), 512):
            some, horizon = histories.take(rows[piece]), columns["horizon"][rows[piece]]
            future = Future.of(process, some, _halvings(process, some, horizon) * horizon)
            if_active[piece] = at_marks(future.weights(), future.if_staying(0)[quantity])[-1]
        return (self._p_active(histories) * if_active[state]).reshape(shape)[()]


def _histories(columns: dict[str, Floats], customers: Floats | None = None) -> Histories:
    frequency = columns["frequency"].astype(np.int64)
    customers = np.ones(len(frequency)) if customers is None else customers
    return Histories(frequency, columns["recency"], columns["age"], customers)


def _halvings(process: Process, histories: Histories, horizon: Floats) -> Floats:
    """Shares of the horizon (marks, 1), down to the time in which anything can happen."""
    buying, leaving, age = process.buying, process.leaving, histories.age
    if isinstance(leaving, Coin):
        return np.ones((1, 1))
    ageing = leaving.ageing or 0
    growth = np.exp(np.minimum(ageing * age, 30))
    quickest = (buying.shape + histories.frequency + 1) / (buying.scale + age) + ageing
    quickest += (leaving.shape + 1) * growth / (leaving.scale + age)
    halvings = np.log2(1 + 2 * (quickest * horizon).max())
    return 2.0 ** -np.arange(0, halvings + 1, 0.25 if ageing else 1)[::-1, None]


@dataclass(frozen=True)
class ParetoNBD(Textbook):
    """Purchase rates are gamma(r, alpha); customers leave at any time, at gamma(s, beta) rates."""

    family = "pareto-nbd"
    r: float
    alpha: float
    s: float
    beta: float

    @property
    def process(self) -> Process:
        return Process(Rates(self.r, self.alpha), Rates(self.s, self.beta))


@dataclass(frozen=True)
class GGompertzNBD(Textbook):
    """Pareto/NBD with a dropout rate that grows with age as exp(b · age).

    Survival is (beta / (beta − 1 + exp(b · age)))^s.
    """

    family = "ggompertz-nbd"
    r: float
    alpha: float
    b: float
    s: float
    beta: float

    @property
    def process(self) -> Process:
        return Process(Rates(self.r, self.alpha), Rates(self.s, self.beta / self.b, ageing=self.b))


@dataclass(frozen=True)
class BGNBD(Textbook):
    """Customers leave just after a repeat purchase, with a chance that is beta(a, b)."""

    family: ClassVar[Family] = "bg-nbd"
    r: float
    alpha: float
    a: float
    b: float

    @property
    def process(self) -> Process:
        return Process(Rates(self.r, self.alpha), Coin(self.a, self.b, self.family == "mbg-nbd"))


@dataclass(frozen=True)
class MBGNBD(BGNBD):
    """BG/NBD in which a customer may also leave after their first purchase."""

    family = "mbg-nbd"
