"""The history stage: everything known about each customer today."""

import polars as pl

from regulars import history
from regulars.history import buying
from regulars.options.reading import InterestOptions
from regulars.phrases import count
from regulars.pipeline.handover import Stage
from regulars.tables import Shop


def shop_history(shop: Shop, interest: InterestOptions) -> Stage[None]:
    customers = len(shop.ids)
    span = buying.span(shop.purchases, customers).cast(pl.Date)
    table = pl.DataFrame({"first_purchase": span["first"], "last_purchase": span["last"]})
    table = table.with_columns(
        *history.features(shop, shop.today, None, interest).drop("known"),
        *history.rfm(shop.purchases, customers, shop.today),
    )
    return Stage({"answer": f"{count(customers, 'customer')}.", "notes": []}, None, table)
