"""Simulated order files of many shapes, written once into the scratch folder."""

from datetime import date

import numpy as np
import polars as pl

from regulars.simulation.shop import ShopDesign, simulate_shop


def orders(size, days=1095, yearly_rate=2.75, spread=0.6, yearly_dropout=2.0, seed=0):
    """Pareto/NBD buyers who join evenly. The defaults give 2.9 orders a customer."""
    rng = np.random.default_rng(seed)
    joined = rng.integers(0, days, size)
    life = np.minimum(
        rng.exponential(365 / rng.gamma(0.7, yearly_dropout / 0.7, size)), days - 1 - joined
    )
    rate = rng.gamma(spread, yearly_rate / 365 / spread, size)
    repeats = np.repeat(np.arange(size), rng.poisson(rate * life))
    who = np.r_[np.arange(size), repeats]
    day = joined[who] + np.r_[np.zeros(size), np.ceil(rng.random(len(repeats)) * life[repeats])]
    amount = rng.gamma(6, (15 / rng.gamma(4, 1, size))[who]).round(2) + 0.01
    first_day = (date(2026, 1, 1) - date(1970, 1, 1)).days - days
    when = pl.Series(day + first_day).cast(pl.Int32).cast(pl.Date)
    return pl.DataFrame({"customer_id": who, "date": when, "amount": amount.round(2)}).sort("date")


def _long_emails():
    number = pl.col("customer_id")
    address = pl.format("customer.{}.{}@Newsletter.Example.com", number.hash(), number)
    return {"orders": orders(300_000).with_columns(customer_id=address)}


def _line_items():
    whole = orders(200_000).with_row_index("order_id")
    lines = pl.concat(
        whole.with_columns(
            item_id=(pl.col("order_id") * 7 + line) % 500, amount=(pl.col("amount") / 4).round(2)
        )
        for line in range(4)
    )
    return {"orders": lines.sample(fraction=1, shuffle=True, seed=0)}


def _dense_friends():
    size, rng = 50_000, np.random.default_rng(0)
    bought = orders(size)
    links = pl.DataFrame(
        {
            "customer_id": np.repeat(np.arange(size), 50),
            "date": bought["date"].sample(50 * size, with_replacement=True, seed=0),
            "other_id": rng.integers(0, size, 50 * size),
        }
    )
    return {"orders": bought, "activity": links.with_columns(action=pl.lit("friend"))}


def _many_groups():
    return {
        "orders": orders(200_000).with_columns(market=pl.format("M{}", pl.col("customer_id") % 100))
    }


SHAPES = {
    "5,000 daily buyers": lambda: {"orders": orders(5000, 730, 200, 4, 0.3)},
    "200,000 over ten years": lambda: {"orders": orders(200_000, 3650, 4, 0.8, 0.5)},
    "300,000 long e-mail ids": _long_emails,
    "200,000, unsorted line items": _line_items,
    "50,000 with 100 friends each": _dense_friends,
    "200,000 in 100 groups": _many_groups,
    "50,000 in xlsx": lambda: {"orders": orders(50_000)},
    "100,000 with activity and a coupon": lambda: simulate_shop(ShopDesign(size=100_000)).tables,
}


def files(work, name, make):
    """The paths of the tables that `make()` gives, by name."""
    folder = work / "".join(c if c.isalnum() else "-" for c in name)
    if not (folder / "complete").exists():
        folder.mkdir(parents=True, exist_ok=True)
        for table, rows in make().items():
            if name.endswith("xlsx"):
                rows.write_excel(folder / f"{table}.xlsx")
            else:
                rows.write_csv(folder / f"{table}.csv")
        (folder / "complete").touch()
    return {path.stem: path for path in folder.glob("*.*")}


def plain(work, size):
    return files(work, f"plain {size}", lambda: {"orders": orders(size)})["orders"]
