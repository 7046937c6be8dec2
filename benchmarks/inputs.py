"""Reading orders and summarising each customer, beside pandas and lifetimes."""

import sys

import polars as pl

import regulars
from benchmarks import datasets, shapes
from benchmarks.measure import has_data, process, run_parts, table

# Each runs in a process of its own, and prints its seconds without those of the imports.
OURS = """
import sys, time, regulars.pipeline.history
from regulars import build_history
start = time.perf_counter()
build_history(**dict(word.split("=", 1) for word in sys.argv[1:]))
print(time.perf_counter() - start)
"""
PEER = """
import sys, time, warnings, pandas, lifetimes.utils
warnings.simplefilter("ignore")
start = time.perf_counter()
orders = pandas.read_csv(sys.argv[1], parse_dates=["date"])
lifetimes.utils.summary_data_from_transaction_data(orders, "customer_id", "date", "amount")
print(time.perf_counter() - start)
"""


def measured(script, *words, repeats):
    runs = [process(sys.executable, "-c", script, *words) for _ in range(repeats)]
    return min((float(run.output), run.gigabytes) for run in runs)


def speed(given):
    size, repeats = (100_000, 1) if given.quick else (1_000_000, 3)
    files = {f"{size:,} customers": {"orders": shapes.plain(given.work, size)}}
    if not given.quick:
        files |= {
            name: shapes.files(given.work, name, make) for name, make in shapes.SHAPES.items()
        }
    rows = []
    for name, paths in files.items():
        ours = measured(OURS, *(f"{what}={path}" for what, path in paths.items()), repeats=repeats)
        peer = ("–", "–", "–")
        if len(paths) == 1 and paths["orders"].suffix == ".csv":
            theirs = measured(PEER, paths["orders"], repeats=min(repeats, 2))
            peer = (*theirs, theirs[0] / ours[0])
        rows.append([name, *ours, *peer])
    header = [
        "Simulated shop",
        "build_history s",
        "GB",
        "pandas + lifetimes s",
        "GB",
        "Times faster",
    ]
    table("From file to one row per customer (target: faster than the peer)", header, rows)


def agreement(given):
    if not has_data(given, "the agreement with lifetimes"):
        return
    from lifetimes.utils import summary_data_from_transaction_data

    rows = []
    for name, read in datasets.REAL_LOGS.items():
        orders = read(given.data)
        paid = orders.filter(pl.col("amount") > 0) if "amount" in orders.columns else orders
        theirs = summary_data_from_transaction_data(paid.to_pandas(), "customer_id", "date")
        ours = regulars.build_history(orders).customers.select(
            customer_id="customer",
            frequency=pl.col("purchases") - 1.0,
            recency=(pl.col("last_purchase") - pl.col("first_purchase")).dt.total_days() * 1.0,
            T=pl.col("days_since_first_purchase") * 1.0,
        )
        equal = ours.join(pl.from_pandas(theirs.reset_index()), ours.columns).height
        rows.append([name, orders.height, len(theirs), ours.height, equal])
    header = ["Log", "Rows", "Customers in lifetimes", "In Regulars", "Equal in both"]
    table("Frequency, recency and age", header, rows)
    raw = regulars.build_history(given.data / "online_retail/online_retail.csv.gz")
    print(f"\n{raw.summary['input']['answer']}")


if __name__ == "__main__":
    run_parts(__doc__, speed, agreement)
