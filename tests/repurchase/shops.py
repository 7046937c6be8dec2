"""Shops for the forecast's tests: the CDNOW sample that lifetimes carries, and simulated ones."""

from datetime import date
from importlib.metadata import distribution

import numpy as np
import polars as pl

from regulars.repurchase.record import Record
from regulars.simulation.repurchase import BuyerDesign, simulate_buyers
from regulars.tables import day_of

CDNOW_CUTOFF = date(1997, 9, 30)


def cdnow_orders():
    path = distribution("lifetimes").locate_file("lifetimes/datasets/CDNOW_sample.txt")
    rows = [line.split() for line in path.read_text().splitlines()]
    return pl.DataFrame(rows, ["_", "customer_id", "date", "cds", "amount"], orient="row").select(
        "customer_id", pl.col("date").str.to_date("%Y%m%d"), pl.col("amount").cast(pl.Float64)
    )


def record_of(orders, last_day, **evidence):
    days = orders.filter(pl.col("date") <= last_day).group_by("customer_id", "date").sum()
    days = days.sort("customer_id", "date")
    customer = days["customer_id"].rank("dense").to_numpy().astype(np.int64) - 1
    day = days["date"].cast(pl.Int64).to_numpy()
    return Record(day_of(last_day), customer, day, days["amount"].to_numpy(), **evidence)


def simulated(**design):
    """The simulated buyers, and the record of them."""
    design = BuyerDesign(**design)
    shop = simulate_buyers(design)
    return shop, record_of(shop.orders, design.last_day, pause=design.min_gap)


def later_purchases(shop):
    """Each customer's purchase days after the history, in the order of their ids."""
    days = shop.later_orders.group_by("customer_id").agg(days=pl.col("date").n_unique())
    known = shop.truth.join(days, "customer_id", "left", maintain_order="left")
    return known["days"].fill_null(0).cast(pl.Int64).to_numpy()


def columns_of(record, unit=1):
    return (
        record.counts - 1,
        (record.last - record.first) / unit,
        (record.today - record.first) / unit,
    )
