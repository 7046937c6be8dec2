"""Delimited text, plain or gzipped. Every cell is read as text, so that none is misread."""

import codecs
import csv
import gzip
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

import polars as pl

from regulars.errors import InputError
from regulars.inputs import limits
from regulars.inputs.sheet import SPILL, Familiar, Query, Sheet, find_header, header_score

_SEPARATORS = ",;\t| "
_TOP_BYTES = 1 << 20
_TOP_ROWS = 200


def open_text(path: Path, name: str, familiar: Familiar, encoding: str) -> Sheet:
    content = _content(path, name, encoding)
    if isinstance(content, Path):
        with content.open("rb") as file:
            start = file.read(_TOP_BYTES)
    else:
        start = content[:_TOP_BYTES]
    text = codecs.getincrementaldecoder("utf-8-sig")().decode(start)
    tops = {separator: _top(text, separator) for separator in _SEPARATORS}
    separator = max(tops, key=lambda separator: _fit(tops[separator], separator, familiar))
    if not any(tops[separator]) and len(start) == _TOP_BYTES:
        raise InputError(f"{name}: row 1 is too long to be a header. Is this the right file?")
    above, header = find_header(name, tops[separator], familiar)
    # Beside the table there may be remarks, in columns that the header row leaves without a name.
    beside = [
        f"\0{at}" for at in range(len(header), len(tops[separator][above - 1]) if above else 0)
    ]
    is_strict = separator != " " and not re.search(rf'{re.escape(separator)} +"|\r[^\r\n]', text)

    def scan(source: Path | bytes, separator: str) -> pl.LazyFrame:
        return pl.scan_csv(
            source,
            has_header=False,
            separator=separator,
            skip_rows=above,
            schema=dict.fromkeys((*header, *beside[: limits.COLUMNS], SPILL), pl.String),
            truncate_ragged_lines=True,
            missing_columns="insert",
            extra_columns="ignore",
            raise_if_empty=False,
            glob=False,
        )

    def load(columns: list[str], query: Query) -> pl.DataFrame:
        if is_strict:
            try:
                return query(scan(content, separator).select(*columns, SPILL)).collect()
            except pl.exceptions.ComputeError:
                pass  # Polars takes strict CSV only, and does not say which row is at fault.
        strict = _rewritten(content, name, separator)
        return query(scan(strict, ",").select(*columns, SPILL)).collect()

    return Sheet(name, header, load, above + 1, "point" if separator in ", " else None)


def _content(path: Path, name: str, encoding: str) -> Path | bytes:
    """The file as UTF-8: its path if it can be scanned where it lies."""
    data: Path | bytes = path if path.is_file() else path.read_bytes()
    if path.suffix.lower() == ".gz":
        most = limits.unpacked_bytes(path.stat().st_size)
        unpacked = io.BytesIO()
        with gzip.open(path) as file:
            while unpacked.write(file.read(1 << 24)):
                if unpacked.tell() > most:
                    raise InputError(f"{name}: unpacks to over {most:,} bytes. Unpack it first.")
        data = unpacked.getvalue()
    if codecs.lookup(encoding).name == "utf-8":
        return data
    return _bytes(data).decode(encoding).encode()


def _bytes(content: Path | bytes) -> bytes:
    return content.read_bytes() if isinstance(content, Path) else content


def _records(lines: Iterable[str], separator: str, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(
        map(str.strip, lines) if separator == " " else lines,
        delimiter=separator,
        skipinitialspace=True,
        strict=strict,
    )


def _top(text: str, separator: str) -> list[list[str]]:
    """The first rows, as far as they can be read with this separator."""
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(islice(_records(io.StringIO(text, newline=None), separator), _TOP_ROWS))
    return rows


def _fit(top: list[list[str]], separator: str, familiar: Familiar) -> tuple[float, ...]:
    """How well a separator cuts the rows into columns. Spaces count only if nothing else does."""
    widths = Counter(len(cells) for cells in top if any(cells))
    width, rows = max(widths.items(), key=lambda item: (item[1], item[0]), default=(0, 0))
    titles = top[: limits.TITLE_ROWS + 1]
    known = max((header_score(cells[: limits.COLUMNS], familiar)[0] for cells in titles), default=0)
    if separator == " ":
        return 0, 0.5 * (width > 1 and rows == widths.total()), 0
    return known, rows * (width > 1), width


def _rewritten(content: Path | bytes, name: str, separator: str) -> bytes:
    """Typed or padded text as strict CSV, row for row."""
    lines = io.TextIOWrapper(io.BytesIO(_bytes(content)), "utf-8-sig")
    strict = io.TextIOWrapper(written := io.BytesIO(), "utf-8", newline="")
    writer, row = csv.writer(strict), 0
    try:
        for cells in _records(lines, separator, strict=True):
            writer.writerow(cells)
            row += 1
    except csv.Error as error:
        raise InputError(
            f"{name}: row {row + 1} has a quotation mark out of place, or a cell of over "
            f"{limits.CELL_BYTES:,} bytes ({error}). Correct that row or export the file again."
        ) from None
    strict.flush()
    return written.getvalue()
