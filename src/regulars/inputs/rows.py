"""The rows of one input, and the account of which were left out and why."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import polars as pl

from regulars.errors import InputError
from regulars.inputs import limits
from regulars.inputs.dates import up_to_the_hour
from regulars.inputs.ids import new_categories
from regulars.inputs.names import quoted
from regulars.inputs.sheet import SPILL, Sheet
from regulars.inputs.sources import explained
from regulars.phrases import count

Kind: TypeAlias = Literal["label", "key", "date", "number", "share", "any"]
"""A label is text with repeats, a key text that is only compared, a share a number or a percentage."""

KEPT = pl.col("reason").is_null()
_TOTAL = r"(?i)^((grand|sub) ?)?(totals?|sum|summe|gesamt)\b[^@]{0,20}$"
_EMPTY, _LONG, _SPILT, _HEADER = range(4)
_SHOWN = 5


@dataclass
class Rows:
    sheets: Sequence[Sheet]
    columns: Sequence[Mapping[str, str]]
    """For each sheet, the column of each role."""
    frame: pl.DataFrame
    """file (a position in `sheets`), row, reason (a position in `reasons`, null while the row is
    kept) and a column for each role. `<role>:text` holds the cells that could not be read."""
    reasons: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    """What is wrong with the unreadable rows, each with its place and remedy."""
    places: list[str] = field(default_factory=list)
    unreadable: int = 0
    notes: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        others = len(self.sheets) - 1
        return self.sheets[0].name + (f" and {count(others, 'other file')}" if others else "")

    def has(self, role: str) -> bool:
        return role in self.frame.columns

    def get(self, role: str, default: float | None = None) -> pl.Expr:
        """A role's values, with `default` for an empty cell or a missing column."""
        if not self.has(role):
            return pl.lit(default)
        return pl.col(role) if default is None else pl.col(role).fill_null(default)

    def set(self, **columns: pl.Expr | pl.Series) -> None:
        self.frame = self.frame.with_columns(**columns)

    def any(self, condition: pl.Expr) -> bool:
        """Whether a row that is still kept meets the condition."""
        return bool(self.frame.select((KEPT & condition).any()).item())

    def kept(self, *columns: str | pl.Expr) -> pl.DataFrame:
        if self.frame["reason"].count() == 0:
            return self.frame.select(columns)
        return self.frame.lazy().filter(KEPT).select(columns).collect()

    def leave_out(self, reason: str, when: pl.Expr | pl.Series) -> pl.Series:
        """Leave out the rows that meet `when`, unless they are already. Returns which those are."""
        hit = self.frame.select((KEPT & when).fill_null(False)).to_series()
        if hit.any():
            if reason not in self.reasons:
                self.reasons.append(reason)
            number = pl.lit(self.reasons.index(reason), pl.UInt8)
            self.set(reason=pl.when(hit).then(number).otherwise("reason"))
        return hit

    def reject(self, reason: str, when: pl.Expr, role: str | None, complaint: str) -> None:
        """Leave out rows as faulty. `complaint` follows the cell's value, and ends in a remedy."""
        hit = self.leave_out(reason, when)
        if not (total := int(hit.sum())):
            return
        self.unreadable += total
        value = pl.coalesce(self.get(f"{role}:text"), self.get(str(role)).cast(pl.String))
        self.set(value=pl.when(hit).then(value).otherwise(self.get("value")).cast(pl.String))
        shown = self.frame.filter(hit).head(_SHOWN).select("file", "row", "value")
        for file, row, cell in shown.iter_rows():
            what = ""
            if role:
                column = quoted([self.columns[file].get(role, role)])
                what = f"{'an empty cell' if cell is None else quoted([cell])} in {column} "
            self.places.append(f"{self.sheets[file].name}, row {row}")
            self.faults.append(f"{self.places[-1]}: {what}{complaint}")
        if total > _SHOWN:
            self.faults.append(f"{self.name}: {count(total - _SHOWN, 'more row')} like these.")

    def check(self, among: int | None = None) -> None:
        """Stop if more than a handful of the rows, or of `among` of them, are faulty."""
        if self.unreadable > limits.handful(self.frame.height if among is None else among):
            raise InputError(*self.faults)

    def left_out(self) -> dict[str, int]:
        counts = dict(self.frame["reason"].drop_nulls().value_counts().iter_rows())
        return {reason: counts[number] for number, reason in enumerate(self.reasons)}


