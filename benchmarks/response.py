"""The response to offers: accuracy, speed, coverage and the refusal of aimed offers."""

from dataclasses import replace

import numpy as np
import plotly.graph_objects as go
import polars as pl

import regulars
from benchmarks.datasets import REAL_LOGS
from benchmarks.measure import has_data, run_parts, table, timed
from regulars import history
from regulars.options.reading import ReadingOptions
from regulars.options.response import ResponseOptions, ResponseShopOptions
from regulars.pipeline.handover import Tiering
from regulars.pipeline.reading import load_shop
from regulars.pipeline.response import response_shop
from regulars.simulation.response import ResponseDesign, bell, simulate_response
from regulars.simulation.shop import ShopDesign, simulate_shop
from regulars.tables import date_of

METHODS = ("mle", "npm", "em", "naive")
THESIS = {"npm": ("5.7%", 12.0), "em": ("4.0%", 47.5)}
THESIS_SECONDS = {"npm": 63.6, "em": 541.4}


def fit(rows, **options):
    options = {"outcome": "bought", "offer": "offer", "features": ["days_since_purchase"]} | options
    return regulars.fit_response(rows, report=False, **options).summary["response"]


def random_design(rng):
    """The ranges that the thesis's Table B.1 spans."""
    return ResponseDesign(
        intercept=rng.uniform(-1, 1),
        per_day=rng.uniform(-0.1, 0),
        sensitivity=rng.uniform(2, 4),
        shares=tuple(rng.uniform(0.1, 0.9, 3)),
    )


def thesis(given):
    instances, rng = 8 if given.quick else 80, np.random.default_rng(0)
    found = {method: [] for method in METHODS}
    for seed in range(instances):
        design = random_design(rng)
        rows, _ = simulate_response(100_000, seed, design)
        for method in METHODS:
            section = fit(rows, method=method, offer_depends_on=["band"])
            # A missing estimate counts as 0, an error of 100%.
            error = abs((section["sensitivity"]["estimate"] or 0) / design.sensitivity - 1)
            found[method].append((error, section["iterations"]))
    lines = []
    for method, results in found.items():
        error, iterations = np.transpose(results)
        errors = (f"{each(error):.1%}" for each in (np.mean, np.max))
        lines.append([method, *errors, iterations.mean(), *THESIS.get(method, "––")])
    table(
        f"{instances} instances of 100,000 customers: shares 0.1 to 0.9, intercept −1 to 1, "
        "per day −0.1 to 0, sensitivity 2 to 4",
        ["Method", "Mean error", "Largest", "Iterations", "Thesis: error", "Thesis: iterations"],
        lines,
    )


def speed(given):
    rows, _ = simulate_response(100_000, 0, ResponseDesign(whole_days=False))
    lines = []
    for method in METHODS:
        section, seconds = timed(lambda m=method: fit(rows, method=m, offer_depends_on=["band"]), 3)
        lines.append([method, section["iterations"], seconds, THESIS_SECONDS.get(method, "–")])
    header = ["Method", "Iterations", "Seconds, with the interval", "Thesis: seconds"]
    table("`fit_response` on 100,000 rows, no two equal (target for mle: 1 s)", header, lines)

    lines = []
    for size in (20_000, 100_000 if given.quick else 1_000_000):
        shop = read(simulate_shop(ShopDesign(size=size)))
        lines.append([size, len(shop.activity), timed(lambda s=shop: respond(s), 2)[1]])
    header = ["Customers", "Rows of activity", "Seconds"]
    table("The response inside `run`, on a simulated shop with an offer each", header, lines)


def convergence(given):
    rows, truth = simulate_response(100_000)
    figure = go.Figure()
    for method in ("npm", "em"):
        path = fit(rows, method=method, offer_depends_on=["band"])["convergence"]
        figure.add_scatter(x=np.arange(len(path)) + 1, y=path, name=method)
    figure.add_hline(truth["sensitivity"], line_dash="dot", line_width=2, annotation_text="truth")
    plot(figure, given.work / "convergence.html", "Iteration", "Sensitivity")


