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
from regulars.phrases import count, listing
from regulars.pipeline.actions import habits
from regulars.pipeline.handover import Section, Stage
from regulars.pipeline.output.spreadsheet import unguarded
from regulars.tables import Shop, date_of, day_of


@dataclass(frozen=True)
class Earlier:
    paths: tuple[Path, ...]
    today: int
    tier_names: list[str]
    weeks: pl.DataFrame | None  # running totals at the end of each week: days, forecast, low, high
    customers: pl.DataFrame  # customer and, where it had them, p_active and tier


def read_earlier(source: Any) -> Earlier:
    folder = Path(source)
    try:
        summary = json.loads((folder / "summary.json").read_bytes())
        file = max(folder.glob("customers.*"), key=lambda path: path.stat().st_mtime)
        is_csv = file.suffix == ".csv"
        rows = (
            pl.scan_csv(file, infer_schema=False, glob=False)
            if is_csv
            else pl.scan_parquet(file, glob=False)
        )
        text = pl.col("^(customer|tier)$").cast(pl.String)
        customers = rows.select(
            unguarded(text) if is_csv else text, pl.col("^p_active$").cast(pl.Float64)
        ).collect()
        return Earlier(
            paths=(folder / "summary.json", file),
            today=day_of(date.fromisoformat(summary["input"]["today"])),
            tier_names=_tier_names(summary),
            weeks=_weeks(summary),
            customers=customers.unique("customer", keep="first"),
        )
    except (OSError, ValueError, KeyError, TypeError, pl.exceptions.PolarsError):
        raise InputError(
            f"--since {folder}: this is not the whole output of run, forecast or score on orders. "
            "Give a folder that holds its summary.json and customers file, unedited."
        ) from None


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
        section |= _moves(then["tier"], customers["tier"], earlier.tier_names, _tier_names(summary))
    if earlier.weeks is not None:
        section["forecast"] = _outcome(earlier, shop, known)
    return Stage(section | _wording(section), None, columns)


def _tier_names(summary: dict[str, Section]) -> list[str]:
    return [rung["name"] for rung in summary.get("tiers", {}).get("ladder", [{"name": "Member"}])]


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
