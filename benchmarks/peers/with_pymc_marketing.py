"""From an order file to forecasts with pymc-marketing: python with_pymc_marketing.py IN OUT"""

import sys
import warnings

import pandas as pd
from pymc_marketing import clv

warnings.simplefilter("ignore")
source, target = sys.argv[1:]
orders = pd.read_csv(source, parse_dates=["date"])
amount = "amount" if "amount" in orders else None
customers = clv.rfm_summary(orders, "customer_id", "date", amount)
del orders

model = clv.ParetoNBDModel()
model.fit(customers, method="map", progressbar=False)
customers["p_active"] = model.expected_probability_alive(customers).squeeze().values
customers["expected_purchases"] = model.expected_purchases(customers, future_t=365).squeeze().values
if amount:
    spend = clv.GammaGammaModel()
    repeat = customers[(customers["frequency"] > 0) & (customers["monetary_value"] > 0)]
    spend.fit(repeat, method="map", progressbar=False)
    basket = spend.expected_customer_spend(customers).squeeze().values
    customers["expected_spend"] = customers["expected_purchases"] * basket
customers.filter(regex="customer_id|p_active|expected").to_csv(target, index=False)
print(model.fit_summary().to_dict(), "NaN forecasts:", customers["expected_purchases"].isna().sum())
