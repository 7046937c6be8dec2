"""The best ladder by trying every one, sharing no code with the product."""

import itertools
import math
from functools import cache

import numpy as np
from scipy.special import log_softmax


def logit_log_likelihood(x, chose):
    """The maximum, by Newton's method with step halving. `chose` counts from 0."""
    y = chose[:, None] == np.unique(chose)
    beta = np.zeros((x.shape[1], y.shape[1]))
    logs = log_softmax(x @ beta, axis=1)
    for _ in range(100):
        p = np.exp(logs)
        curvature = p[:, :, None] * (np.eye(y.shape[1]) - p[:, None])
        products = (x[:, :, None] * x[:, None]).reshape(len(x), -1).T @ curvature.reshape(
            len(x), -1
        )
        information = products.reshape(*[len(beta)] * 2, *curvature.shape[1:]).swapaxes(1, 2)
        slope = (x.T @ (y - p)).ravel()
        step = np.linalg.lstsq(information.reshape(beta.size, -1), slope, rcond=1e-13)[0]
        if slope @ step < 1e-9:
            break
        step = step.reshape(beta.shape)
        while (reached := log_softmax(x @ (beta + step), axis=1))[y].sum() < logs[y].sum() - 1e-9:
            step /= 2
        beta, logs = beta + step, reached
    return logs[y].sum()


def best_log_likelihood(table, by, tiers, min_share=0.05):
    """Every column but `bought` is a feature."""
    x = np.column_stack([np.ones(len(table)), table.drop("bought").to_numpy()])
    chose = np.unique(table["bought"].to_numpy(), return_inverse=True)[1]
    measures, least = table.select(by).to_numpy(), math.ceil(min_share * len(x) - 1e-9)
    corners = list(itertools.product(*(np.unique(column) for column in measures.T)))
    reaches = {corner: (measures >= corner).all(axis=1) for corner in corners}
    reaches[None] = np.zeros(len(x), dtype=bool)

    @cache
    def tier(lower, upper):
        among = reaches[lower] & ~reaches[upper]
        return logit_log_likelihood(x[among], chose[among]) if among.sum() >= least else -np.inf

    def ladders(chain):
        if len(chain) == tiers:
            yield (*chain, None)
            return
        for corner in corners:
            if all(np.greater_equal(corner, chain[-1])) and tier(chain[-1], corner) > -np.inf:
                yield from ladders((*chain, corner))

    totals = (sum(map(tier, ladder, ladder[1:])) for ladder in ladders((corners[0],)))
    return max(totals, default=-np.inf)
