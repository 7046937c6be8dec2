"""What was read, used and left out: as figures, as sentences and row by row."""

from typing import Any

import polars as pl

from regulars.history.resellers import likely_resellers
from regulars.inputs.names import quoted
from regulars.inputs.rows import Rows
from regulars.inputs.shop import Reading
from regulars.phrases import count, listing, percent
from regulars.tables import date_of


def figures(rows: Rows) -> dict[str, Any]:
    left_out = rows.left_out()
    return {
        "rows_read": rows.frame.height,
        "rows_used": rows.frame.height - sum(left_out.values()),
        "left_out": left_out,
        "files": [sheet.name for sheet in rows.sheets[:20]],
        "columns": {role: name for role, name in rows.columns[0].items() if ":" not in role},
    }


def table_account(rows: Rows) -> dict[str, Any]:
    return figures(rows) | {"answer": _rows_sentence(rows), "notes": _notes(rows)}


def shop_account(reading: Reading) -> dict[str, Any]:
    """Names no customer and quotes no cell, since the report is passed around."""
    shop, rows = reading.shop, reading.orders.rows
    platforms = {x.platform.name: x.platform for x in reading.orders.layouts if x.platform}
    amount, purchases = shop.purchases.amount, len(shop.purchases.day)
    first, today = date_of(shop.purchases.day.min()), date_of(shop.today)
    resellers = int(likely_resellers(shop.purchases, len(shop.ids)).sum())
    notes = [_columns_sentence(rows, list(platforms)), *_notes(rows)]
    notes += [platform.caveat for platform in platforms.values() if platform.caveat]
    if amount is None:
        notes.append("With no amounts there is no spend. If there are some, give --amount-column.")
    if reading.resellers:
        notes.append(f"--max-purchases left out {count(reading.resellers, 'customer')}.")
    if resellers:
        notes.append(
            f"Likely resellers: {count(resellers, 'customer')} bought far more than anyone else. "
            "`regulars history` marks them, and --max-purchases leaves them out."
        )
    if (guests := rows.left_out().get("no customer", 0) / rows.frame.height) >= 0.05:
        notes.append(f"{percent(guests)} of the rows name no customer. No figure includes them.")
    for other in reading.others.values():
        notes += [_rows_sentence(other), *_notes(other)]
    return figures(rows) | {
        "platform": listing(platforms) or None,
        "first_day": first.isoformat(),
        "today": today.isoformat(),
        "customers": len(shop.ids),
        "purchases": purchases,
        "spend": None if amount is None else round(float(amount.sum()), 6),
        "currency": shop.currency,
        "likely_resellers": resellers,
        "other_inputs": {name: figures(other) for name, other in reading.others.items()},
        "answer": f"{_rows_sentence(rows)} That is {count(purchases, 'purchase')} by "
        f"{count(len(shop.ids), 'customer')}, from {first} to {today}.",
        "notes": notes,
    }


def left_out_rows(reading: Reading) -> pl.DataFrame:
    """file, row, reason, and what was read of it: customer, date, amount, any unreadable value."""
    orders = reading.orders
    customer = pl.lit(orders.ids).gather(pl.col("customer"))
    return pl.concat(
        [
            _left_out(orders.rows, customer),
            *(_left_out(rows, pl.col("id")) for rows in reading.others.values()),
        ]
    )


def _left_out(rows: Rows, who: pl.Expr) -> pl.DataFrame:
    def name_of(column: str, names: list[str]) -> pl.Expr:
        return pl.lit(pl.Series(names, dtype=pl.String)).gather(pl.col(column))

    day = rows.get("date").cast(pl.Int32)
    return (
        rows.frame.filter(pl.col("reason").is_not_null())
        .with_columns(
            file=name_of("file", [sheet.name for sheet in rows.sheets]),
            reason=name_of("reason", rows.reasons),
            id=who,
            date=pl.when(day.is_between(-700_000, 2_900_000)).then(day).cast(pl.Date),
            amount=rows.get("amount").cast(pl.Float64),
            value=rows.get("value").cast(pl.String),
        )
        .select("file", "row", "reason", "id", "date", "amount", "value")
    )


def _rows_sentence(rows: Rows) -> str:
    left_out = rows.left_out()
    read = f"Read {count(rows.frame.height, 'row')} of {rows.name}"
    if not left_out:
        return f"{read} and left out none."
    reasons = ", ".join(f"{reason}: {n:,}" for reason, n in left_out.items())
    total = sum(left_out.values())
    return f"{read}, used {rows.frame.height - total:,} and left out {total:,} ({reasons})."


def _columns_sentence(rows: Rows, platforms: list[str]) -> str:
    columns = {role: quoted([name]) for role, name in rows.columns[0].items()}
    if "price" in columns:
        columns["amount"] = f"{columns['quantity']} × {columns['price']}"
    if taken_off := [
        columns[role] for role in ("tax", "shipping", "duty", "refund") if role in columns
    ]:
        columns["amount"] = f"{columns.get('amount')} less {listing(taken_off)}"
    roles = ("customer", "date", "amount") if rows.has("amount") else ("customer", "date")
    chosen = listing(f"the {role} is {columns[role]}" for role in roles)
    return (
        f"In this {listing(platforms)} export, {chosen}."
        if platforms
        else f"In the orders, {chosen}."
    )


def _notes(rows: Rows) -> list[str]:
    if not rows.unreadable:
        return rows.notes
    return [
        f"Could not use {count(rows.unreadable, 'row')}: see {listing(rows.places[:5])}.",
        *rows.notes,
    ]
