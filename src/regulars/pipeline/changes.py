"""What has happened since an earlier run: who moved tier, who went quiet, how its forecast did."""

import json
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from regulars.errors import InputError
from regulars.history import purchases_until
from regulars.inputs.toml import read_toml
from regulars.options.values import as_path
from regulars.phrases import count, listing
from regulars.pipeline.actions import habits
from regulars.pipeline.handover import Section, Stage
from regulars.pipeline.output.result import Result
from regulars.pipeline.output.spreadsheet import unguarded
from regulars.tables import Shop, date_of, day_of


@dataclass(frozen=True)
class Earlier:
    paths: tuple[Path, ...]
    today: int
    ladder: dict[str, Section]
    weeks: pl.DataFrame | None  # running totals at the end of each week: days, forecast, low, high
    customers: pl.DataFrame  # customer and, where it had them, p_active and tier


def read_earlier(source: Any) -> Earlier:
    """From a run's folder, or from its result."""
    try:
        if isinstance(source, Result):
            return _earlier(source.summary, pl.LazyFrame(source.tables["customers"]), ())
        folder = as_path(source, "--since")
        summary, file = json.loads((folder / "summary.json").read_bytes()), _list_in(folder)
        if file.suffix == ".csv":
            rows = pl.scan_csv(file, infer_schema=False, glob=False).select(unguarded(pl.all()))
        else:
            rows = pl.scan_parquet(file, glob=False)
        return _earlier(summary, rows, (folder / "summary.json", file))
    except InputError:
        raise
    except (OSError, ValueError, KeyError, TypeError, pl.exceptions.PolarsError):
        name = "result" if isinstance(source, Result) else source
        raise InputError(
            f"--since {name}: this is not the whole output of run, forecast or score on orders. "
            "Give a folder that holds its summary.json and customers file, unedited."
        ) from None


def _list_in(folder: Path) -> Path:
    """Where a folder has the list in both formats, the latest command's."""
    csv, parquet = folder / "customers.csv", folder / "customers.parquet"
    if csv.exists() and parquet.exists():
        return folder / f"customers.{read_toml(folder / 'options.toml')['format']}"
    return parquet if parquet.exists() else csv


def _earlier(summary: dict[str, Any], rows: pl.LazyFrame, paths: tuple[Path, ...]) -> Earlier:
    if summary["command"] not in ("run", "demo", "forecast", "score"):
        raise ValueError("any list beside this summary is an earlier command's")
    customers = rows.select(
        pl.col("^(customer|tier)$").cast(pl.String), pl.col("^p_active$").cast(pl.Float64)
    )
    return Earlier(
        paths=paths,
        today=day_of(date.fromisoformat(summary["input"]["today"])),
        ladder=_ladder(summary),
        weeks=_weeks(summary),
        customers=customers.unique("customer", keep="first").collect(),
    )


def compare(
    earlier: Earlier, shop: Shop, customers: pl.DataFrame, summary: dict[str, Section]
) -> Stage[None]:
    """The changes, with the columns went_quiet and, where both runs have tiers, previous_tier."""
    if earlier.today > shop.today:
        raise InputError(
            f"--since is a run as of {date_of(earlier.today)}, which is later than this data "
            f"({date_of(shop.today)}). Give an earlier run, or newer orders."
        )
    then = customers.select("customer").join(
        earlier.customers.with_columns(known=True), on="customer", how="left", maintain_order="left"
    )
    known = then["known"].is_not_null()
    if not known.any():
        raise InputError("--since: that run has none of these customers. Is it another shop's?")
    size = customers.height
    before = purchases_until(shop, earlier.today)
    if len(np.unique(before.customer)) < known.sum() / 2:
        raise InputError(
            f"--since: these orders lack the purchases up to {date_of(earlier.today)}, so that "
            "run's customers would look new. Give all the orders, not only the latest."
        )
    was = habits(before, earlier.today, then.get_column("p_active", default=None), size)
    now = habits(shop.purchases, shop.today, customers.get_column("p_active", default=None), size)
    columns = pl.DataFrame({"went_quiet": known & now["quiet"] & ~was["quiet"]})
    section: Section = {
        "since": date_of(earlier.today),
        "days": shop.today - earlier.today,
        "new_customers": (~known).sum(),
        "went_quiet": columns["went_quiet"].sum(),
        "came_back": (known & was["quiet"] & (now["purchases"] > was["purchases"])).sum(),
    }
    if "tier" in then.columns and "tier" in customers.columns:
        columns = columns.with_columns(previous_tier=then["tier"])
        ladder = _ladder(summary)
        section |= _moves(then["tier"], customers["tier"], [*earlier.ladder], [*ladder])
        section["same_ladder"] = ladder == earlier.ladder
    if earlier.weeks is not None:
        section["forecast"] = _outcome(earlier, shop, known)
    return Stage(section | _wording(section), None, columns)


