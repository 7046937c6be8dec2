"""Options of the tier ladder."""

from dataclasses import dataclass
from typing import Literal

from regulars.errors import InputError
from regulars.options.declare import Names, Source, option

MOST_TIERS = 6
MOST_MEASURES = 6


@dataclass(frozen=True, kw_only=True)
class TierOptions:
    tiers: int | Literal["auto"] = option(
        3,
        "Number of tiers, or auto for as many as held-out customers support.",
        metavar="K|auto",
        least=1,
        most=MOST_TIERS,
    )
    min_share: float = option(0.05, "Least share of the customers in a tier.", least=0, most=0.5)
    rule: Literal["thresholds", "hyperplane"] = option(
        "thresholds", "A tier asks for a minimum of each measure, or for a total of points."
    )
    solver: Literal["search", "milp"] = option(
        "search", "The fast search, or the mixed-integer program (small tables only)."
    )
    time_limit: float = option(60.0, "Seconds that the milp solver may take.", above=0)
    cutoff: float | None = option(
        None,
        "Chance of buying from which the confusion matrix counts a customer as a buyer. "
        "Default: the share who buy.",
        above=0,
        below=1,
    )
    bootstrap: int = option(
        20, "Resamples that show how stable the ladder is; 0 for none.", least=0, most=1000
    )
    select_features: bool = option(True, "Drop features that add nothing, one at a time.")

    def __post_init__(self) -> None:
        if self.tiers != "auto" and self.tiers * self.min_share > 1 + 1e-9:
            raise InputError(
                f"{self.tiers} tiers cannot each hold a share of {self.min_share:g} of the "
                "customers. Lower --min-share or --tiers."
            )


@dataclass(frozen=True, kw_only=True)
class TierTableOptions:
    outcome: str = option(
        "",
        "Column that says who bought (0/1, yes/no, true/false), or which category they bought.",
        metavar="COL",
    )
    by: Names = option((), "Columns that tiers may ask for, up to six.", metavar="COL,COL")
    features: Names = option(
        (), "Columns that predict buying. Default: every usable one.", metavar="COL,COL"
    )
    social: Names = option(
        (),
        "Features that the baseline without social features leaves out. Default: those of --by.",
        metavar="COL,COL",
    )
    raw: bool = option(
        False,
        "Plain maximum likelihood on all rows: no transform, penalty, selection, rounding "
        "or evidence.",
    )

    def __post_init__(self) -> None:
        _check_measures(self.by)


@dataclass(frozen=True, kw_only=True)
class TierShopOptions:
    current_ladder: Source = option(
        None, "TOML file of the present tiers, with thresholds and rewards.", metavar="FILE"
    )
    by: Names = option(
        (),
        "Measures that tiers may ask for, such as purchases,spend. Default: chosen by validation.",
        metavar="NAME,NAME",
    )
    interested_only: bool = option(
        False, "Fit the ladder on interested customers only. Everyone still gets a tier."
    )
    next_category: bool = option(
        False, "Fit the ladder on which category customers buy next, not just whether they buy."
    )

    def __post_init__(self) -> None:
        _check_measures(self.by)


def _check_measures(by: Names) -> None:
    if len(set(by)) > MOST_MEASURES:
        raise InputError(f"--by names {len(set(by))} measures. Keep up to {MOST_MEASURES}.")