def load_rows(
    sheets: Sequence[Sheet],
    columns: Sequence[Mapping[str, str]],
    kinds: Mapping[str, Kind],
    whole_dates: bool = False,
) -> Rows:
    """The chosen columns of all sheets, still as text. Empty rows are not rows."""
    categories = {role: new_categories() for role in kinds}
    frames = []
    for file, (sheet, chosen) in enumerate(zip(sheets, columns, strict=True)):

        def query(cells: pl.LazyFrame, chosen: Mapping[str, str] = chosen) -> pl.LazyFrame:
            schema = cells.collect_schema()
            cells = cells.select(_trimmed(name, dtype) for name, dtype in schema.items())
            return cells.select(
                _flaw(schema).alias("flaw"),
                *(
                    _compact(name, schema[name], kinds[role], categories[role], whole_dates).alias(
                        role
                    )
                    for role, name in chosen.items()
                ),
            )

        with explained(sheet.name):
            frame = sheet.load(list(dict.fromkeys(chosen.values())), query)
        frames.append(_numbered(frame, sheet, file))
    rows = Rows(sheets, columns, _stacked(frames))
    if not rows.frame.height:
        raise InputError(f"{rows.name}: has a header but no rows. Export it again.")
    rows.leave_out("totals row", pl.col("total"))
    rows.leave_out("repeated header", pl.col("flaw") == _HEADER)
    complaint = "has more cells than the header. Put quotes round a value that holds the separator."
    rows.reject("too many cells", pl.col("flaw") == _SPILT, None, complaint)
    rows.frame = rows.frame.drop("flaw", "total")
    return rows


def _trimmed(name: str, dtype: pl.DataType) -> pl.Expr:
    """A column with null in every empty cell."""
    cell = _column(name)
    if dtype.is_float():
        return cell.fill_nan(None)
    if not _is_text(dtype):
        return cell
    text = cell.cast(pl.String).str.strip_chars()
    return pl.when(text != "").then(text)


def _is_text(dtype: pl.DataType) -> bool:
    return dtype in (pl.String, pl.Categorical, pl.Enum, pl.Null, pl.Binary)


def _column(name: str) -> pl.Expr:
    """`pl.col`, for a name that may look like one of its patterns."""
    return pl.col(f"^{pl.escape_regex(name)}$" if name[0] in "^*" else name)


def _flaw(schema: pl.Schema) -> pl.Expr:
    names = [name for name in schema if name != SPILL]
    texts = {name: _column(name) for name in names if _is_text(schema[name])}
    long = (cell.str.len_bytes() > limits.CELL_BYTES for cell in texts.values())
    heads = [
        cell.str.ends_with(name) & (cell.str.len_bytes() <= len(name.encode()) + 3)
        for name, cell in texts.items()
    ]
    return (
        pl.when(pl.all_horizontal(_column(name).is_null() for name in schema))
        .then(_EMPTY)
        .when(pl.any_horizontal(False, *long))
        .then(_LONG)
        .when(pl.all_horizontal(len(heads) > 1, *heads))
        .then(_HEADER)
        .when(pl.col(SPILL).is_not_null() if SPILL in schema else False)
        .then(_SPILT)
        .cast(pl.UInt8)
    )


def _compact(
    name: str, dtype: pl.DataType, kind: Kind, categories: pl.Categorical, whole_dates: bool
) -> pl.Expr:
    """A column in the least memory that loses nothing, so that its text is never held whole."""
    cell = _column(name)
    if dtype.is_nested() or dtype in (pl.Object, pl.Duration):
        return pl.when(cell.is_not_null()).then(pl.lit(f"a {dtype.base_type()}"))
    if kind == "date" and dtype in (pl.Date, pl.Datetime):
        return cell.dt.date()
    if kind in ("number", "share", "any") and (dtype.is_numeric() or dtype == pl.Boolean):
        return cell.cast(pl.Float64)
    text = cell.cast(pl.String)
    if dtype.is_float():  # pandas turns whole numbers into floats if one is missing
        text = text.str.strip_suffix(".0")
    if kind == "key":
        return pl.when(text.is_not_null()).then(text.hash())
    if kind == "date" and not whole_dates:
        text = up_to_the_hour(text)
    return text.cast(categories) if kind in ("label", "date") else text


def _numbered(frame: pl.DataFrame, sheet: Sheet, file: int) -> pl.DataFrame:
    cells = frame.drop("flaw").columns
    frame = frame.with_row_index("row", sheet.first_row)
    if len(long := frame["row"].filter(frame["flaw"] == _LONG)):
        raise InputError(
            f"{sheet.name}, row {long[0]}: a cell holds over {limits.CELL_BYTES:,} bytes. "
            "Shorten it, or look for a quotation mark that is not closed."
        )
    if (frame["flaw"] == _EMPTY).any():
        frame = frame.filter(pl.col("flaw").ne_missing(_EMPTY))
    last = frame.tail(1).select(pl.col(cells).cast(pl.String))
    total = last.height and any(
        cell.str.contains(_TOTAL).any()
        and (frame[cell.name].cast(pl.String) == cell[0]).sum() == 1
        and (cell.name == cells[0] or None in last.row(0))
        for cell in last
    )
    return frame.with_columns(
        file=pl.lit(file, pl.UInt32),
        reason=pl.lit(None, pl.UInt8),
        total=pl.col("row") == pl.max("row") if total else False,
    )


def _stacked(frames: list[pl.DataFrame]) -> pl.DataFrame:
    """One frame. A column that is typed in one sheet and text in another becomes text."""
    types = {(name, dtype) for frame in frames for name, dtype in frame.schema.items()}
    mixed = (
        {
            name
            for name, dtype in types
            for other, unlike in types
            if name == other and dtype != unlike
        }
        if len(frames) > 1
        else set()
    )
    as_text = [frame.cast(dict.fromkeys(mixed & set(frame.columns), pl.String)) for frame in frames]
    return pl.concat(as_text, how="diagonal", rechunk=False)