def curve(given):
    rows, _ = simulate_response(100_000, 0, ResponseDesign(shares=bell))
    figure, lines = go.Figure(), []
    for method in METHODS:
        section = fit(rows, method=method, offer_depends_on=["past_purchases"])
        cells = section["offer_shares"]["cells"]
        at, share = np.transpose([(cell["at"][0], cell["shares"][1]) for cell in cells])
        gap = np.abs(share - bell(at))
        lines.append([method, section["sensitivity"]["estimate"], gap.mean(), gap.max()])
        figure.add_scatter(x=at, y=share, name=method)
    header = ["Method", "Sensitivity (true: 3)", "Mean error of the share", "Largest"]
    table("A bell-shaped offer curve, from 0.1 to 0.8", header, lines)
    figure.add_scatter(x=at, y=bell(at), name="truth", line={"dash": "dot", "color": "black"})
    plot(figure, given.work / "offer-curve.html", "Past purchases", "Share with the offer")


def plot(figure, path, across, up):
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.update_layout(template="simple_white", xaxis_title=across, yaxis_title=up)
    figure.write_html(path)
    print(f"\nPlot: {path}")


def real(given):
    if not has_data(given, "the check on real experiments"):
        return
    mails = pl.read_csv(given.data / "hillstrom/hillstrom.csv.gz", infer_schema_length=None)
    mails = mails.with_columns(offer=(pl.col("segment") != "No E-Mail").cast(pl.Int8))
    dvd = pl.read_csv(given.data / "dvd_coupon/dvd.csv")
    dvd = dvd.with_columns(offer="coupon", bought=(pl.col("buy") == "yes").cast(pl.Int8))
    earlier, thirds = ["recency", "history", "mens", "womens", "newbie"], {0: 1 / 3, 1: 2 / 3}
    lines = []
    for name, rows, features, shares in [
        ("Hillstrom visits", mails.with_columns(bought="visit"), earlier, thirds),
        ("Hillstrom conversions", mails.with_columns(bought="conversion"), earlier, thirds),
        ("DVD coupons", dvd, ["purch", "last"], dict.fromkeys(range(1, 6), 0.2)),
    ]:
        hidden = rows.with_columns(offer=pl.when(pl.col("bought") == 1).then("offer"))
        fits = [
            fit(rows, features=features, randomised=True),
            fit(hidden, features=features, offer_shares=shares),
            fit(hidden, features=features, randomised=True),
        ]
        lines.append([name, *map(spelt, fits)])
    table("Real experiments", ["Data", "Complete", "Hidden, shares given", "Hidden"], lines)
    return


def spelt(section):
    estimate, low, high = (
        "none" if value is None else f"{value:.3f}" for value in section["sensitivity"].values()
    )
    return f"{estimate} ({low} to {high}), {section['verdict']}"


def coverage(given):
    trials, lines = 40 if given.quick else 400, []
    even = ResponseDesign(shares=(0.5,), offer=0.1, sensitivity=5.0, per_day=-0.02)
    for name, size, design, options in [
        ("Complete", 2_000, replace(even, recorded=1.0), {"randomised": True}),
        ("5% of non-buyers", 10_000, replace(even, recorded=0.05), {"randomised": True}),
        ("Shares known", 10_000, even, {"offer_shares": {0: 0.5, 0.1: 0.5}}),
        ("Buyers only", 20_000, ResponseDesign(), {"offer_depends_on": ["band"]}),
    ]:
        fits = [fit(simulate_response(size, seed, design)[0], **options) for seed in range(trials)]
        covered = np.mean([covers(each["sensitivity"], design.sensitivity) for each in fits])
        measured = np.mean([each["verdict"] == "measured" for each in fits])
        lines.append([name, size, f"{covered:.1%}", f"{measured:.1%}"])
    table(f"95% intervals, {trials} tables each", ["Offers", "Rows", "Covered", "Measured"], lines)


def covers(interval, truth):
    low, high = interval["low"], interval["high"]
    return (low is None or low <= truth) and (high is None or truth <= high)


