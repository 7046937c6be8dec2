"""What a table and a shop share: from options and columns to a model and its summary."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from regulars.errors import InputError, NotEnoughData
from regulars.options.tiers import MOST_TIERS, TierOptions
from regulars.phrases import listing, percent
from regulars.pipeline.tiers.inputs import Input
from regulars.tiers.learn import Task
from regulars.tiers.solve import Solver

MOST_COEFFICIENTS = 300


@dataclass(frozen=True)
class Columns:
    """The inputs by name, in the order in which the core numbers them."""

    inputs: tuple[Input, ...]

    def of(self, names: Sequence[str]) -> tuple[int, ...]:
        """The numbers of the columns with these names, as measures."""
        return tuple(self.inputs.index(Input(name)) for name in names)

    def names(self, numbers: Sequence[int]) -> list[str]:
        return [self.inputs[j].column for j in numbers]


def check_features(features: int, choices: int) -> None:
    if features * choices > MOST_COEFFICIENTS:
        raise InputError(
            f"There are {features:,} features, with a text column counted once for each value; "
            f"the limit is {MOST_COEFFICIENTS // choices}. Choose some with --features."
        )


def task_of(
    features: tuple[int, ...],
    measures: Sequence[tuple[int, ...]],
    options: TierOptions,
    seed: int,
    *,
    choose: bool,
) -> Task:
    by_points = options.rule == "hyperplane"
    return Task(
        features,
        tuple(measures),
        choose,
        by_points,
        options.min_share,
        options.select_features,
        seed,
    )


def counts_of(options: TierOptions) -> range:
    """The numbers of tiers to choose from."""
    if options.tiers == "auto":
        return range(1, MOST_TIERS + 1)
    return range(options.tiers, options.tiers + 1)


def milp_of(options: TierOptions, customers: int) -> Solver | None:
    if options.solver != "milp":
        return None
    from regulars.tiers.milp import MOST_CUSTOMERS, solve_milp

    if customers > MOST_CUSTOMERS:
        raise InputError(
            f"--solver milp takes up to {MOST_CUSTOMERS:,} customers, and there are {customers:,}. "
            "Use --solver search."
        )
    return partial(solve_milp, seconds=options.time_limit)


def no_ladder(measures: Sequence[str], options: TierOptions) -> NotEnoughData:
    return NotEnoughData(
        f"No ladder on {listing(measures)} puts {percent(options.min_share)} of the customers in "
        f"each of {options.tiers} tiers: too many have the same values, or lie between the same "
        "round numbers. Lower --tiers or --min-share, or use other measures."
    )
