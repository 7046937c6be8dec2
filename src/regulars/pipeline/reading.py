"""From the files that a command was given to a `Shop` or a table, with the account."""

from dataclasses import dataclass

import polars as pl

from regulars import progress
from regulars.history.ranking import Ranking, rfm_facts
from regulars.inputs.account import ShopTally, left_out_rows, shop_account, table_account
from regulars.inputs.rulings import Rulings
from regulars.inputs.shop import read_shop
from regulars.inputs.table import read_table
from regulars.inputs.tally import Tally
from regulars.options.declare import Names, Source
from regulars.options.reading import ReadingOptions, SpellingOptions
from regulars.pipeline.handover import Section
from regulars.tables import Shop


@dataclass(frozen=True)
class Loaded:
    shop: Shop
    account: Section
    left_out: pl.DataFrame
    tally: ShopTally
    rulings: Rulings


@dataclass(frozen=True)
class LoadedTable:
    table: pl.DataFrame
    account: Section
    left_out: pl.DataFrame
    tally: Tally
    rulings: Rulings


def load_shop(
    orders: Source,
    options: ReadingOptions,
    keep: Names = (),
    rulings: Rulings | None = None,
    part: bool = False,
) -> Loaded:
    """`keep` names the order or customer columns that `Shop.traits` must have.

    What `rulings` hold is not decided again. A `part` has all the rows of some customers.
    """
    rulings = (rulings or Rulings()).copy(part)
    with progress.step("Reading the orders"):
        shop, tally, left_out = read_shop(orders, options, keep, rulings)
        facts = rfm_facts(shop.purchases, len(shop.ids), shop.today).drop("recency")
        resellers = int(Ranking.among(facts).resellers(facts).sum())
        return Loaded(shop, shop_account(tally, resellers), left_out, tally, rulings)


def load_table(
    source: Source,
    spelling: SpellingOptions | None = None,
    rulings: Rulings | None = None,
    part: bool = False,
) -> LoadedTable:
    """Any table, with its rows in order and each column Float64 or String."""
    rulings = (rulings or Rulings()).copy(part)
    with progress.step("Reading the table"):
        table, rows = read_table(source, spelling or SpellingOptions(), rulings)
        left_out = left_out_rows(rows, pl.lit(None)).select("file", "row", "reason")
        tally = rows.tally()
        return LoadedTable(table, table_account(tally), left_out, tally, rulings)