def _ladder(summary: dict[str, Section]) -> dict[str, Section]:
    """What each tier requires and how any points are earned, by name, from the lowest up."""
    tiers = summary.get("tiers", {"ladder": [{"name": "Member", "requires": {}}]})
    return {
        rung["name"]: {"requires": rung["requires"], "points": tiers.get("points")}
        for rung in tiers["ladder"]
    }


def _moves(then: pl.Series, now: pl.Series, old_names: list[str], names: list[str]) -> Section:
    """Customers for each pair of tiers. Up and down compare places on the two ladders."""
    pairs = pl.DataFrame({"from": then, "to": now.cast(pl.String)}).drop_nulls()
    counts = {(a, b): n for a, b, n in pairs.group_by("from", "to").len().iter_rows()}
    matrix = np.array([[counts.get((a, b), 0) for b in names] for a in old_names])
    return {
        "moved_up": np.triu(matrix, 1).sum(),
        "moved_down": np.tril(matrix, -1).sum(),
        "moves": {"from": old_names, "to": names, "customers": matrix},
    }


def _weeks(summary: dict[str, Section]) -> pl.DataFrame | None:
    if "forecast" not in summary:
        return None
    ahead = summary["forecast"]["ahead"]
    return pl.DataFrame(
        {
            "days": np.cumsum(ahead["days"]),
            "forecast": np.cumsum(ahead["purchases"], dtype=float),
            "low": np.array(ahead["cumulative_low"], dtype=float),
            "high": np.array(ahead["cumulative_high"], dtype=float),
        }
    )


def _outcome(earlier: Earlier, shop: Shop, known: pl.Series) -> Section | None:
    """Its customers' purchases against its forecast, as running totals by whole week."""
    assert earlier.weeks is not None
    weeks = earlier.weeks.filter(pl.col("days") <= shop.today - earlier.today)
    if weeks.is_empty():
        return None
    after = shop.purchases.day[known.to_numpy()[shop.purchases.customer]] - earlier.today
    actual = np.searchsorted(np.sort(after[after > 0]), weeks["days"], side="right")
    weeks = weeks.with_columns(actual=actual)
    return weeks.row(-1, named=True) | {"running": weeks.to_dict(as_series=False)}


def _wording(changes: Section) -> Section:
    events = [
        f"{count(changes['new_customers'], 'customer')} made a first purchase",
        f"{changes['went_quiet']:,} went quiet",
        f"{changes['came_back']:,} came back",
    ]
    answer = f"In the {count(changes['days'], 'day')} since {changes['since']}, {listing(events)}."
    if "moves" in changes:
        answer += f" {changes['moved_up']:,} moved up a tier and {changes['moved_down']:,} down."
        if not changes["same_ladder"]:
            answer += " The ladder itself changed too: `regulars score` keeps it as it was."
    said = {"answer": answer}
    if changes["went_quiet"]:
        said["next"] = "Try winning back those marked went_quiet in the customer list."
    if not (outcome := changes.get("forecast")):
        return said
    where = "inside" if outcome["low"] <= outcome["actual"] <= outcome["high"] else "outside"
    trust = (
        f"That run expected {count(outcome['forecast'], 'purchase')} from its customers in "
        f"{count(outcome['days'], 'day')}. They made {outcome['actual']:,}, {where} its 90% "
        f"interval of {outcome['low']:,.0f} to {outcome['high']:,.0f}."
    )
    return said | {"trust": trust}
