"""A shop as the forecast's record of it, today or on an earlier day."""

import dataclasses
from dataclasses import dataclass

import numpy as np
import polars as pl
from msgspec.structs import replace

from regulars.arrays import Bools, Floats, Ints
from regulars.history import purchases_until
from regulars.history.purchases import select, select_sales
from regulars.pipeline.forecast.covariates import describe, schedule, trait
from regulars.pipeline.forecast.model import Evidence
from regulars.repurchase.members import SMALLEST_GROUP
from regulars.repurchase.record import Log, Record, Schedule
from regulars.tables import Shop

MOST_GROUPS = 1000  # the largest so many get a fit of their own


def evidence_in(
    shop: Shop,
    group_by: str | None,
    covariates: tuple[str, ...],
    varying: pl.DataFrame | None,
    use_activity: bool,
) -> Evidence:
    groups: list[str] = []
    if group_by:
        sizes = group_names(shop, group_by).drop_nulls().rename("name").value_counts()
        sizes = sizes.filter(pl.col("count") >= SMALLEST_GROUP)
        groups = sizes.sort("count", "name", descending=[True, False])["name"][
            :MOST_GROUPS
        ].to_list()
    log = shop.activity if use_activity and shop.activity is not None else pl.DataFrame()
    dated = 0 if not use_activity or shop.last_active is None else shop.last_active.count()
    # A log tells more than a date and can be backtested, unless it holds few of the customers.
    logged = log["customer"].n_unique() if len(log) else 0
    return Evidence(
        shop.min_gap,
        group_by,
        tuple(groups),
        tuple(describe(shop, covariates, varying)),
        "log" if logged > dated / 2 else "last active" if dated else None,
        _log_days(log["day"].to_numpy(), shop.today) if logged > dated / 2 else None,
    )


def up_to_date(evidence: Evidence, shop: Shop) -> Evidence:
    """With the days that a newer shop's activity log covers."""
    if not evidence.log_days or shop.activity is None or shop.activity.is_empty():
        return replace(evidence, log_days=None)
    return replace(evidence, log_days=_log_days(shop.activity["day"].to_numpy(), shop.today))


def group_names(shop: Shop, column: str) -> pl.Series:
    names = trait(shop, column, "--group-by")
    return names.cast(pl.String).str.strip_suffix(".0") if names.dtype.is_float() else names


def _log_days(days: Ints, today: int) -> tuple[int, int]:
    """The days that a log covers. One that stops early is no sign that everyone has left."""
    first, last = int(days.min()), int(days.max())
    usual_gap = (last - first) / len(days)
    return first, last if today - last > 5 * usual_gap else today


@dataclass(frozen=True)
class Records:
    """Makes records of one shop. Whole-shop arrays are by position in `Shop.ids`."""

    shop: Shop
    pause: int
    group: Ints | None
    schedule: Schedule | None
    log: Log | None
    last_active: Floats | None

    @classmethod
    def of(cls, shop: Shop, evidence: Evidence, varying: pl.DataFrame | None) -> "Records":
        group = log = last_active = None
        if evidence.group_by and evidence.groups:
            names = group_names(shop, evidence.group_by)
            codes = range(len(evidence.groups))
            group = names.replace_strict(evidence.groups, codes, default=-1).to_numpy()
        if evidence.log_days and shop.activity is not None:
            # People who have not bought are numbered after the customers.
            seen = shop.activity.filter(pl.col("customer") < len(shop.ids))
            seen = seen.select("customer", "day").unique().sort("customer", "day")
            log = Log(seen["customer"].to_numpy(), seen["day"].to_numpy(), *evidence.log_days)
        elif evidence.activity and shop.last_active is not None:
            last_active = shop.last_active.cast(pl.Float64).to_numpy()
        changes = schedule(shop, evidence.covariates, varying) if evidence.covariates else None
        return cls(shop, evidence.pause, group, changes, log, last_active)

    def today(self) -> Record:
        shop, purchases = self.shop, self.shop.purchases
        return Record(
            shop.today,
            purchases.customer,
            purchases.day,
            purchases.amount,
            self.pause,
            self.group,
            self.schedule,
            self.log,
            self.last_active,
        )

    def among(self, chosen: Bools) -> "Records":
        """As if only the chosen customers had ever bought."""
        shop, log = self.shop, self.log
        ledger = shop.ledger and select_sales(shop.ledger, chosen[shop.ledger.sales.customer])
        log = log and log.where(chosen[log.customer])
        purchases = select(shop.purchases, chosen[shop.purchases.customer])
        shop = dataclasses.replace(shop, purchases=purchases, ledger=ledger)
        return dataclasses.replace(self, shop=shop, log=log)

    def until(self, day: int) -> tuple[Record, Ints]:
        """The record at the end of `day`, and who is in it: those who had bought by then.

        A last-active date tells of the day of the export, so it is left out.
        """
        purchases, log = purchases_until(self.shop, day), self.log
        kept = np.zeros(len(self.shop.ids), dtype=bool)
        kept[purchases.customer] = True
        if log:
            log = log.where(log.day <= day)._replace(last_day=min(log.last_day, day))
        if changes := self.schedule:
            # Plans were known no further ahead then than they are today.
            ahead = max(changes.day.max() - self.shop.today, 0)
            known = (changes.day <= day + ahead) | (np.diff(changes.customer, prepend=-1) > 0)
            changes = changes.where(known)
        everyone = Record(
            day,
            purchases.customer,
            purchases.day,
            purchases.amount,
            self.pause,
            self.group,
            changes,
            log if log and len(log.day) else None,
        )
        return everyone.only(kept), np.flatnonzero(kept)
