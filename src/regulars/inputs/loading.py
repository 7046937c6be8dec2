"""From sheets to `Rows`: the chosen columns, trimmed, without the rows that are not data."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Literal, TypeAlias

import polars as pl

from regulars.errors import InputError
from regulars.inputs import limits
from regulars.inputs.dates import up_to_the_hour
from regulars.inputs.ids import new_categories
from regulars.inputs.names import quoted
from regulars.inputs.numbers import MISSING
from regulars.inputs.rows import Rows
from regulars.inputs.rulings import Rulings
from regulars.inputs.sheet import PADDING, SPILL, Sheet
from regulars.inputs.sources import explained

Kind: TypeAlias = Literal["label", "key", "date", "number", "share", "any"]
"""A label is text with repeats, and a key is only compared. A share may be a percentage."""

_TOTAL = r"(?i)^((grand|sub) ?)?(totals?|sum|summe|gesamt)"
_EMPTY, _LONG, _SPILT, _HEADER = range(4)


def load_rows(
    what: str,
    sheets: Sequence[Sheet],
    columns: Sequence[dict[str, str]],
    kinds: Mapping[str, Kind],
    rulings: Rulings,
    whole_dates: bool = False,
) -> Rows:
    """The chosen columns of all sheets, still as text. Empty rows are not rows."""
    compact = {role: _Compact(kind, whole_dates) for role, kind in kinds.items()}
    frames = []
    for file, (sheet, chosen) in enumerate(zip(sheets, columns, strict=True)):
        with explained(sheet.name):
            frame = sheet.load(
                list(dict.fromkeys(chosen.values())), partial(_query, chosen, compact)
            )
        frames.append(_numbered(frame, sheet, file))
    rows = Rows(what, sheets, columns, _stacked(frames), rulings)
    if not rows.frame.height and not rulings.part:
        raise InputError(f"{rows.name}: has a header but no rows. Export it again.")
    rows.leave_out("totals row", pl.col("total"))
    rows.leave_out("repeated header", pl.col("flaw") == _HEADER)
    complaint = "has more cells than the header. Put quotes round a value that holds the separator."
    rows.reject("too many cells", pl.col("flaw") == _SPILT, None, complaint)
    rows.frame = rows.frame.drop("flaw", "total")
    return rows


class _Compact:
    """Puts a role's column in the least memory that loses nothing, as it streams from the file."""

    def __init__(self, kind: Kind, whole_dates: bool) -> None:
        self.kind, self.whole_dates, self.categories = kind, whole_dates, new_categories()

    def __call__(self, name: str, dtype: pl.DataType) -> pl.Expr:
        cell = pl.col(name)
        if dtype.is_nested() or dtype in (pl.Object, pl.Duration):
            if self.kind != "any":
                raise InputError(f"{quoted([name])} has the type {dtype}. Turn it into text.")
            return pl.when(cell.is_not_null()).then(pl.lit(f"a {dtype.base_type()}"))
        if self.kind == "date" and dtype in (pl.Date, pl.Datetime):
            return cell.dt.date()
        text = cell.cast(pl.String)
        if self.kind in ("number", "share", "any") and (dtype.is_numeric() or dtype == pl.Boolean):
            # Widened directly, a 32-bit 1234.56 would become 1234.560059.
            return (text if dtype == pl.Float32 else cell).cast(pl.Float64)
        if self.kind == "key":
            return pl.when(~text.is_in(MISSING)).then(text.str.strip_suffix(".0").hash())
        if self.kind == "date" and not self.whole_dates:
            text = up_to_the_hour(text)
        return text.cast(self.categories) if self.kind in ("label", "date") else text


def _query(
    chosen: Mapping[str, str], compact: Mapping[str, _Compact], cells: pl.LazyFrame
) -> pl.LazyFrame:
    schema = cells.collect_schema()
    return cells.select(_trimmed(pl.col(name), dtype) for name, dtype in schema.items()).select(
        _flaw(schema).alias("flaw"),
        *(compact[role](name, schema[name]).alias(role) for role, name in chosen.items()),
    )


def _trimmed(cell: pl.Expr, dtype: pl.DataType) -> pl.Expr:
    """A column with null in every empty cell."""
    if dtype.is_float():
        return cell.fill_nan(None)
    if not _is_text(dtype):
        return cell
    text = cell.cast(pl.String).str.strip_chars(PADDING)
    return pl.when(text != "").then(text)


def _is_text(dtype: pl.DataType) -> bool:
    return dtype in (pl.String, pl.Categorical, pl.Enum, pl.Null, pl.Binary)


def _flaw(schema: pl.Schema) -> pl.Expr:
    texts = {name: pl.col(name) for name in schema if name != SPILL and _is_text(schema[name])}
    long = (cell.str.len_bytes() > limits.CELL_BYTES for cell in texts.values())
    heads = [cell == name for name, cell in texts.items()][:5]
    return (
        pl.when(pl.all_horizontal(pl.all().is_null()))
        .then(_EMPTY)
        .when(pl.any_horizontal(False, *long))
        .then(_LONG)
        .when(pl.all_horizontal(len(heads) > 1, *heads))
        .then(_HEADER)
        .when(pl.col(SPILL).is_not_null() if SPILL in schema else False)
        .then(_SPILT)
        .cast(pl.UInt8)
    )


def _numbered(frame: pl.DataFrame, sheet: Sheet, file: int) -> pl.DataFrame:
    frame = frame.with_row_index("row", sheet.first_row)
    if len(long := frame["row"].filter(frame["flaw"] == _LONG)):
        raise InputError(
            f"{sheet.name}, row {long[0]}: a cell holds over {limits.CELL_BYTES:,} bytes. "
            "Shorten it, or look for a quotation mark that is not closed."
        )
    if (frame["flaw"] == _EMPTY).any():
        frame = frame.filter(pl.col("flaw").ne_missing(_EMPTY))
    totals = _totals_rows(frame)
    return frame.with_columns(
        file=pl.lit(file, pl.UInt32),
        reason=pl.lit(None, pl.UInt8),
        total=pl.col("row").is_in(totals) if totals else False,
    )


def _totals_rows(frame: pl.DataFrame) -> list[int]:
    """The rows at either end that are labelled as totals. A row with a date is not one."""
    ends = pl.concat([frame.head(1), frame.tail(3)])
    if "date" in ends.columns:
        ends = ends.filter(~ends["date"].cast(pl.String).str.contains(r"\d").fill_null(False))
    cells = ends.drop("row", "flaw").cast(pl.String)
    found = []
    for row, values in zip(ends["row"], cells.iter_rows(), strict=True):
        label = _TOTAL + (r"\b[^@]{0,20}$" if None in values else ":?$")
        for at in pl.Series(values, dtype=pl.String).str.contains(label).arg_true():
            is_label = at == 0 or None in values or "date" in ends.columns
            if is_label and (frame[cells.columns[at]].cast(pl.String) == values[at]).sum() == 1:
                found.append(row)
    return found


def _stacked(frames: list[pl.DataFrame]) -> pl.DataFrame:
    """One frame. A column that is typed in one sheet and text in another becomes text."""
    types = Counter(name for name, _ in {pair for frame in frames for pair in frame.schema.items()})
    as_text = [
        frame.cast({name: pl.String for name in frame.columns if types[name] > 1})
        for frame in frames
    ]
    return pl.concat(as_text, how="diagonal", rechunk=False)
