"""Paths, folders and frames as sheets."""

import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl

from regulars.errors import InputError
from regulars.inputs.sheet import Familiar, Query, Sheet, check_width, column_names
from regulars.inputs.text_file import open_text
from regulars.inputs.workbook import open_workbook
from regulars.options.declare import Source

_TEXT = (".csv", ".tsv", ".txt", ".gz")
_WORKBOOK = (".xlsx", ".xlsm")
_PARQUET = (".parquet", ".pq")
_OTHER_TABLES = (".xls", ".xlsb", ".ods", ".numbers")
"""Refused in a folder too, where passing over them would lose rows."""


def open_sheets(source: Source, what: str, familiar: Familiar, encoding: str) -> list[Sheet]:
    """Every table in `source`, with its header read. A frame is called `what` in messages."""
    parts = list(source) if isinstance(source, list | tuple) else [source]
    if not parts:
        raise InputError(f"No {what} given. Give a file, a folder or a data frame.")
    sheets, seen = [], set[Path]()
    for number, part in enumerate(parts, 1):
        if not isinstance(part, str | os.PathLike):
            sheets.append(_frame(part, what if len(parts) == 1 else f"{what} {number}"))
            continue
        for path in _files(Path(part).expanduser()):
            if path.resolve() not in seen:
                taken = any(other.name == path.name for other in seen)
                seen.add(path.resolve())
                sheets += _open(path, str(path) if taken else path.name, familiar, encoding)
    return sheets


@contextmanager
def explained(name: str) -> Iterator[None]:
    """Turn what the libraries raise on a bad file into a message about it."""
    try:
        yield
    except UnicodeError as error:
        raise InputError(
            f"{name}: is not {getattr(error, 'encoding', 'valid').upper()} text. Save it as CSV "
            "UTF-8, or name its encoding, as in --encoding cp1252."
        ) from None
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile, pl.exceptions.PolarsError) as error:
        reason = getattr(error, "strerror", None) or str(error).partition("\n")[0][:200]
        raise InputError(
            f"{name}: cannot be read ({reason}). Check the path, or export the file again."
        ) from None


def _files(path: Path) -> list[Path]:
    with explained(str(path)):
        if not path.is_dir():
            path.stat()
            return [path]
        files = sorted(
            file
            for file in path.iterdir()
            if file.suffix.lower() in _TEXT + _WORKBOOK + _PARQUET + _OTHER_TABLES
            and not file.name.startswith((".", "~$"))
            and file.is_file()
        )
    if not files:
        raise InputError(f"{path}: holds no CSV, TSV, xlsx or Parquet file. Check the folder.")
    return files


def _open(path: Path, name: str, familiar: Familiar, encoding: str) -> list[Sheet]:
    suffix = path.suffix.lower()
    if suffix == ".zip":
        raise InputError(f"{name}: is an archive. Unzip it, and give the files or their folder.")
    if suffix in (*_OTHER_TABLES, ".json", ".pdf"):
        raise InputError(f"{name}: {suffix} files are not read. Save the table as CSV or xlsx.")
    try:
        "".encode(encoding)
    except LookupError:
        raise InputError(f"--encoding {encoding} is not known. Try cp1252 or utf-16.") from None
    with explained(name):
        if suffix in _PARQUET:
            return [_frame(pl.scan_parquet(path, glob=False), name)]
        if suffix in _WORKBOOK:
            return open_workbook(path, name, familiar)
        return [open_text(path, name, familiar, encoding)]


def _frame(frame: Any, name: str) -> Sheet:
    if hasattr(frame, "iloc") and hasattr(frame, "columns"):
        return _pandas(frame, name)
    if hasattr(frame, "__arrow_c_stream__") and not isinstance(frame, pl.DataFrame):
        frame = pl.DataFrame(frame)
    if not isinstance(frame, pl.DataFrame | pl.LazyFrame):
        raise InputError(
            f"{name}: a {type(frame).__name__} is not a table. "
            "Give a path, or a pandas, Polars or Arrow frame."
        )
    given = frame.collect_schema().names()
    check_width(name, len(given))
    header = column_names(given)
    rows = frame.lazy().rename(dict(zip(given, header, strict=True)))
    return Sheet(name, header, lambda columns, query: query(rows.select(columns)).collect())


def _pandas(frame: Any, name: str) -> Sheet:
    if any(level is not None and level not in frame.columns for level in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    check_width(name, frame.shape[1])
    header = column_names([str(column) for column in frame.columns])

    def load(columns: list[str], query: Query) -> pl.DataFrame:
        series = {column: _series(frame.iloc[:, header.index(column)]) for column in columns}
        return query(pl.LazyFrame(series)).collect()

    return Sheet(name, header, load)


def _series(column: Any) -> pl.Series:
    """A pandas column. Unless NumPy holds it, it goes as text: pyarrow may not be installed."""
    if getattr(column.dtype, "storage", None) == "pyarrow":
        return pl.Series(column)
    if column.dtype.kind in "biufM" and not hasattr(column.dtype, "na_value"):
        values = column.to_numpy("M8[us]" if column.dtype.kind == "M" else None)
        return pl.Series(values, nan_to_null=True)
    texts = column.astype("string").to_numpy(object, na_value=None)
    return pl.Series(texts.tolist(), dtype=pl.String)
