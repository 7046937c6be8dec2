"""Customers who buy so much more than the rest that they are probably businesses."""

import numpy as np

from regulars.arrays import Bools
from regulars.tables import Purchases


def likely_resellers(purchases: Purchases, customers: int) -> Bools:
    """Those with 20 purchases and 3 times the 99th percentile, or 5 and 10 times its spend."""
    count = np.bincount(purchases.customer, minlength=customers)
    likely: Bools = count >= max(20, 3 * np.quantile(count, 0.99, method="lower"))
    if purchases.amount is not None:
        spend = np.bincount(purchases.customer, purchases.amount, customers)
        likely |= (count >= 5) & (spend >= 10 * np.quantile(spend, 0.99, method="lower"))
    return likely & (customers >= 20)
