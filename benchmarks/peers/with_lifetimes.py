"""From an order file to forecasts with lifetimes, at its best: python with_lifetimes.py IN OUT

Equal customers are grouped as weights for the fit and scored once, and the fit is seeded.
"""

import sys
import warnings

import numpy as np
import pandas as pd
from lifetimes import GammaGammaFitter, ParetoNBDFitter
from lifetimes.utils import ConvergenceError, summary_data_from_transaction_data

warnings.simplefilter("ignore")
source, target = sys.argv[1:]
orders = (pd.read_excel if source.endswith(".xlsx") else pd.read_csv)(source, parse_dates=["date"])
amount = "amount" if "amount" in orders else None
customers = summary_data_from_transaction_data(orders, "customer_id", "date", amount)
del orders

keys = ["frequency", "recency", "T"]
rows = customers.groupby(keys).size().rename("weight").reset_index()
history = [rows[key] for key in keys]
np.random.seed(0)  # noqa: NPY002 (lifetimes draws its start from the global generator)
model = ParetoNBDFitter().fit(*history, weights=rows["weight"])
rows["p_active"] = model.conditional_probability_alive(*history)
rows["expected_purchases"] = model.conditional_expected_number_of_purchases_up_to_time(
    365, *history
)
customers = customers.reset_index().merge(rows, on=keys)

if amount:
    repeat = customers[(customers["frequency"] > 0) & (customers["monetary_value"] > 0)]
    try:
        spend = GammaGammaFitter().fit(repeat["frequency"], repeat["monetary_value"])
        basket = spend.conditional_expected_average_profit(
            customers["frequency"], customers["monetary_value"]
        )
    except ConvergenceError:
        basket = repeat["monetary_value"].mean()
    customers["expected_spend"] = customers["expected_purchases"] * basket
customers.filter(regex="customer_id|p_active|expected").to_csv(target, index=False)
print(model.params_.to_dict(), "NaN forecasts:", customers["expected_purchases"].isna().sum())
