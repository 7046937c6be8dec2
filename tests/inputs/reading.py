"""Short ways to read a shop and look at the result."""

import pytest

from regulars.errors import InputError
from regulars.options.reading import InterestOptions, ReadingOptions
from regulars.pipeline.history import shop_history
from regulars.pipeline.reading import load_shop
from regulars.tables import date_of


def load(orders, keep=(), **options):
    return load_shop(orders, ReadingOptions(**options), keep)


def bought(orders, **options):
    """Each purchase as (customer, ISO date, amount)."""
    shop = load(orders, **options).shop
    made = shop.purchases
    amounts = [None] * len(made.day) if made.amount is None else made.amount.tolist()
    days = [date_of(day).isoformat() for day in made.day]
    return list(zip(shop.ids.gather(made.customer), days, amounts, strict=True))


def history_of(shop, ranking=None):
    return shop_history(shop, InterestOptions(), ranking).columns.insert_column(0, shop.ids)


def history(orders, keep=(), **options):
    return history_of(load(orders, keep, **options).shop)


def refusal(orders, keep=(), **options):
    with pytest.raises(InputError) as raised:
        load(orders, keep, **options)
    return str(raised.value)


def csv(header, *rows):
    return "\n".join([header, *rows]) + "\n"
