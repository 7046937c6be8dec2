"""All of a shop's files as one `Shop`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial

import polars as pl

from regulars.errors import InputError
from regulars.inputs import activity, customers, items, offers
from regulars.inputs.account import ShopTally, left_out_rows, no_purchase
from regulars.inputs.names import like_customer
from regulars.inputs.order_columns import layout_of
from regulars.inputs.orders import Orders, read_orders
from regulars.inputs.rows import Rows
from regulars.inputs.rulings import Rulings
from regulars.inputs.sales import count_sales
from regulars.inputs.table import read_rows
from regulars.options.declare import Names, Source
from regulars.options.reading import ReadingOptions
from regulars.tables import Shop

_OTHER_TABLES = (items.TABLE, activity.TABLE, offers.TABLE, customers.TABLE)


def read_shop(
    source: Source, options: ReadingOptions, keep: Names, rulings: Rulings
) -> tuple[Shop, ShopTally, pl.DataFrame]:
    """The shop, its account and the rows left out. All files' problems are reported together."""
    problems: list[str] = []
    orders, others = None, {}
    with _collected(problems):
        orders = read_orders(source, options, rulings, keep)
    ranks = like_customer(orders.rows.columns[0]["customer"]) if orders else ()
    for table in _OTHER_TABLES:
        if (given := getattr(options, table.what)) is not None:
            with _collected(problems):
                like_orders = table.preferring("customer", ranks)
                others[table.what] = read_rows(given, like_orders, options, rulings)
    if orders is None:
        raise InputError(*problems)
    shop = _joined(orders, others, options, keep, problems)
    if problems:
        raise InputError(*orders.rows.faults, *problems)
    left_out = [left_out_rows(orders.rows, pl.lit(orders.ids).gather(pl.col("customer")))]
    left_out += [left_out_rows(rows, pl.col("id")) for rows in others.values()]
    return shop, _tally(shop, orders, others), pl.concat(left_out)


def columns_of(
    headers: Mapping[str, Sequence[str]], options: ReadingOptions
) -> dict[str, dict[str, str]]:
    """For "orders" and each other input in `headers`, the column of each role. No row is needed."""
    columns = {"orders": layout_of("orders", headers["orders"], options).columns}
    ranks = like_customer(columns["orders"]["customer"])
    return columns | {
        table.what: table.preferring("customer", ranks).columns(table.what, headers[table.what])
        for table in _OTHER_TABLES
        if table.what in headers
    }


def _joined(
    orders: Orders,
    others: dict[str, Rows],
    options: ReadingOptions,
    keep: Names,
    problems: list[str],
) -> Shop:
    """What is wrong with a file is added to `problems`."""
    sales = count_sales(orders, options.min_gap, options.max_purchases)
    if not len(sales.shop.ids) and not orders.rows.rulings.part:
        raise no_purchase(orders.rows.tally())
    shop = items.with_lines(sales, orders)
    steps: dict[str, Callable[[Shop, Rows], Shop]] = {
        "items": partial(items.with_catalogue, options=options),
        "activity": partial(activity.with_activity, options=options, ordered=orders.ids),
        "offers": partial(offers.with_offers, options=options, ordered=orders.ids),
        "customers": partial(customers.with_traits, options=options, orders=orders),
    }
    for what, rows in others.items():
        with _collected(problems):
            shop = steps[what](shop, rows)
    return shop if problems else customers.with_groups(shop, orders, sales, options, keep)


@contextmanager
def _collected(problems: list[str]) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        problems += error.problems


def _tally(shop: Shop, orders: Orders, others: dict[str, Rows]) -> ShopTally:
    days, amount = shop.purchases.day, shop.purchases.amount
    platforms = {x.platform.name: x.platform for x in orders.layouts if x.platform}
    return ShopTally(
        orders.rows.tally(),
        {name: rows.tally() for name, rows in others.items()},
        list(platforms.values()),
        int(days.min(initial=shop.today)),
        shop.today,
        len(shop.ids),
        len(days),
        None if amount is None else float(amount.sum()),
        shop.currency,
    )
