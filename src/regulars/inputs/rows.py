"""The rows of one input, and the account of which were left out and why."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import polars as pl

from regulars.errors import InputError
from regulars.inputs.names import quoted
from regulars.inputs.rulings import Rulings
from regulars.inputs.sheet import Sheet
from regulars.inputs.tally import MOST_FAULTS, Note, Tally
from regulars.phrases import count

T = TypeVar("T")

KEPT = pl.col("reason").is_null()
_SHOWN = 5


@dataclass
class Rows:
    what: str
    """The kind of input: orders, activity and so on."""
    sheets: Sequence[Sheet]
    columns: Sequence[dict[str, str]]
    """For each sheet, the column of each role."""
    frame: pl.DataFrame
    """file (a position in `sheets`), row, reason (a position in `reasons`, null while the row is
    kept) and a column for each role. `<role>:text` holds the cells that could not be read."""
    rulings: Rulings
    reasons: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    places: list[str] = field(default_factory=list)
    unreadable: int = 0
    unjudged: int = 0
    """Rows that are left out whatever they hold. They do not make room for more faulty ones."""
    notes: Counter[Note] = field(default_factory=Counter)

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

    def in_files(self, chosen: Sequence[object]) -> pl.Expr:
        """Which rows come from a sheet whose entry in `chosen` is true."""
        files = [file for file, flag in enumerate(chosen) if flag]
        return pl.col("file").is_in(files) if 0 < len(files) < len(chosen) else pl.lit(bool(files))

    def ruling(self, question: str, decide: Callable[[], T]) -> T:
        """The answer to a question about the whole input: as given, or else decided now."""
        return self.rulings.on(self.what, question, decide)

    def note(self, start: str, number: int = 1, noun: str = "", end: str = "") -> None:
        if number:
            self.notes[Note(start, noun, end)] += number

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
        shown = self.frame.select("file", "row", "value").filter(hit).head(_SHOWN)
        for file, row, cell in shown.iter_rows():
            what = ""
            if role:
                column = quoted([self.columns[file].get(role, role)])
                what = f"{'an empty cell' if cell is None else quoted([cell])} in {column} "
            self.places.append(f"{self.sheets[file].name}, row {row}")
            self.faults.append(f"{self.places[-1]}: {what}{complaint}")
        if total > _SHOWN:
            self.faults.append(f"{self.name}: {count(total - _SHOWN, 'more row')} like these.")

    def check(self) -> None:
        """Stop if more than a handful of the rows are faulty."""
        if not self.rulings.part:
            self.tally().check()

    def check_all(self) -> None:
        """Stop if even one row is faulty."""
        if self.faults:
            raise InputError(*self.faults)

    def tally(self) -> Tally:
        counts = self.frame["reason"].drop_nulls().value_counts().sort("reason")
        return Tally(
            self.name,
            [sheet.name for sheet in self.sheets[:20]],
            {role: name for role, name in self.columns[0].items() if ":" not in role},
            self.frame.height,
            Counter({self.reasons[number]: rows for number, rows in counts.iter_rows()}),
            self.frame.height - self.unjudged,
            self.unreadable,
            self.faults[:MOST_FAULTS],
            self.places[:MOST_FAULTS],
            self.notes.copy(),
        )
