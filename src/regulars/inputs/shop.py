"""All of a shop's files as one `Shop`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import polars as pl

from regulars.errors import InputError, NotEnoughData
from regulars.inputs.activity import read_activity
from regulars.inputs.customers import first_purchase_groups, read_customers
from regulars.inputs.items import items_sold, read_items
from regulars.inputs.names import named, quoted
from regulars.inputs.offers import read_offers
from regulars.inputs.orders import Orders, read_orders
from regulars.inputs.rows import Rows
from regulars.inputs.sales import count_sales
from regulars.options.declare import Names, Source
from regulars.options.reading import ReadingOptions
from regulars.phrases import count, listing
from regulars.tables import Shop


@dataclass(frozen=True)
class Reading:
    shop: Shop
    orders: Orders
    others: dict[str, Rows]
    """The rows of each other input, by the name of its option."""
    resellers: int


def read_shop(source: Source, options: ReadingOptions, keep: Names) -> Reading:
    """The problems of all the other files are reported together."""
    orders = read_orders(source, options, keep)
    sales = count_sales(orders, options.min_gap, options.max_purchases)
    shop = sales.shop
    if not len(shop.ids):
        reasons = (f"{count(n, 'row')}: {reason}" for reason, n in orders.rows.left_out().items())
        raise NotEnoughData(
            f"{orders.rows.name}: no purchase is left ({listing(reasons)}). "
            "Check the file and the options."
        )
    bought, items = items_sold(orders, sales)
    traits, others, problems = pl.DataFrame(), {}, list[str]()
    with _collected(problems):
        if options.items is not None:
            bought, statistics, others["items"] = read_items(options, bought, items)
            shop = replace(shop, item_statistics=statistics)
    with _collected(problems):
        if options.activity is not None:
            activity, others["activity"] = read_activity(options, shop, orders.ids, items)
            shop = replace(shop, activity=activity)
    with _collected(problems):
        if options.offers is not None:
            offers, random, others["offers"] = read_offers(options, shop, orders.ids)
            shop = replace(shop, offers=offers, offers_are_random=random)
    with _collected(problems):
        if options.customers is not None:
            traits, last_active, others["customers"] = read_customers(options, shop, orders)
            shop = replace(shop, last_active=last_active)
        traits = _with_groups(traits, first_purchase_groups(orders, sales, options), keep, orders)
    if problems:
        raise InputError(*orders.rows.faults, *problems)
    shop = replace(shop, bought=bought, traits=traits if traits.width else None)
    return Reading(shop, orders, others, sales.resellers)


@contextmanager
def _collected(problems: list[str]) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        problems += error.problems


def _with_groups(
    traits: pl.DataFrame, groups: list[pl.Series], keep: Names, orders: Orders
) -> pl.DataFrame:
    """The traits with each column in `keep` under that very name. The orders' own come first."""
    columns = {column.name: column for column in traits}
    for name in keep:
        if column := named(list(columns), name):
            columns[name] = columns.pop(column)
    columns |= {group.name: group for group in groups}
    if missing := [name for name in keep if name not in columns]:
        known = [*orders.rows.sheets[0].header, *traits.columns]
        raise InputError(
            f"Neither the orders nor the customers have a column {quoted(missing, 'or')}. "
            f"Choose from {quoted(known)}."
        )
    return pl.DataFrame(columns)
