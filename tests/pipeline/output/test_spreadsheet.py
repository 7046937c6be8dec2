import csv
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from regulars.pipeline.output.spreadsheet import unguarded, write_table


def written(table, path):
    write_table(table, path)
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def test_text_that_a_spreadsheet_would_run_stays_text(tmp_path):
    cells = ["=1+1", "@SUM(A1)", "-2+3", "+cmd", "\tx", "007", "-12", "a=b"]
    table = pl.DataFrame({"=head": cells, "tier": pl.Series(["=x"] * 8, dtype=pl.Enum(["=x"]))})
    head, *rows = written(table, tmp_path / "t.csv")
    assert head == ["'=head", "tier"]
    assert [row[0] for row in rows] == ["'" + cell for cell in cells[:5]] + cells[5:]
    assert {row[1] for row in rows} == {"'=x"}


def test_numbers_keep_their_sign_and_lose_only_rounding_noise(tmp_path):
    table = pl.DataFrame({"x": [0.1 + 0.2, -42.5, 1234567.89, 1.5e-300, 5e-324, 0.0]})
    rows = written(table, tmp_path / "t.csv")[1:]
    assert rows[:3] == [["0.3"], ["-42.5"], ["1234567.89"]]
    assert [float(row[0]) for row in rows[3:]] == pytest.approx(
        [1.5e-300, 5e-324, 0], rel=1e-10, abs=0
    )


@given(st.lists(st.text('=+-@ a1,"\n<é', min_size=1), min_size=1))
def test_guarded_text_reads_back_as_it_was(tmp_path_factory, cells):
    path = tmp_path_factory.mktemp("table") / "t.csv"
    write_table(pl.DataFrame({"id": cells}), path)
    assert (
        pl.read_csv(path, infer_schema=False).select(unguarded(pl.all()))["id"].to_list() == cells
    )


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("name", ["customers.csv", "customers.parquet"])
def test_a_full_disk_is_an_os_error(tmp_path, name):
    (tmp_path / name).symlink_to("/dev/full")
    with pytest.raises(OSError, match="No space left"):
        write_table(pl.DataFrame({"a": range(100_000)}), tmp_path / name)
