"""Tables whose columns are not known beforehand: each becomes numbers or stays text."""

from collections.abc import Callable, Mapping, Sequence

import polars as pl

from regulars.inputs import cells, limits, names, numbers
from regulars.inputs.names import Ranks, quoted
from regulars.inputs.rows import KEPT, Kind, Rows, load_rows
from regulars.inputs.sources import open_sheets
from regulars.options.declare import Source
from regulars.options.reading import SpellingOptions
from regulars.phrases import count

OTHER = "other:"
"""Before the name of each column that has no role, in `Rows.frame`."""

_CODE = r"^(0\d+|\d{16,})$"
"""Digits that a number would not keep: a leading zero, or more than a float holds."""


def read_rows(
    source: Source,
    what: str,
    roles: Mapping[str, tuple[Kind, Ranks]],
    required: Sequence[str],
    spelling: SpellingOptions,
    others: bool = False,
) -> Rows:
    """The columns that have the roles' names, and with `others` all the rest that have a name."""
    ranks = {role: patterns for role, (_, patterns) in roles.items()}
    familiar: Callable[[str], bool] = lambda name: names.fits(name, *ranks.values())  # noqa: E731
    sheets = open_sheets(source, what, familiar, spelling.encoding)
    columns = [names.choose(sheet.name, sheet.header, ranks, required) for sheet in sheets]
    kinds = {role: kind for role, (kind, _) in roles.items()}
    for sheet, chosen in zip(sheets, columns, strict=True):
        rest = [name for name in sheet.header if others and name not in chosen.values()]
        if (
            len(sheet.header) > 1
            and rest[:1] in (["column 1"], ["Unnamed: 0"])
            and sheet.header[1] != "column 2"
        ):
            del rest[0]  # the row numbers that pandas and R write
        chosen |= {OTHER + name: name for name in rest}
        kinds |= dict.fromkeys((OTHER + name for name in rest), "any")
    rows = load_rows(sheets, columns, kinds, spelling.date_format is not None)
    cells.read_dates(rows, [r for r, kind in kinds.items() if kind == "date"], spelling.date_format)
    return rows


def typed_columns(rows: Rows, prefix: str, spelling: SpellingOptions) -> list[pl.Series]:
    """The columns whose role starts with `prefix`, each as Float64 or String, null where empty.

    A handful of words among numbers are slips: they become null, and a note says where they are.
    """
    roles = [role for role in rows.frame.columns if role.startswith(prefix)]
    texts = [role for role in roles if rows.frame[role].dtype == pl.String]
    rows.set(**{role: pl.when(KEPT).then(role) for role in texts if rows.frame["reason"].count()})
    numeric = [role for role in texts if _could_be_numbers(rows.frame[role])]
    marks = cells.decimal_marks(rows, numeric, spelling.decimal)
    columns = []
    for role in roles:
        column = rows.frame[role]
        if role in marks:
            column = _as_numbers(rows, role, numbers.read_numbers(column, marks[role]))
        elif role in texts:
            column = column.set(column.is_in(_MISSING_TEXT), None)
        else:
            column = _as_numbers(rows, role, column)
        columns.append(column.alias(role.removeprefix(prefix)))
    return columns


_MISSING_TEXT = ("N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "<NA>", r"\N")
"""In a column of words, NA may be North America and None a choice."""


def _could_be_numbers(text: pl.Series) -> bool:
    has_digits = text.str.contains(r"\d") | text.is_in(numbers.MISSING)
    return 2 * has_digits.sum() >= text.count() and not text.str.contains(_CODE).any()


def _as_numbers(rows: Rows, role: str, values: pl.Series) -> pl.Series:
    """The values, or the column's text if too many cells gave none."""
    column, values = rows.frame[role], numbers.within_limits(values)
    if values.null_count() == column.null_count():
        return values
    unread = values.is_null() & ~column.cast(pl.String).is_in(numbers.MISSING).fill_null(True)
    if not (slips := int(unread.sum())):
        return values
    few = (
        slips <= min(limits.handful(len(column)), column.count() // 10) or column.dtype != pl.String
    )
    if few or values.count() > 4 * slips:
        file, row = rows.frame.filter(unread).select("file", "row").row(0)
        rows.notes.append(
            f"{rows.sheets[file].name}: {quoted([rows.columns[file][role]])} has no number in "
            f"{count(slips, 'cell')}, first in row {row}, so "
            + ("that was taken as empty." if few else "the column was read as text.")
        )
    return values if few else column


def read_table(source: Source, spelling: SpellingOptions) -> tuple[pl.DataFrame, Rows]:
    rows = read_rows(source, "table", {}, (), spelling, others=True)
    rows.check()
    table = pl.DataFrame(typed_columns(rows, OTHER, spelling))
    return table.filter(rows.frame["reason"].is_null()), rows
