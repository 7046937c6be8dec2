"""Reading the columns of `Rows`. Each spelling is decided from its whole column, in all files."""

from collections.abc import Sequence

import polars as pl

from regulars.errors import InputError
from regulars.inputs import dates, limits, numbers
from regulars.inputs.ids import distinct
from regulars.inputs.names import quoted
from regulars.inputs.rows import Rows
from regulars.inputs.sheet import Mark
from regulars.phrases import listing
from regulars.tables import day_of

_NO_DATE = (*numbers.MISSING, "never", "Never", "0000-00-00", "0000-00-00 00:")


def read_dates(rows: Rows, roles: Sequence[str], date_format: str | None) -> None:
    """Turn the columns into day numbers. One file spells all its dates in one way."""
    texts = {}
    for role in filter(rows.has, roles):
        if rows.frame[role].dtype == pl.Date:
            rows.set(**{role: pl.col(role).cast(pl.Int32)})
        else:
            texts[role] = distinct(rows.frame[role])
    if not texts:
        return
    date_format = date_format or rows.ruling("date format", lambda: _date_format(rows, texts))
    for role, (values, codes) in texts.items():
        try:
            days = dates.read_days(values, date_format)
        except pl.exceptions.PolarsError:
            days = None
        if days is None or "%" not in date_format:
            raise InputError(
                f"--date-format {quoted([date_format])} is not a format. Write one like %d/%m/%Y."
            )
        _replace(rows, role, days.gather(codes))


def _date_format(rows: Rows, texts: dict[str, tuple[pl.Series, pl.Series]]) -> str:
    def first(cells: pl.Series) -> tuple[str, str, str]:
        return _first(rows, {r: pl.col(r).cast(pl.String).is_in(cells.implode()) for r in texts})

    values = pl.concat(values for values, _ in texts.values())
    if len(converted := dates.half_converted(values)):
        file, column, cell = first(converted)
        raise InputError(
            f"{file}: a spreadsheet seems to have swapped day and month in those dates of {column} "
            f"where it could ({cell}). Use the file as it was exported, without saving it again."
        )
    orders, disputed = dates.possible_orders(values)
    if len(orders) > 1:
        file, column, cell = first(disputed)
        raise InputError(
            f"{file}: the dates in {column} could be "
            f"{listing((dates.WAYS[order] for order in orders), 'or')} ({cell}). Say which: "
            f"{listing((f'--date-format {order}' for order in orders), 'or')}."
        )
    return orders[0]


def reject_dates(rows: Rows, role: str, required: bool = True) -> None:
    """Reject the rows whose date is unreadable, empty though required, or outside the limits."""
    if not rows.has(role):
        return
    written = ~rows.get(f"{role}:text").cast(pl.String).is_in(_NO_DATE)
    unread = pl.col(role).is_null() if required else written
    remedy = "is not a date. Correct it, or give its spelling with --date-format."
    rows.reject("unreadable date", unread, role, remedy)
    reject_strays(rows, role, day_of(limits.FIRST_DAY), day_of(limits.LAST_DAY))


def reject_strays(rows: Rows, role: str, first: int, last: int, remedy: str = "") -> None:
    stray = ~pl.col(role).is_between(first, last)
    if rows.any(stray):
        written = pl.col(role).clip(-719_162, 2_932_896).cast(pl.Date).cast(pl.String)
        rows.set(
            **{f"{role}:text": pl.when(stray).then(written).otherwise(rows.get(f"{role}:text"))}
        )
        complaint = f"is too far from any likely date. Correct or remove the row{remedy}."
        rows.reject("stray date", stray, role, complaint)


def decimal_marks(rows: Rows, roles: Sequence[str], given: Mark | None) -> dict[str, Mark]:
    """Each text column's decimal mark: as it shows itself, else as the rest of the file does."""
    schema = rows.frame.schema
    texts = [role for role in roles if schema.get(role) == pl.String]
    if given:
        return dict.fromkeys(texts, given)
    return rows.ruling(f"decimal marks of {texts}", lambda: _decimal_marks(rows, texts))


def _decimal_marks(rows: Rows, texts: list[str]) -> dict[str, Mark]:
    shown = {role: numbers.marks_shown(rows.frame[role]) for role in texts}
    marks = {role: max(n, key=n.__getitem__) for role, n in shown.items() if any(n.values())}
    for hints in (set(marks.values()), {sheet.decimal for sheet in rows.sheets}):
        if len(hints) == 1 and (hint := hints.pop()):
            return dict.fromkeys(texts, hint) | marks
    unclear = {}
    for role in (role for role in texts if role not in marks):
        cells, either_way = rows.frame[role], pl.col(role).str.contains(numbers.EITHER_WAY)
        if (
            rows.any(either_way)
            and 2 * numbers.read_numbers(cells, "point").count() >= cells.count()
        ):
            unclear[role] = either_way
    if unclear:
        file, column, cell = _first(rows, unclear)
        raise InputError(
            f"{file}: the mark in the numbers of {column} could stand for decimals or "
            f"thousands ({cell}). Say which is the decimal mark: --decimal point or "
            "--decimal comma."
        )
    return {role: marks.get(role, "point") for role in texts}


def read_numbers(
    rows: Rows, roles: Sequence[str], decimal: Mark | None, shares: Sequence[str] = ()
) -> None:
    """Turn the columns into numbers. Only `shares` may be written as percentages."""
    marks = decimal_marks(rows, roles, decimal)
    for role in filter(rows.has, roles):
        values = cells = rows.frame[role]
        if role in marks:
            values = numbers.read_numbers(cells, marks[role])
            if role not in shares and (percent := cells.str.ends_with("%")).any():
                values = values.set(percent, None)
        _replace(rows, role, numbers.within_limits(values))


def reject_numbers(
    rows: Rows, role: str, required: bool | pl.Expr = False, remedy: str = ""
) -> None:
    if rows.has(role):
        text = rows.get(f"{role}:text").cast(pl.String)
        unread = pl.col(role).is_null() & (~text.is_in(numbers.MISSING).fill_null(True) | required)
        rows.reject(
            f"unreadable {role}".replace("_", " "),
            unread,
            role,
            f"is not a number. Correct it{remedy}.",
        )


def _replace(rows: Rows, role: str, values: pl.Series) -> None:
    """Put values in place of their text, and keep the text of the cells that gave none."""
    cells = rows.frame[role]
    if values.null_count() > cells.null_count():
        text = pl.when(values.is_null()).then(pl.col(role)).cast(pl.String)
        rows.set(**{f"{role}:text": text})
    rows.set(**{role: values})


def _first(rows: Rows, conditions: dict[str, pl.Expr]) -> tuple[str, str, str]:
    """The file, the column, and the row and value of the first cell that meets its condition."""
    found = {role: rows.frame.filter(condition).head(1) for role, condition in conditions.items()}
    role = next(role for role in found if found[role].height)
    file, row, value = found[role].select("file", "row", role).row(0)
    cell = f"row {row}: {quoted([value.removesuffix(':')])}"
    return rows.sheets[file].name, quoted([rows.columns[file][role]]), cell
