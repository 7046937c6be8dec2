"""Excel workbooks."""

import re
import zipfile
from pathlib import Path

import polars as pl

from regulars.errors import InputError
from regulars.inputs import limits
from regulars.inputs.sheet import Familiar, Sheet, find_header, header_score

_TOP_ROWS = 200
_WIDE_CELL = re.compile(rb' r="([A-Z]{2,})\d+"[^<>/]*>')
_ROW = re.compile(rb' r="[A-Z]+(\d+)"')


def open_workbook(path: Path, name: str, familiar: Familiar) -> list[Sheet]:
    """The visible sheet whose header fits best, and every other that has the same header."""
    import fastexcel

    _check_size(path, name)
    try:
        book = fastexcel.read_excel(path.read_bytes())
        grids = {}
        for title in book.sheet_names:
            cells = book.load_sheet(title, header_row=None, skip_rows=0, dtypes="string")
            grid = cells.to_polars() if cells.visible == "visible" else pl.DataFrame()
            if any(column.head(_TOP_ROWS).str.contains(r"\S").any() for column in grid):
                grids[f"{name}, sheet {title}"] = grid
    except fastexcel.FastExcelError as error:
        reason = str(error).splitlines()[0]
        raise InputError(f"{name}: cannot be read ({reason}). Save it again as xlsx.") from None
    if not grids:
        raise InputError(f"{name}: is empty. Export it again.")
    sheets = {_sheet(title, grid, familiar): grid.height for title, grid in grids.items()}
    best = max(sheets, key=lambda sheet: (header_score(sheet.header, familiar)[0], sheets[sheet]))
    return [sheet for sheet in sheets if sheet.header == best.header]


def _sheet(name: str, grid: pl.DataFrame, familiar: Familiar) -> Sheet:
    above, header = find_header(name, grid.head(_TOP_ROWS).rows(), familiar)
    rows = grid.slice(above).select(pl.nth(i).alias(column) for i, column in enumerate(header))
    return Sheet(
        name, header, lambda columns, query: query(rows[columns].lazy()).collect(), above + 1
    )


def _check_size(path: Path, name: str) -> None:
    """Refuse a workbook that would fill the memory, where a sheet is held as a full rectangle."""
    with zipfile.ZipFile(path) as archive:
        most = min(limits.unpacked_bytes(path.stat().st_size), limits.WORKBOOK_BYTES)
        if sum(part.file_size for part in archive.infolist()) > most:
            raise InputError(f"{name}: unpacks to over {most:,} bytes. Save it as CSV.")
        for part in archive.namelist():
            if "worksheets/" not in part:
                continue
            rows, columns = 0, 26
            with archive.open(part) as file:
                while xml := file.read(1 << 22):
                    columns = max([columns, *map(_column, set(_WIDE_CELL.findall(xml)))])
                    last_filled = xml.rfind(b"c>")
                    near_it = xml[max(0, last_filled - 2000) : last_filled + 1]
                    rows = max([rows, *map(int, _ROW.findall(near_it))])
                    if rows * columns > limits.WORKBOOK_CELLS:
                        raise InputError(
                            f"{name}: a sheet spans over {limits.WORKBOOK_CELLS:,} cells. Delete "
                            "any stray cell far from the table, or save the table as CSV."
                        )


def _column(letters: bytes) -> int:
    return sum((letter - 64) * int(26**place) for place, letter in enumerate(letters[:-5:-1]))
