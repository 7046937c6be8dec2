"""Options of the experiment that measures the response to offers."""

from dataclasses import dataclass
from datetime import date

from regulars.options.declare import option


@dataclass(frozen=True, kw_only=True)
class ExperimentOptions:
    arms: tuple[float, ...] = option(
        (),
        "Offers to try beside the control group. Default: about a quarter and half of the margin.",
        metavar="0.05,0.1",
    )
    lift: float = option(
        0.1, "Smallest rise in buying to detect: 0.1 is from 20% to 22%.", least=0.001, most=10
    )
    power: float = option(0.8, "Chance of detecting that rise.", least=0.5, below=1)
    arm_size: int | None = option(
        None, "Customers in each arm. Default: as many as the rise needs.", metavar="N", least=1
    )
    bought_within: int = option(
        365, "Include customers who bought in this many days.", metavar="DAYS", least=1, most=36600
    )
    start: date | None = option(
        None, "Day on which the offers go out. Default: the day after the orders end."
    )
