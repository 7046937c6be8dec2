"""From the files that a command was given to a `Shop` or a table, with the account."""

from dataclasses import dataclass

import polars as pl

from regulars import progress
from regulars.inputs.account import left_out_rows, shop_account, table_account
from regulars.inputs.shop import read_shop
from regulars.inputs.table import read_table
from regulars.options.declare import Names, Source
from regulars.options.reading import ReadingOptions, SpellingOptions
from regulars.pipeline.handover import Section
from regulars.tables import Shop


@dataclass(frozen=True)
class Loaded:
    shop: Shop
    account: Section
    left_out: pl.DataFrame


@dataclass(frozen=True)
class LoadedTable:
    table: pl.DataFrame
    account: Section


def load_shop(orders: Source, options: ReadingOptions, keep: Names = ()) -> Loaded:
    """`keep` names the order or customer columns that `Shop.traits` must have."""
    with progress.step("Reading the orders"):
        reading = read_shop(orders, options, keep)
        return Loaded(reading.shop, shop_account(reading), left_out_rows(reading))


def load_table(source: Source, spelling: SpellingOptions | None = None) -> LoadedTable:
    """Any table, with its rows in order and each column Float64 or String."""
    with progress.step("Reading the table"):
        table, rows = read_table(source, spelling or SpellingOptions())
        return LoadedTable(table, table_account(rows))
