"""The summary of a whole shop or table, where the models were fitted on a sample of it."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import polars as pl

from regulars.options.common import RoutineOptions
from regulars.options.reading import InterestOptions
from regulars.phrases import count, listing, percent
from regulars.pipeline.answers import most_valuable
from regulars.pipeline.customer_list import actions_section, totals
from regulars.pipeline.handover import Section
from regulars.pipeline.history import group_counts, history_summary
from regulars.pipeline.settings import Settings

_AS_FITTED = {
    "forecast": ("model", "params", "spend_params", "log_likelihood", "today", "horizon"),
    "tiers": ("log_likelihood", "optimality", "rule", "points", "window_days", "future_days"),
    "rewards": ("recommendation", "reason", "what_if", "margin", "horizon"),
}
"""What holds for any number of customers. The rest of these sections describes only the sample."""


@dataclass(frozen=True)
class Figures:
    """What the summary needs of some customers' rows. It is small, and it adds up."""

    by: dict[tuple[str, str], Counter[str]]
    """Customers and forecast totals for ("tier", name), ("action", name) and ("all", "all")."""
    resellers: int
    rfm_groups: list[pl.DataFrame]
    best: list[dict[str, Any]]

    @classmethod
    def of(cls, settings: Settings, customers: pl.DataFrame) -> "Figures":
        is_history = settings.command == "history"
        rows = customers.select(all=pl.repeat("all", pl.len())) if is_history else customers
        rows = rows.with_columns(all=pl.lit("all"))
        by = {
            (column, name): Counter(sums)
            for column in {"all", "tier", "action"} & set(rows.columns)
            for name, sums in totals(rows, column).items()
        }
        return cls(
            by,
            int(customers.get_column("likely_reseller", default=pl.Series([0])).sum()),
            [group_counts(customers)] if is_history else [],
            most_valuable(customers, settings[RoutineOptions].name_customers),
        )

    def __add__(self, other: "Figures") -> "Figures":
        keys = self.by.keys() | other.by.keys()
        return Figures(
            {key: self.by.get(key, Counter()) + other.by.get(key, Counter()) for key in keys},
            self.resellers + other.resellers,
            self.rfm_groups + other.rfm_groups,
            self.best + other.best,
        )

    def of_each(self, column: str) -> dict[str, Section]:
        return {name: dict(sums) for (kind, name), sums in self.by.items() if kind == column}


def whole_summary(
    sample: dict[str, Any], account: Section, figures: Figures, is_sample: bool, settings: Settings
) -> dict[str, Any]:
    """`sample` is the job's own summary, which is the whole's if the sample held everyone."""
    if not is_sample:
        return sample | {"input": account}
    size = "customers" if "customers" in account else "rows_used"
    share = sample["input"][size] / account[size]
    summary = sample | {"input": account}
    for name in _AS_FITTED.keys() & sample.keys():
        section = sample[name]
        summary[name] = {key: section[key] for key in _AS_FITTED[name] if key in section}
        summary[name]["trust"] = f"In the sample: {section['answer']} {section.get('trust') or ''}"
    if "forecast" in sample:
        summary["forecast"] |= _forecast(sample["forecast"], figures.of_each("all")["all"])
    if "tiers" in sample:
        summary["tiers"] |= _tiers(sample["tiers"], figures.of_each("tier"))
    if "rewards" in sample:
        summary["rewards"] |= _rewards(sample["rewards"], figures.of_each("tier"), share)
    if "actions" in sample:
        summary["actions"] = actions_section(figures.of_each("action"))
    if "history" in sample:
        counts = pl.concat(figures.rfm_groups)
        summary["history"] = history_summary(counts, settings[InterestOptions])
    if "named" in sample:
        best = most_valuable(pl.DataFrame(figures.best), settings[RoutineOptions].name_customers)
        summary["named"] = {"customers": best}
    summary["spark"] = {
        "answer": f"The models and the report rest on a random sample of {sample['input'][size]:,} "
        f"({percent(share)}) of the {count(account[size], 'customer')}.",
        "sample_size": sample["input"][size],
        "sample_share": share,
        "sample": sample,
    }
    return summary


def _forecast(sample: Section, everyone: Section) -> Section:
    """The interval keeps its relative width, so it errs on the wide side."""
    purchases = everyone.get("expected_purchases", 0)
    scale = purchases / (sample["total"]["estimate"] or 1)
    total = {key: scale * sample["total"][key] for key in ("estimate", "low", "high")}
    spend = everyone.get("expected_spend")
    worth = "" if spend is None else f", worth {spend:,.0f}"
    return {
        "customers": everyone["customers"],
        "total": total,
        "spend": None if spend is None else {"estimate": spend},
        "answer": f"All {count(everyone['customers'], 'customer')} should make "
        f"{count(purchases, 'purchase')} in the next {count(sample['horizon'], 'day')} (90% "
        f"interval {total['low']:,.0f} to {total['high']:,.0f}){worth}.",
    }


def _tiers(sample: Section, by_tier: dict[str, Section]) -> Section:
    ladder = [
        {"name": rung["name"], "requires": rung["requires"], "customers": 0}
        | by_tier.get(rung["name"], {})
        for rung in sample["ladder"]
    ]
    sizes = listing(f"{rung['name']} has {count(rung['customers'], 'customer')}" for rung in ladder)
    return {"ladder": ladder, "answer": f"In all, {sizes}."}


def _rewards(sample: Section, by_tier: dict[str, Section], share: float) -> Section:
    tiers = [
        {key: tier[key] for key in ("name", "price", "reward")}
        | {"customers": by_tier.get(tier["name"], {}).get("customers", 0)}
        for tier in sample["tiers"]
    ]
    objective = sample.get("objective")
    return {"tiers": tiers, "objective": objective and objective / share}
