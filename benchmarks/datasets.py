"""The public purchase logs, in plain columns: customer_id, date and, where there is one, amount.

docs/benchmarks.md credits each data set and gives the folder's layout.
"""

import gzip

import polars as pl


def cdnow(data):
    lines = gzip.decompress((data / "cdnow/CDNOW_master.txt.gz").read_bytes()).decode().splitlines()
    rows = pl.DataFrame(
        [line.split() for line in lines[1:]], ["customer_id", "date", "cds", "amount"], orient="row"
    )
    return rows.select(
        "customer_id", pl.col("date").str.to_date("%Y%m%d"), pl.col("amount").cast(pl.Float64)
    )


def grocery(data):
    rows = pl.read_csv(data / "grocery/groceryElog.csv", infer_schema=False)
    return rows.select(customer_id="cust", date=pl.col("date").str.to_date())


def online_retail(data):
    """Sales lines only: no returns and no guests."""
    rows = pl.read_csv(data / "online_retail/online_retail.csv.gz", infer_schema=False)
    return rows.select(
        customer_id="CustomerID",
        date=pl.col("InvoiceDate").str.head(10).str.to_date(),
        amount=pl.col("Quantity").cast(pl.Float64) * pl.col("UnitPrice").cast(pl.Float64),
    ).filter(pl.col("customer_id").is_not_null() & (pl.col("amount") > 0))


def ciao(data):
    """Review days, which stand in for purchases."""
    rows = pl.read_csv(data / "ciao/ratings.csv.gz", infer_schema=False)
    return rows.select(customer_id="user", date=pl.col("date").str.to_date())


def apparel(data):
    """Simulated by the authors of CLVTools."""
    rows = pl.read_csv(data / "apparel/apparelTrans.csv", infer_schema=False)
    return rows.select(
        customer_id="Id", date=pl.col("Date").str.to_date(), amount=pl.col("Price").cast(pl.Float64)
    )


REAL_LOGS = {"CDNOW": cdnow, "Grocery": grocery, "Online Retail": online_retail, "Ciao": ciao}
