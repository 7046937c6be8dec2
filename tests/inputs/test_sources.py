"""Every way of saving the same three orders gives the same purchases."""

import gzip
import zipfile
from datetime import date, datetime
from decimal import Decimal

import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from regulars.inputs import limits
from tests.inputs.reading import bought, csv, load, refusal

CLEAN = "customer_id,date,amount\n007,2025-01-13,1234.5\n007,2025-02-03,8\nZoë,2025-02-04,0.25\n"
RIGHT = [("007", "2025-01-13", 1234.5), ("007", "2025-02-03", 8), ("Zoë", "2025-02-04", 0.25)]
FRAME = pl.read_csv(CLEAN.encode(), schema_overrides={"date": pl.Date})

FORMS = {
    "byte-order mark": "\ufeff" + CLEAN,
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "old Mac line ends and a line break": CLEAN.replace("\n", ",x\r").replace("8,x", '8,"a\nb"'),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "padded with spaces": CLEAN.replace(",", "   "),
    "padded with NUL": CLEAN.replace("Zoë", "Zoë\0"),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "spaces before quotes": CLEAN.replace(",1234.5", ', "1,234.50"'),
    "title rows": "Sales report\nExported:,2025-03-01\n\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,\n  \n"),
    "totals row": CLEAN + "Total,,1242.75\n",
    "totals row and a footer": CLEAN + ",Grand total:,1242.75\n\nMade by the till\n",
    "header repeated": CLEAN.replace("Zoë", "customer_id,date,amount\nZoë"),
    "other names": CLEAN.replace("customer_id,date,amount", " Customer No.,ORDER-DATE,Total (EUR)"),
    "offset table": "\n".join(f",{line}" for line in ["", *CLEAN.splitlines()]),
    "remark beside the table": CLEAN.replace("\n", ",,\n").replace("8,,", "8,ask Jo,"),
    "inch marks": CLEAN.replace("\n", ',12" pan\n'),
    "accent apart": CLEAN.replace("ë", "e\u0308"),
    "no last line end": CLEAN.rstrip(),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_saved_form_reads_like_the_clean_file(tmp_path, form):
    (path := tmp_path / "orders [1].CSV").write_bytes(FORMS[form].encode())
    assert bought(path) == RIGHT


@pytest.mark.parametrize(
    "frame",
    [
        FRAME,
        FRAME.lazy(),
        FRAME.to_arrow(),
        FRAME.to_pandas(),
        FRAME.to_pandas().astype({"date": "datetime64[s]"}),
        FRAME.to_pandas().astype({"customer_id": object}).set_index("customer_id"),
        FRAME.to_pandas().astype({"customer_id": "category", "amount": "Float64"}),
        FRAME.cast({"customer_id": pl.Categorical, "amount": pl.Decimal(10, 2)}),
        FRAME.with_columns(pl.col("date").cast(pl.Datetime).dt.replace_time_zone("Asia/Tokyo")),
        [FRAME.head(1), FRAME.tail(2).cast(pl.String)],
    ],
)
def test_a_frame_reads_like_the_file(frame):
    assert bought(frame) == RIGHT


def test_pandas_keeps_the_local_day_and_whole_ids():
    late = pd.to_datetime(["2025-01-13 23:30"] * 2).tz_localize("America/New_York")
    frame = pd.DataFrame({"customer": [17850, None], "date": late, "amount": [Decimal("2.5")] * 2})
    assert bought(frame) == [("17850", "2025-01-13", 2.5)]


def test_a_column_of_lists_is_refused():
    assert "Turn it into text" in refusal(FRAME.with_columns(customer_id=[1]))


def test_single_precision_amounts_keep_their_cents():
    assert bought(FRAME.with_columns(amount=pl.lit(1234.56, pl.Float32)))[0][2] == 1234.56


def test_a_folder_may_mix_formats(tmp_path):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(FRAME[0].write_csv().encode()))
    FRAME[1].write_parquet(tmp_path / "b.parquet")
    FRAME[2].write_excel(tmp_path / "c.xlsx")
    (tmp_path / "~$c.xlsx").write_text("a lock file")
    assert bought(tmp_path) == RIGHT


