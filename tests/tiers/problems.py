"""Simulated tables as the arrays that the core takes."""

import numpy as np

from regulars.simulation.tiers import TierDesign, simulate_tiers
from regulars.tiers.customers import Customers
from regulars.tiers.plain import plain_problem


def simulated(min_share=0.05, **design):
    """The table, its plain problem with every column as a feature, and its measures."""
    design = TierDesign(**design)
    table, _ = simulate_tiers(design)
    columns = [column.to_numpy() for column in table.drop("bought")]
    chose = np.unique(table["bought"].to_numpy(), return_inverse=True)[1]
    customers = Customers(columns, chose, np.arange(design.size), design.categories)
    _, problem = plain_problem(customers, range(len(columns)), min_share)
    return table, problem, customers.several(range(len(design.ladder[0])))
