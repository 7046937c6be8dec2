"""From the files that a command was given to a `Shop` or a table, with the account."""

from dataclasses import dataclass

import polars as pl

from regulars.options.declare import Names, Source
from regulars.options.reading import ReadingOptions
from regulars.pipeline.handover import Section
from regulars.tables import Purchases, Shop, day_of


@dataclass(frozen=True)
class Loaded:
    shop: Shop
    account: Section
    left_out: pl.DataFrame


@dataclass(frozen=True)
class LoadedTable:
    table: pl.DataFrame
    account: Section


def _text(source: Source) -> pl.DataFrame:
    if isinstance(source, pl.DataFrame):
        return source.cast(pl.String)
    return pl.read_csv(source, infer_schema=False)


def _account(read: int, used: int) -> Section:
    return {
        "rows_read": read,
        "rows_used": used,
        "left_out": {"not a purchase": read - used},
        "answer": f"Read {read:,} rows.",
        "notes": [],
    }


def load_table(source: Source) -> LoadedTable:
    table = _text(source)
    numbers = table.cast(pl.Float64, strict=False)
    table = pl.DataFrame(
        [n if n.null_count() == t.null_count() else t for n, t in zip(numbers, table)]
    )
    return LoadedTable(table, _account(table.height, table.height))


def load_shop(orders: Source, options: ReadingOptions, keep: Names = ()) -> Loaded:
    day = pl.col("date").str.head(10).str.to_date().cast(pl.Int32).alias("day")
    rows = _text(orders).with_columns(day)
    today = day_of(options.until) if options.until else int(rows.select(pl.max("day")).item())
    sums = [pl.col(c).cast(pl.Float64).sum() for c in ("amount", "discount") if c in rows.columns]
    days = (
        rows.filter(pl.col("day") <= today).drop_nulls("customer_id").group_by("customer_id", "day")
    )
    merged = days.agg(*sums, *(pl.first(k) for k in keep if k in rows.columns)).sort(
        "customer_id", "day"
    )
    if "amount" in merged.columns:
        merged = merged.filter(pl.col("amount") > 0)
    ids = merged["customer_id"].unique().sort().alias("customer")

    def number(name: str) -> pl.Expr:
        return pl.col(name).replace_strict(
            ids, range(len(ids)), default=None, return_dtype=pl.Int32
        )

    def side(source: Source) -> pl.DataFrame:
        table = _text(source).with_columns(day, customer=number("customer_id"))
        return table.drop_nulls("customer").filter(pl.col("day") <= today)

    activity = offers = None
    if options.offers is not None:
        offers = side(options.offers).select("customer", "day", pl.col("offer").cast(pl.Float64))
    if options.activity is not None:
        table = side(options.activity)
        extra = {
            "other_id": number("other_id").alias("other"),
            "rating": pl.col("rating").cast(pl.Float64),
            "success": pl.col("success").is_in(["1", "true"]),
        }
        activity = table.select(
            "customer",
            "day",
            pl.col("action").cast(pl.Enum(table["action"].unique().sort())),
            *(e for n, e in extra.items() if n in table.columns),
        )
    traits = (
        merged.group_by("customer_id", maintain_order=True)
        .first()
        .select(k for k in keep if k in rows.columns)
    )
    if options.customers is not None:
        people = load_table(options.customers).table.with_columns(
            _text(options.customers)["customer_id"]
        )
        people = ids.to_frame("customer_id").join(
            people, "customer_id", "left", maintain_order="left"
        )
        traits = people.drop("customer_id", "last_active", strict=False).with_columns(*traits)
    purchases = Purchases(
        merged.select(number("customer_id")).to_series().to_numpy(),
        merged["day"].to_numpy(),
        merged["amount"].to_numpy() if "amount" in merged.columns else None,
        merged["discount"].to_numpy() if "discount" in merged.columns else None,
        None,
    )
    shop = Shop(ids, today, purchases, activity, traits if traits.width else None, offers=offers)
    return Loaded(shop, _account(rows.height, merged.height), pl.DataFrame())
