"""The orders' one currency. Amounts in several are never added up."""

import re
from collections.abc import Sequence

import polars as pl

from regulars.errors import InputError
from regulars.inputs.ids import distinct
from regulars.inputs.names import quoted
from regulars.inputs.numbers import MISSING, currency_signs
from regulars.inputs.rows import Rows
from regulars.inputs.signs import CODES, ONE_MEANING, SHARED


def mark_currencies(rows: Rows, priced: Sequence[str]) -> None:
    """Put in `currency` what the cell, the currency column or else the column's name says."""
    stated = [rows.frame["currency"]] if rows.has("currency") else []
    for role in priced:
        text = rows.frame[role]
        if text.dtype == pl.String and (signs := currency_signs(text)) is not None:
            stated = [signs.set(signs.is_in(list(SHARED)), None), *stated, signs]
        in_names = [_in_name(columns.get(role, "")) for columns in rows.columns]
        if any(in_names):
            stated.append(pl.Series(in_names).gather(rows.frame["file"]))
    if stated:
        rows.set(currency=pl.coalesce(map(_spelt_alike, stated)))


def settle_currency(rows: Rows, wanted: str | None) -> str | None:
    """The currency of the rows that are kept."""
    wanted = wanted and str(_spelt_alike(pl.Series([wanted])).item())
    if not rows.has("currency"):
        return wanted
    found = _currencies(rows)
    if signs := rows.ruling("signs", lambda: _sole_meanings({*found["currency"], wanted})):
        rows.set(currency=pl.col("currency").replace(signs))
    if wanted:
        rows.leave_out("other currency", pl.col("currency") != signs.get(wanted, wanted))
    if signs or wanted:
        found = _currencies(rows)
    can_convert = rows.has("converted") and rows.has("converted_currency")
    if can_convert and rows.ruling("converted", lambda: len(found) > 1):
        _convert(rows)
        found = _currencies(rows)
    if len(found) > 1:
        places = (
            f"{quoted([name])} ({rows.sheets[file].name}, row {row})"
            for name, file, row in found.head(5).iter_rows()
        )
        raise InputError(
            f"{rows.name}: the orders are in several currencies: {', '.join(places)}. Convert "
            f"them, or keep one, as in --currency {found.item(0, 0)[:10]}."
        )
    return str(found.item(0, 0))[:10] if len(found) else None


def _in_name(column: str) -> str | None:
    """The currency in a column name such as "Amount (EUR)"."""
    found = re.search(rf"[\s_(\[]({CODES}|[$€£¥₹])[)\]]?$", column.upper())
    return found[1] if found else None


def _spelt_alike(column: pl.Series) -> pl.Series:
    values, codes = distinct(column)
    values = values.set(values.is_in(MISSING), None)
    return values.str.to_uppercase().str.strip_suffix(".").replace(ONE_MEANING).gather(codes)


def _currencies(rows: Rows) -> pl.DataFrame:
    """Each currency, with the file and row in which it first appears."""
    named = rows.kept("currency", "file", "row").drop_nulls()
    return named.unique("currency", keep="first", maintain_order=True)


def _sole_meanings(names: set[str | None]) -> dict[str, str]:
    """Beside USD and no other dollar, $ is USD."""
    meanings = {sign: [code for code in codes if code in names] for sign, codes in SHARED.items()}
    return {sign: codes[0] for sign, codes in meanings.items() if len(codes) == 1 and sign in names}


def _convert(rows: Rows) -> None:
    settled = pl.lit(_spelt_alike(rows.frame["converted_currency"]))
    foreign = (settled != pl.col("currency")) & (pl.col("amount") != 0)
    rate = pl.when(foreign).then(pl.col("converted") / pl.col("amount"))
    rows.set(
        currency=pl.when(rate.is_null()).then("currency").otherwise(settled),
        **{role: pl.col(role) * rate.fill_null(1) for role in ("amount", "refund")},
    )
    rows.note("Payments in other currencies count at their converted amounts.")