def test_a_workbook_is_read_from_the_sheets_with_orders(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "orders.xlsx") as book:
        book.add_worksheet("Notes").write_row(0, 0, ["Read me", "first"])
        book.add_worksheet("Blank").write_string(3, 3, " ")
        stamp = book.add_format({"num_format": "dd/mm/yyyy hh:mm"})
        for month, who in ((1, 123456789012345), (2, None)):
            sheet = book.add_worksheet(f"Month {month}")
            sheet.write_row(2, 1, ["Customer", "Date", "Amount"])
            sheet.write_row(3, 1, [who, None, 2.75])
            sheet.write_datetime(3, 2, datetime(2025, month, 3, 23, 59), stamp)
    assert bought(path) == [("123456789012345", "2025-01-03", 2.75)]
    assert load(path).left_out.select("file", "row").rows() == [("orders.xlsx, sheet Month 2", 4)]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_asked_for_and_then_read(write, encoding):
    path = write(CLEAN, encoding=encoding)
    assert "--encoding" in refusal(path)
    assert bought(path, encoding=encoding) == RIGHT


def test_a_file_with_no_header_is_read_by_column_numbers(write):
    path = write(CLEAN.partition("\n")[2])
    assert bought(path, customer_column="1", date_column="2", amount_column="3") == RIGHT


def test_row_numbers_count_titles_and_empty_rows(write):
    read = load(write("Report\n\n" + CLEAN + "\n,2025-02-05,3\n"))
    assert read.left_out.select("row", "reason", "date").rows() == [
        (8, "no customer", date(2025, 2, 5))
    ]


def test_a_customer_called_total_is_no_totals_row(write):
    assert bought(write(CLEAN + "Total Wine,2025-02-05,3\n"))[2] == ("Total Wine", "2025-02-05", 3)


def test_an_unquoted_thousands_comma_is_not_read_as_one(write):
    read = load(write(CLEAN + "Al,2025-02-05,1,234.50\n"))
    assert read.account["left_out"] == {"too many cells": 1}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", b"", "is empty"),
        ("a.csv", b"customer_id,date,amount\n", "no rows"),
        ("a.csv", b"customer_id,date,amount", "no rows"),
        ("a.csv", CLEAN.replace("Zo", '"Zo').encode(), "row 4 has a quotation mark"),
        ("a.csv", bytes(range(256)), "UTF-8"),
        ("a.csv.gz", gzip.compress(CLEAN.encode())[:-12], "cannot be read"),
        ("a.xlsx", CLEAN.encode(), "cannot be read"),
        ("a.parquet", CLEAN.encode(), "cannot be read"),
        ("a.zip", b"PK", "Unzip"),
        ("a.xls", b"x", "Save the table as CSV or xlsx"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_file_is_refused_with_its_name_and_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    message = refusal(tmp_path / name)
    assert message.startswith(name)
    assert cause in message


def test_a_missing_file_and_an_empty_folder_are_refused(tmp_path):
    assert "No such file" in refusal(tmp_path / "gone.csv")
    assert "holds no CSV" in refusal(tmp_path)


def test_too_many_columns_are_refused(write):
    names = ",".join(f"c{i}" for i in range(limits.COLUMNS))
    assert "5,000 columns" in refusal(write(csv(f"customer_id,date,{names}", "a,2025-01-01")))


def test_too_long_a_cell_is_refused(write):
    path = write(CLEAN + "x" * (limits.CELL_BYTES + 1) + ",2025-02-05,3\n")
    assert "row 5: a cell holds over 100,000 bytes" in refusal(path)


def test_packed_files_are_refused_before_they_fill_the_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "unpacked_bytes", lambda packed: 10_000)
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(CLEAN.encode() * 1000))
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 20_000)
    for name in ("a.csv.gz", "a.xlsx"):
        assert "unpacks to over 10,000 bytes" in refusal(tmp_path / name)


def test_a_stray_cell_far_from_the_table_is_refused(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "orders.xlsx") as book:
        FRAME.write_excel(book, sheet := book.add_worksheet())
        sheet.write("XFD1048576", "x")
    assert "stray cell" in refusal(path)
