"""Tables as files that a spreadsheet or a mailing tool can open as they are."""

from pathlib import Path

import polars as pl
import polars.selectors as cs

_FORMULA = r"^[=+\-@\t\r]"
_PLAIN_NUMBER = r"^[+-]?\d+(\.\d+)?$"
_DIGITS = 10


def write_table(table: pl.DataFrame, path: Path) -> None:
    """Parquet holds the exact values. In CSV, text that would run as a formula is guarded."""
    if path.suffix == ".parquet":
        try:
            table.write_parquet(path)
        except pl.exceptions.ComputeError as error:  # how Polars reports a full disk here
            raise OSError(str(error).rpartition(": ")[2]) from error
        return
    names = pl.select(_as_text(pl.lit(pl.Series(table.columns, dtype=pl.String)))).to_series()
    text = table.select(cs.string(include_categorical=True) | cs.enum())
    risky = [column.name for column in text if _values(column).str.contains(_FORMULA).any()]
    table.lazy().with_columns(
        cs.float().round_sig_figs(_DIGITS),
        *(_as_text(pl.col(name).cast(pl.String)).alias(name) for name in risky),
    ).rename(dict(zip(table.columns, names, strict=True))).sink_csv(path)


def unguarded(text: pl.Expr) -> pl.Expr:
    """Text of a written table as it was before it was guarded."""
    return text.str.replace(f"^'({_FORMULA[1:]})", "$1")


def _values(column: pl.Series) -> pl.Series:
    return column if column.dtype == pl.String else column.unique().cast(pl.String)


def _as_text(text: pl.Expr) -> pl.Expr:
    is_formula = text.str.contains(_FORMULA) & ~text.str.contains(_PLAIN_NUMBER)
    return pl.when(is_formula).then("'" + text).otherwise(text)
