"""The parameters of one model of buying and leaving. Every model here is such a `Process`."""

from collections.abc import Iterator

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from regulars.arrays import Floats


class Rates(Struct, frozen=True, tag="rates", omit_defaults=True):
    """Events that come at random, at a rate that is gamma distributed over customers."""

    shape: float  # r for buying, s for leaving
    scale: float  # alpha or beta, in units of time
    effects: tuple[float, ...] = ()  # of each covariate on the log of the rate
    ageing: float | None = None  # Gompertz: the rate grows as exp(ageing · age)

    @property
    def mean(self) -> float:
        return self.shape / self.scale

    def vector(self) -> list[float]:
        ageing = [] if self.ageing is None else [np.log(self.ageing)]
        return [np.log(self.mean), np.log(self.shape), *self.effects, *ageing]

    def at(self, values: Iterator[float]) -> "Rates":
        mean, shape = float(np.exp(next(values))), float(np.exp(next(values)))
        effects = tuple(float(next(values)) for _ in self.effects)
        ageing = None if self.ageing is None else float(np.exp(next(values)))
        return Rates(shape, shape / mean, effects, ageing)


class Coin(Struct, frozen=True, tag="coin"):
    """Leaving just after a purchase, with a chance that is beta distributed over customers."""

    a: float
    b: float
    after_first: bool  # MBG/NBD tosses the coin after the first purchase too; BG/NBD does not

    def vector(self) -> list[float]:
        return [np.log(self.a), np.log(self.b)]

    def at(self, values: Iterator[float]) -> "Coin":
        return replace(self, a=float(np.exp(next(values))), b=float(np.exp(next(values))))


class Process(Struct, frozen=True, omit_defaults=True):
    """A customer buys until they leave, unseen. While they stay they may show other activity."""

    buying: Rates
    leaving: Rates | Coin
    regularity: int = 1  # Erlang's k: every kth event of `buying` is a purchase
    activity: Rates | None = None

    @property
    def parts(self) -> tuple[Rates | Coin, ...]:
        return (self.buying, self.leaving, *([self.activity] if self.activity else []))

    def vector(self) -> Floats:
        """What the optimiser moves: each part's parameters in turn, on a log scale."""
        return np.array([value for part in self.parts for value in part.vector()])

    def at(self, vector: Floats) -> "Process":
        """The same kind of process with the parameters in `vector`."""
        values = iter(vector)
        buying, leaving = self.buying.at(values), self.leaving.at(values)
        activity = self.activity.at(values) if self.activity else None
        return Process(buying, leaving, self.regularity, activity)

    def made_regular(self, regularity: int) -> "Process":
        """With the same mean rate of purchases."""
        buying = replace(self.buying, scale=self.buying.scale * self.regularity / regularity)
        return replace(self, buying=buying, regularity=regularity)


def name_of(process: Process) -> str:
    if isinstance(process.leaving, Coin):
        return "MBG/NBD" if process.leaving.after_first else "BG/NBD"
    if process.regularity > 1:
        return f"Pareto/NBD with regular buyers (Erlang-{process.regularity})"
    return "Pareto/NBD" if process.leaving.ageing is None else "GGompertz/NBD"


def parameters(process: Process) -> dict[str, float]:
    """By their names in the literature. A regular buyer's alpha is that of the unseen events."""
    leaving, named = process.leaving, {"r": process.buying.shape, "alpha": process.buying.scale}
    if isinstance(leaving, Coin):
        named |= {"a": leaving.a, "b": leaving.b}
    elif leaving.ageing is None:
        named |= {"s": leaving.shape, "beta": leaving.scale}
    else:
        named |= {"b": leaving.ageing, "s": leaving.shape, "beta": leaving.scale * leaving.ageing}
    if process.activity:
        named |= {"activity_r": process.activity.shape, "activity_alpha": process.activity.scale}
    return named


def standard_errors(process: Process, covariance: Floats) -> dict[str, float | None]:
    """Of `parameters`, by the delta method. None where the data sets no bound on one side."""
    named, vector = parameters(process), process.vector()
    # The log of each parameter is linear in the vector, so a unit step gives its slopes.
    moved = [list(parameters(process.at(vector + step)).values()) for step in np.eye(len(vector))]
    slopes = np.log(moved) - np.log(list(named.values()))
    variances = np.einsum("ip,ij,jp->p", slopes, covariance, slopes)
    held = np.abs(slopes[np.diag(covariance) == 0]).sum(axis=0) > 0.5
    return {
        name: float(value * np.sqrt(variance)) if 0 < variance < 400 and not at_bound else None
        for (name, value), variance, at_bound in zip(named.items(), variances, held, strict=True)
    }
