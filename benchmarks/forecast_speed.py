"""How long the forecast takes, beside lifetimes where that does the same job."""

import tracemalloc
import warnings
from datetime import date, timedelta

import numpy as np
import polars as pl

from benchmarks import datasets, shapes
from benchmarks.measure import table, timed
from regulars.options.forecast import ForecastOptions
from regulars.options.reading import ReadingOptions
from regulars.pipeline.forecast import forecast_shop
from regulars.pipeline.reading import load_shop
from regulars.repurchase import ParetoNBD
from regulars.simulation.repurchase import BuyerDesign, simulate_buyers


def beside_lifetimes(quick):
    """lifetimes gets equal rows grouped as weights, for free. Regulars gets a row a customer."""
    from lifetimes import ParetoNBDFitter

    rows = []
    for size in (100_000,) if quick else (100_000, 1_000_000):
        day = pl.col("date").cast(pl.Int64)
        orders = shapes.orders(size)
        customers = orders.group_by("customer_id").agg(
            frequency=day.n_unique().cast(pl.Int64) - 1,
            recency=day.max() - day.min(),
            age=orders.select(day.max()).item() - day.min(),
        )
        columns = customers.drop("customer_id")
        arrays = [column.to_numpy().astype(float) for column in columns]
        ours, seconds = timed(lambda arrays=arrays: ParetoNBD.fit(*arrays), repeats=5)
        *history, weights = (c.to_numpy() for c in columns.group_by(pl.all()).len().sort(pl.all()))
        np.random.seed(0)  # noqa: NPY002 (lifetimes draws its start from the global generator)
        with warnings.catch_warnings(action="ignore"):
            fit = ParetoNBDFitter().fit
            theirs, slow = timed(lambda f=fit, h=history, w=weights: f(*h, weights=w))
        apart = max(abs(value / theirs.params_[name] - 1) for name, value in ours.params.items())
        rows.append([size, seconds, slow, f"{slow / seconds:.0f}", f"{apart:.0e}"])
    header = ["Customers", "Regulars, s", "lifetimes, s", "Times faster", "Parameters differ by"]
    table("ParetoNBD.fit (target: 100 times; aim: 250 at a million)", header, rows)


def apparel(data):
    """The whole stage, with its backtest and diagnostics, on the example of CLVTools."""
    folder, start = data / "apparel", date(2005, 1, 2)
    traits = pl.read_csv(folder / "apparelStaticCov.csv").rename({"Id": "customer_id"})
    seasons = pl.read_csv(folder / "apparelDynCov.csv.gz").select(
        "High.Season", customer_id="Id", date="Cov.Date"
    )
    rows, names = [], ("Gender", "Channel")
    for weeks, varying in ((104, None), (52, seasons)):
        # CLVTools counts orders of no value too.
        orders, until = datasets.apparel(data).drop("amount"), start + timedelta(weeks=weeks)
        shop = load_shop(orders, ReadingOptions(customers=traits, until=until), names).shop
        options = ForecastOptions(model="pareto-nbd", covariates=names, varying_covariates=varying)
        stage, seconds = timed(lambda s=shop, o=options: forecast_shop(s, o, None, 0), repeats=2)
        in_weeks = np.log(7) * (len(shop.purchases.day) - len(shop.ids))
        effects = ", ".join(
            f"{each['name']} {each['buying']:+.4f} / {each['dropout']:+.4f}"
            for each in stage.summary["covariates"]
        )
        rows.append([weeks, seconds, f"{stage.summary['log_likelihood'] + in_weeks:.3f}", effects])
    header = ["Weeks", "Seconds", "Log-likelihood, in weeks", "Effects on buying / dropout"]
    table("Covariates on the apparel data (target: under 1 s)", header, rows)


def stage(quick):
    """From a shop in memory to its columns and summary. Memory is traced in a second run."""

    def simulated(**design):
        return simulate_buyers(BuyerDesign(size=200_000, days=1095, future=1, **design)).orders

    cases = {f"{size:,}": lambda size=size: shapes.orders(size) for size in (10_000, 1_000_000)}
    if not quick:
        cases["10,000,000"] = lambda: shapes.orders(10_000_000)
        for name in ("5,000 daily buyers", "200,000 over ten years", "200,000 in 100 groups"):
            cases[name] = lambda name=name: shapes.SHAPES[name]()["orders"]
        cases["200,000 with seasons"] = lambda: simulated(peak=2.5)
        cases["200,000 regular buyers"] = lambda: simulated(regularity=3, r=1, alpha=100)
    rows = []
    for name, make in cases.items():
        group = "market" if "groups" in name else None
        shop, row = load_shop(make(), ReadingOptions(), (group,) if group else ()).shop, [name]
        for model in ("pareto-nbd", "auto"):
            row += _cost(shop, ForecastOptions(model=model, group_by=group))
        rows.append(row)
    header = ["Customers", "pareto-nbd, s", "extra MB", "auto, s", "extra MB"]
    table("The forecast stage", header, rows)


def _cost(shop, options):
    _, seconds = timed(lambda: forecast_shop(shop, options, None, 0))
    tracemalloc.start()
    forecast_shop(shop, options, None, 0)
    _, most = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return [seconds, round(most / 1e6)]
