"""How much input is accepted. Each limit lies well above real use; docs/inputs.md lists them."""

from datetime import date

COLUMNS = 5_000
CELL_BYTES = 100_000
NUMBER = 1e15
FIRST_DAY, LAST_DAY = date(1971, 1, 1), date(2099, 12, 31)
WORKBOOK_BYTES = 1_000_000_000
WORKBOOK_CELLS = 60_000_000
TITLE_ROWS = 50


def unpacked_bytes(packed: int) -> int:
    """The most that a gzipped file or a workbook may hold. Real tables shrink 3 to 30 times."""
    return min(max(250_000_000, 100 * packed), 16_000_000_000)


def handful(rows: int) -> int:
    """How many unreadable rows are left out and reported before they stop the run."""
    return min(max(5, rows // 10_000), rows // 3)
