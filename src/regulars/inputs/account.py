"""What was read, used and left out: as figures, as sentences and row by row."""

from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from regulars.errors import InputError, NotEnoughData
from regulars.inputs.names import quoted
from regulars.inputs.order_columns import CHARGES
from regulars.inputs.platforms import Platform
from regulars.inputs.rows import Rows
from regulars.inputs.tally import Tally
from regulars.phrases import count, listing, percent
from regulars.tables import date_of

_MOST_NOTES = 12


@dataclass(frozen=True)
class ShopTally:
    """The figures of a shop's account. Those of its parts add up."""

    orders: Tally
    others: dict[str, Tally]
    platforms: list[Platform]
    first_day: int
    today: int
    customers: int
    purchases: int
    spend: float | None
    currency: str | None

    def __add__(self, other: "ShopTally") -> "ShopTally":
        if len(currencies := {self.currency, other.currency} - {None}) > 1:
            raise InputError(
                f"{self.orders.name}: the orders are in several currencies: "
                f"{quoted(sorted(map(str, currencies)))}. Convert them, or give --currency."
            )
        return replace(
            self,
            orders=self.orders + other.orders,
            others={name: tally + other.others[name] for name, tally in self.others.items()},
            first_day=min(self.first_day, other.first_day),
            customers=self.customers + other.customers,
            purchases=self.purchases + other.purchases,
            spend=None if self.spend is None else self.spend + (other.spend or 0),
            currency=self.currency or other.currency,
        )

    def check(self) -> None:
        """Stop if an input has too many faults, or no purchase is left."""
        for tally in (self.orders, *self.others.values()):
            tally.check()
        if not self.customers:
            raise no_purchase(self.orders)


def no_purchase(orders: Tally) -> NotEnoughData:
    reasons = (f"{count(rows, 'row')}: {reason}" for reason, rows in orders.left_out.items())
    return NotEnoughData(
        f"{orders.name}: no purchase is left ({listing(reasons)}). Check the file and the options."
    )


def table_account(tally: Tally) -> dict[str, Any]:
    return _figures(tally) | {"answer": _rows_sentence(tally), "notes": _notes(tally)}


def shop_account(tally: ShopTally, likely_resellers: int) -> dict[str, Any]:
    """Names no customer and quotes no cell, since the report is passed around."""
    orders, platforms = tally.orders, [platform.name for platform in tally.platforms]
    first, today = date_of(tally.first_day), date_of(tally.today)
    notes = [_columns_sentence(tally), *_notes(orders)]
    notes += [platform.caveat for platform in tally.platforms if platform.caveat]
    if len(platforms) > 1:
        notes.append(f"A sale that is in the exports of {listing(platforms)} counts in each.")
    if tally.spend is None:
        notes.append("With no amounts there is no spend. If there are some, give --amount-column.")
    if likely_resellers:
        notes.append(
            f"Likely resellers: {count(likely_resellers, 'customer')} bought far more than anyone "
            "else. `regulars history` marks them, and --max-purchases leaves them out."
        )
    if (guests := orders.left_out["no customer"] / max(orders.read, 1)) >= 0.05:
        notes.append(f"{percent(guests)} of the rows name no customer. No figure includes them.")
    for other in tally.others.values():
        notes += [_rows_sentence(other), *_notes(other)]
    return _figures(orders) | {
        "platform": listing(platforms) or None,
        "first_day": first.isoformat(),
        "today": today.isoformat(),
        "customers": tally.customers,
        "purchases": tally.purchases,
        "spend": None if tally.spend is None else round(tally.spend, 6),
        "currency": tally.currency,
        "likely_resellers": likely_resellers,
        "other_inputs": {name: _figures(other) for name, other in tally.others.items()},
        "answer": f"{_rows_sentence(orders)} That is {count(tally.purchases, 'purchase')} by "
        f"{count(tally.customers, 'customer')}, from {first} to {today}.",
        "notes": notes,
    }


def left_out_rows(rows: Rows, who: pl.Expr) -> pl.DataFrame:
    """file, row, reason, and what was read of it: id, date, amount and any unreadable value."""

    def name_of(column: str, names: list[str]) -> pl.Expr:
        return pl.lit(pl.Series(names, dtype=pl.String)).gather(pl.col(column))

    day = rows.get("date").cast(pl.Int32)
    return (
        rows.frame.filter(pl.col("reason").is_not_null())
        .with_columns(
            file=name_of("file", [sheet.name for sheet in rows.sheets]),
            reason=name_of("reason", rows.reasons),
            id=who.cast(pl.String),
            date=pl.when(day.is_between(-700_000, 2_900_000)).then(day).cast(pl.Date),
            amount=rows.get("amount").cast(pl.Float64),
            value=rows.get("value").cast(pl.String),
        )
        .select("file", "row", "reason", "id", "date", "amount", "value")
    )


def _figures(tally: Tally) -> dict[str, Any]:
    return {
        "rows_read": tally.read,
        "rows_used": tally.read - tally.left_out.total(),
        "left_out": _commonest_first(tally),
        "files": tally.files,
        "columns": dict(tally.columns),
    }


def _commonest_first(tally: Tally) -> dict[str, int]:
    return dict(sorted(tally.left_out.items(), key=lambda pair: (-pair[1], pair[0])))


def _rows_sentence(tally: Tally) -> str:
    read = f"Read {count(tally.read, 'row')} of {tally.name}"
    if not (total := tally.left_out.total()):
        return f"{read} and left out none."
    reasons = ", ".join(f"{reason}: {rows:,}" for reason, rows in _commonest_first(tally).items())
    return f"{read}, used {tally.read - total:,} and left out {total:,} ({reasons})."


def _columns_sentence(tally: ShopTally) -> str:
    columns = {role: quoted([name]) for role, name in tally.orders.columns.items()}
    if "price" in columns:
        columns["amount"] = f"{columns['quantity']} × {columns['price']}"
    taken_off = ["tax_rate", *CHARGES, "refund", "credit"]
    taken_off += ["discount", "discount_share"] if "price" in columns else []
    if less := [columns[role] for role in taken_off if role in columns]:
        columns["amount"] = f"{columns.get('amount')} less {listing(less)}"
    roles = ("customer", "date") if tally.spend is None else ("customer", "date", "amount")
    chosen = listing(f"the {role} is {columns[role]}" for role in roles)
    platforms = listing(platform.name for platform in tally.platforms)
    return f"In this {platforms} export, {chosen}." if platforms else f"In the orders, {chosen}."


def _notes(tally: Tally) -> list[str]:
    notes = [note.spelt(number) for note, number in tally.notes.items()][:_MOST_NOTES]
    if tally.unreadable:
        places = listing(tally.places[:5])
        notes.insert(0, f"Could not use {count(tally.unreadable, 'row')}: see {places}.")
    return notes
