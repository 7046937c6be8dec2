"""Any table other than the orders: columns with a role, and others that become numbers or text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from regulars.inputs import cells, limits, names, numbers
from regulars.inputs.labels import one_spelling
from regulars.inputs.loading import Kind, load_rows
from regulars.inputs.names import Ranks, quoted
from regulars.inputs.rows import KEPT, Rows
from regulars.inputs.rulings import Rulings
from regulars.inputs.sheet import Mark
from regulars.inputs.sources import open_sheets
from regulars.options.declare import Source
from regulars.options.reading import SpellingOptions

OTHER = "other:"
"""Before the name of each column that has no role, in `Rows.frame`."""
ASIDE = "\0"
"""A name that none of those columns can have, for a column that travels with them."""

_CODE = r"^(0\d+|\d{16,})$"
"""Digits that a number would not keep: a leading zero, or more than a float holds."""
_MISSING_TEXT = ("N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "<NA>", r"\N")
"""In a column of words, NA may be North America and None a choice."""
_TRUTH = {
    spelt: number
    for word, number in (("true", "1"), ("false", "0"))
    for spelt in (word, word.title(), word.upper())
}


@dataclass(frozen=True)
class Table:
    """What a kind of input holds."""

    what: str
    roles: Mapping[str, tuple[Kind, Ranks]] = field(default_factory=dict)
    required: Sequence[str] = ()
    others: bool = False
    """The columns that have no role are read too."""

    def preferring(self, role: str, first: Ranks) -> "Table":
        roles = {
            name: (kind, (*first, *ranks) if name == role else ranks)
            for name, (kind, ranks) in self.roles.items()
        }
        return replace(self, roles=roles)

    def familiar(self, name: str) -> bool:
        return names.fits(name, *(ranks for _, ranks in self.roles.values()))

    def columns(self, file: str, header: Sequence[str]) -> dict[str, str]:
        """The column of each role."""
        ranks = {role: patterns for role, (_, patterns) in self.roles.items()}
        chosen = names.choose(file, header, ranks, self.required)
        rest = [name for name in header if self.others and name not in chosen.values()]
        if len(rest) > 1 and rest[0] in ("column 1", "Unnamed: 0") and rest[1] != "column 2":
            del rest[0]  # the row numbers that pandas and R write
        return chosen | {OTHER + name: name for name in rest}


def read_rows(source: Source, table: Table, spelling: SpellingOptions, rulings: Rulings) -> Rows:
    """The rows, with their dates read."""
    sheets = open_sheets(source, table.what, table.familiar, spelling.encoding)
    columns = [table.columns(sheet.name, sheet.header) for sheet in sheets]
    kinds: dict[str, Kind] = {role: "any" for chosen in columns for role in chosen}
    kinds |= {role: kind for role, (kind, _) in table.roles.items()}
    rows = load_rows(table.what, sheets, columns, kinds, rulings, spelling.date_format is not None)
    cells.read_dates(rows, [r for r, kind in kinds.items() if kind == "date"], spelling.date_format)
    return rows


def read_table(
    source: Source, spelling: SpellingOptions, rulings: Rulings
) -> tuple[pl.DataFrame, Rows]:
    """A table of which nothing is known. Results go row by row, so no faulty row is passed over."""
    rows = read_rows(source, Table("table", others=True), spelling, rulings)
    rows.check_all()
    if not rulings.part:
        _leave_out_captions(rows)
    table = pl.DataFrame(typed_columns(rows, OTHER, spelling))
    return table.filter(rows.frame["reason"].is_null()), rows


def _leave_out_captions(rows: Rows) -> None:
    """A row of units or a footer: at either end, with words but no digit where numbers belong."""
    kept = rows.kept("row", "file", pl.selectors.starts_with(OTHER) & pl.selectors.string())
    sample = kept.drop("row", "file").head(200)
    numeric = [column.name for column in sample if column.count() and _could_be_numbers(column)]
    if kept.height < 10 or len(numeric) < 2:
        return
    ends = pl.concat([kept.head(1), kept.tail(2)]).select("file", "row", *numeric)
    for file, row, *values in ends.iter_rows():
        written = pl.Series([value for value in values if value], dtype=pl.String)
        is_caption = not written.str.contains(r"\d").any() or (
            len(written) == 1 and values[0] and written.str.contains(r"\pL\pL\s").all()
        )
        if len(written) and is_caption and not written.is_in([*_MISSING_TEXT, "NA"]).all():
            rows.leave_out("not data", (pl.col("file") == file) & (pl.col("row") == row))


def typed_columns(rows: Rows, prefix: str, spelling: SpellingOptions) -> list[pl.Series]:
    """The columns whose role starts with `prefix`, each as Float64 or String, null where empty.

    A handful of words among numbers are slips: they become null, and a note says where they are.
    """
    roles = [role for role in rows.frame.columns if role.startswith(prefix)]
    texts = [role for role in roles if rows.frame[role].dtype == pl.String]
    rows.set(**{role: pl.when(KEPT).then(role) for role in texts if rows.frame["reason"].count()})
    truths = rows.ruling("true or false", lambda: [r for r in texts if _is_truth(rows.frame[r])])
    rows.set(**{role: pl.col(role).replace(_TRUTH) for role in truths})
    numeric = rows.ruling("numbers", lambda: [r for r in texts if _could_be_numbers(rows.frame[r])])
    marks = cells.decimal_marks(rows, numeric, spelling.decimal)
    return [_typed(rows, role, marks.get(role)).alias(role.removeprefix(prefix)) for role in roles]


def _is_truth(text: pl.Series) -> bool:
    is_word = text.is_in(list(_TRUTH))
    return is_word.any() and bool((is_word | text.is_in(numbers.MISSING)).all())


def _could_be_numbers(text: pl.Series) -> bool:
    has_digits = text.str.contains(r"\d") | text.is_in(numbers.MISSING)
    return 2 * has_digits.sum() >= text.count() and not text.str.contains(_CODE).any()


def _typed(rows: Rows, role: str, mark: Mark | None) -> pl.Series:
    column = rows.frame[role]
    if mark or column.dtype != pl.String:
        values = numbers.within_limits(numbers.read_numbers(column, mark) if mark else column)
        if _are_numbers(rows, role, values):
            return values
    return one_spelling(rows, role, column.set(column.is_in(_MISSING_TEXT), None))


def _are_numbers(rows: Rows, role: str, values: pl.Series) -> bool:
    """Whether few enough of the role's cells gave no value. A note points to those."""
    column, unread = rows.frame[role], values.clear().is_null()
    if values.null_count() > column.null_count():
        unread = values.is_null() & ~column.cast(pl.String).is_in(numbers.MISSING).fill_null(True)
    slips = int(unread.sum())
    most = min(limits.handful(len(column)), column.count() // 3)
    few = rows.ruling(f"numbers in {role}", lambda: slips <= most or column.dtype != pl.String)
    if slips and (few or values.count() > 2 * slips):
        file, row = rows.frame.select("file", "row").filter(unread).row(0)
        outcome = "that was taken as empty" if few else "the column was read as text"
        start = f"{rows.sheets[file].name}: {quoted([rows.columns[file][role]])} has no number in"
        rows.note(start, slips, "cell", f", first in row {row}, so {outcome}.")
    return few
