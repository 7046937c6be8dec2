"""How social influence moves the best prices: the studies of Rizzo (2015), chapter 4.

    python examples/social_influence.py [page.html]

prints the findings and draws them on one page that works offline. Every tier has the same demand,
so that any difference between their prices is the work of influence.
"""

import sys

import numpy as np
from plotly.subplots import make_subplots
from scipy.optimize import minimize_scalar

from regulars import Scenario, Tier, best_prices

SHAPES = ("linear", "exponential", "logistic")
STRUCTURES = {"nested": "Nested", "vip": "VIP"}
INFLUENCES = np.linspace(0, 0.5, 11)
SHARES = np.linspace(0, 1, 41) ** 2
POWERS = np.linspace(0.1, 0.9, 9)
STRONG = 0.45
COLOURS = ("#0072B2", "#E69F00", "#009E73")
DASHES = ("solid", "dash", "dot")


def best(shares, influence, shape, structure="nested", sigma_power=0.0):
    """The prices that bring the most revenue, in units of 1 / sensitivity."""
    tiers = [
        Tier(name=f"Tier {k}", customers=share, base=1, sensitivity=1, influence=influence)
        for k, share in enumerate(shares, 1)
    ]
    scenario = Scenario(
        structure=structure,
        demand=shape,
        objective="revenue",
        list_price=1,
        price_range=(0, 10),
        sigma_power=sigma_power,
        tier=tiers,
    )
    return best_prices(scenario)


def three_equal_tiers(shape, structure):
    return [best([1, 1, 1], influence, shape, structure) for influence in INFLUENCES]


def revenue(share, sigma_power):
    """Of two tiers with logistic demand, when `share` of the customers are the influencers."""
    return best([1 - share, share], STRONG, "logistic", sigma_power=sigma_power).objective


def best_share(sigma_power):
    search = minimize_scalar(
        lambda share: -revenue(share, sigma_power), bounds=(0, 1), options={"xatol": 0.002}
    )
    return search.x


def draw(plans, ratios, revenues, best_shares):
    titles = [f"{name}, {shape} demand" for name in STRUCTURES.values() for shape in SHAPES]
    titles += ["VIP earns more than nested", "A mix earns most", "Best share of influencers"]
    figure = make_subplots(3, 3, subplot_titles=titles, horizontal_spacing=0.09)

    def plot(row, column, x, lines, x_title, y_title, legend=None):
        for (name, y), colour, dash in zip(lines.items(), COLOURS, DASHES, strict=False):
            style = {"mode": "lines", "line": {"color": colour, "dash": dash}}
            key = {"showlegend": bool(legend), "legend": legend}
            figure.add_scatter(x=x, y=y, name=name, row=row, col=column, **style, **key)
        figure.update_xaxes(title=x_title, row=row, col=column)
        figure.update_yaxes(title=y_title, row=row, col=column)

    for row, structure in enumerate(STRUCTURES, 1):
        for column, shape in enumerate(SHAPES, 1):
            prices = np.transpose([plan.prices for plan in plans[shape, structure]])
            lines = dict(zip(("lowest tier", "middle tier", "top tier"), prices, strict=True))
            legend = "legend" if row == column == 1 else None
            plot(row, column, INFLUENCES, lines, "influence", "best price", legend)
            figure.update_yaxes(rangemode="tozero", matches=f"y{column}", row=row, col=column)
    plot(3, 1, INFLUENCES, ratios, "influence", "VIP ÷ nested revenue", "legend2")
    plot(3, 2, SHARES, {"revenue": revenues}, "share of influencers", "revenue per customer")
    plot(3, 3, POWERS, {"best share": best_shares}, "sigma_power", "share of influencers")
    return figure.update_layout(
        title="The stronger the influence, the less the top tier pays and the more the lowest does",
        template="simple_white",
        height=1050,
        legend={"x": 0.01, "y": 0.79, "yanchor": "bottom"},
        legend2={"x": 0.01, "y": 0.22, "yanchor": "top"},
    )


def main(page="social_influence.html"):
    plans = {(s, t): three_equal_tiers(s, t) for s in SHAPES for t in STRUCTURES}
    ratios = {}
    for shape in SHAPES:
        nested, vip = ([plan.objective for plan in plans[shape, name]] for name in STRUCTURES)
        ratios[shape] = np.divide(vip, nested)
        print(f"VIP ÷ nested revenue at influence 0.5, {shape} demand: {ratios[shape][-1]:.3f}")
    best_shares = [best_share(power) for power in POWERS]
    for power, share in zip(POWERS[::4], best_shares[::4], strict=True):
        print(f"Best share of influencers when sigma_power is {power:.1f}: {share:.2f}")
    draw(plans, ratios, [revenue(share, 0.5) for share in SHARES], best_shares).write_html(page)
    print(f"Wrote {page}.")


if __name__ == "__main__":
    main(*sys.argv[1:2])