def read(made):
    sides = {name: made.tables.get(name) for name in ("activity", "offers")}
    return load_shop(made.tables["orders"], ReadingOptions(**sides)).shop


def respond(shop):
    """The section of a shop with one tier, whose offers are declared random."""
    one_tier = Tiering(("Member",), lambda _: np.zeros(len(shop.ids), int))
    options = ResponseShopOptions(), ResponseOptions(randomised=True)
    return response_shop(shop, one_tier, *options, 0)[0].summary


def shops(given):
    """Random offers: planted in simulated shops, and made up, so idle, for real ones."""
    trials, rng = 20 if given.quick else 400, np.random.default_rng(0)
    designs = (ShopDesign(size=5_000, seed=seed, brought_forward=0.5) for seed in range(trials))
    fits = [respond(read(simulate_shop(design))) for design in designs]
    lasting = np.mean([covers(each["purchases"]["lasting"], 0.5) for each in fits])
    lines = [["Simulated, 5,000 customers", *judged(fits, 4), f"{lasting:.1%}"]]
    for name in ("Grocery", "Online Retail", "CDNOW") if given.data.exists() else ():
        shop = load_shop(REAL_LOGS[name](given.data), ReadingOptions()).shop
        offers = pl.DataFrame({"customer": np.arange(len(shop.ids)), "day": shop.today - 119})
        draws = (rng.choice([0, 0.1, 0.2], len(offers)) for _ in range(trials))
        fits = [respond(replace(shop, offers=offers.with_columns(offer=o))) for o in draws]
        lines.append([name, *judged(fits, 0), "–"])
    header = ["Shop", "Measured", "Lift covered", "Lasting share covered"]
    table(f"Random offers, {trials} trials each", header, lines)


def judged(fits, truth):
    measured = np.mean([each["verdict"] == "measured" for each in fits])
    covered = np.mean([covers(each["purchases"]["sensitivity"], truth) for each in fits])
    return f"{measured:.1%}", f"{covered:.1%}"


AIMS = {
    "keen customers (their true rate)": pl.col("expected_purchases"),
    "recent buyers": -pl.col("days_since_purchase"),
    "lapsed customers": pl.col("days_since_purchase"),
    "big spenders": pl.col("spend"),
    "large baskets": (pl.col("spend") / pl.col("purchases")).fill_nan(0),
    "active customers": pl.col("reviews") + pl.col("messages"),
    "higher tiers": pl.col("tier"),
}


def aimed(given):
    """`run` on offers that did nothing, were aimed, and are declared random."""
    trials, rng = 1 if given.quick else 5, np.random.default_rng(0)
    lines = []
    for size, lean in [(500, 0.1), (500, 0.3), (5_000, 0.1), (5_000, 0.3)]:
        runs = []
        for seed in range(trials):
            made = simulate_shop(ShopDesign(size=size, seed=seed, coupon="none"))
            shop, truth = read(made), made.customers.sort("customer")
            day = shop.today - 119
            known = history.features(shop, day - 1, 365).with_columns(truth).filter("known")
            for aim in AIMS.values():
                is_aimed = known.select(aim > aim.median()).to_series()
                offer = 0.1 * (rng.random(len(known)) < np.where(is_aimed, 0.5 + lean, 0.5 - lean))
                offers = known.select(customer_id="customer", date=date_of(day), offer=offer)
                options = {"margin": 0.4, "randomised": True, "report": False, "bootstrap": 0}
                runs.append(regulars.run(**made.tables, offers=offers, **options).summary)
        measured = sum(run["response"]["verdict"] == "measured" for run in runs)
        raised = sum(run["rewards"]["recommendation"] == "change" for run in runs)
        lines.append([size, f"{0.5 + lean:.0%} and {0.5 - lean:.0%}", len(runs), measured, raised])
    header = [
        "Customers",
        "Offered, of the aimed and the rest",
        "Runs",
        "Measured",
        "Reward advised",
    ]
    table(f"Idle offers aimed at {', '.join(AIMS)}", header, lines)


if __name__ == "__main__":
    run_parts(__doc__, thesis, speed, convergence, curve, real, coverage, shops, aimed)
