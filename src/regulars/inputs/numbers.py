"""Numbers, however they are spelt."""

import polars as pl

from regulars.inputs import limits
from regulars.inputs.sheet import Mark
from regulars.inputs.signs import SIGN

MISSING = (
    *("NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "None", "<NA>", "NaT", r"\N"),
    *("-", "–", "—"),
)
"""What programs and people write in a cell that has no value."""

EITHER_WAY = r"^[^\d.,]*[1-9]\d{0,2}[.,]\d{3}\D*$"
"""1.234 and 1,234: a whole number in one country and a fraction in the next."""

_PLAIN_DECIMAL = r"\.(\d\d?|\d{4,})$|^-?0?\.|\d{4}\."
_PARTS = (
    rf"^(?<before>[(+-]*)(?:{SIGN})?(?<inside>[(+-]?)"
    rf"(?<digits>[\d.,']*\d[.,]?(?:[eE][+-]?\d+)?)(?<after>-?)\)?(?:{SIGN})?(?<last>-?)%?\)?$"
)


def marks_shown(text: pl.Series) -> dict[Mark, int]:
    """How many of a column's numbers can be read with only one of the decimal marks."""
    odd = _odd(text, text.cast(pl.Float64, strict=False))
    if not odd.any() and text.head(1000).str.contains(_PLAIN_DECIMAL).any():
        return {"point": text.count(), "comma": 0}  # no cell could speak for the comma
    counts = text.filter(odd).value_counts(name="rows")
    point, comma = (_spelt(counts.to_series(), mark).is_not_null() for mark in ("point", "comma"))
    plain = (text.str.contains(_PLAIN_DECIMAL) & ~odd).sum()
    return {
        "point": int(plain) + int(counts["rows"].filter(point & ~comma).sum()),
        "comma": int(counts["rows"].filter(comma & ~point).sum()),
    }


def read_numbers(text: pl.Series, mark: Mark) -> pl.Series:
    """The values, null where unreadable. 10% is 0.1."""
    values = text.cast(pl.Float64, strict=False)
    odd = _odd(text, values)
    if mark == "comma":
        odd |= text.str.contains(".", literal=True).fill_null(False)
    if odd.any():
        cells = text.filter(odd)
        distinct = cells.unique()
        values.scatter(odd.arg_true(), cells.replace_strict(distinct, _spelt(distinct, mark)))
    return values


def within_limits(values: pl.Series) -> pl.Series:
    wild = (values.abs() > limits.NUMBER) | values.is_nan()
    return values.set(wild, None) if wild.any() else values


def currency_signs(text: pl.Series) -> pl.Series | None:
    """The currency written in each cell; None if no cell has one."""
    distinct = text.filter(_odd(text, text.cast(pl.Float64, strict=False))).unique()
    signs = distinct.str.normalize("NFKC").str.extract(f"({SIGN})")
    return text.replace_strict(distinct, signs, default=None) if signs.count() else None


def _odd(text: pl.Series, values: pl.Series) -> pl.Series:
    return text.is_not_null() & values.is_null()


def _spelt(text: pl.Series, mark: Mark) -> pl.Series:
    """Numbers with signs, brackets, currencies and thousands marks, which must stand in place."""
    decimal, thousands = (r"\.", ",'") if mark == "point" else (",", ".'")
    cell = (
        pl.first()
        .str.normalize("NFKC")
        .str.replace_many(["−", "–", "’"], ["-", "-", "'"])
        .str.strip_prefix("'")
        .str.replace(r"(\d)[.,]--?(\D*)$", "${1}${2}")  # 12,- is a whole 12
        .str.replace_all(r"(\d) (\d)", "${1}'${2}")
        .str.replace_all(r"\s", "")
    )
    part = pl.col("parts").struct.field
    whole = rf"(\d*|[1-9]\d{{0,2}}([{thousands}]\d\d\d?)*[{thousands}]\d{{3}})"
    digits = part("digits")
    sound = digits.str.contains(rf"^{whole}({decimal}\d*)?([eE].*)?$")
    plain = digits.str.replace_all(f"[{thousands}]", "").str.replace(",", ".", literal=True)
    signs = pl.concat_str(part("before"), part("inside"), part("after"), part("last"))
    sound &= signs.str.contains(r"^(\(?[+-]?)$")
    sound &= pl.col("cell").str.contains("(", literal=True) == pl.col("cell").str.contains(r"\)")
    size = plain.cast(pl.Float64, strict=False)
    size = pl.when(pl.col("cell").str.contains("%")).then((size / 100).round(12)).otherwise(size)
    return (
        text.to_frame()
        .select(cell=cell)
        .with_columns(parts=pl.col("cell").str.extract_groups(_PARTS))
        .select(
            pl.when(sound).then(pl.when(signs.str.contains("[(-]")).then(-size).otherwise(size))
        )
        .to_series()
    )
