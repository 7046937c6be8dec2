"""The response to offers: accuracy, speed, coverage and the refusal of aimed offers."""

from dataclasses import replace

import numpy as np
import plotly.graph_objects as go
import polars as pl

import regulars
from benchmarks.measure import arguments, table, timed
from regulars import history
from regulars.options.reading import ReadingOptions
from regulars.options.response import ResponseOptions, ResponseShopOptions
from regulars.pipeline.handover import Tiering
from regulars.pipeline.reading import load_shop
from regulars.pipeline.response import response_shop
from regulars.simulation.response import ResponseDesign, bell, simulate_response
from regulars.simulation.shop import ShopDesign, simulate_shop

METHODS = ("mle", "npm", "em", "naive")
THESIS = {"npm": ("5.69%", 12.0, 63.6), "em": ("4.03%", 47.5, 541.4)}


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
            options = {"method": method, "offer_depends_on": ["band"]}
            section, seconds = timed(lambda r=rows, o=options: fit(r, **o))
            estimate = section["sensitivity"]["estimate"]
            error = np.nan if estimate is None else abs(estimate / design.sensitivity - 1)
            found[method].append((error, section["iterations"], seconds))
    lines = []
    for method, results in found.items():
        error, iterations, seconds = np.transpose(results)
        errors = (
            f"{np.nanmean(error):.2%}",
            f"{np.nanmedian(error):.2%}",
            int(np.isnan(error).sum()),
        )
        lines.append(
            [method, *errors, iterations.mean(), seconds.mean(), *THESIS.get(method, "–––")]
        )
    table(
        f"{instances} instances of 100,000 customers: shares 0.1 to 0.9, intercept −1 to 1, "
        "per day −0.1 to 0, sensitivity 2 to 4",
        ["Method", "Mean error", "Median", "No estimate", "Iterations", "Seconds"]
        + [f"Thesis: {what}" for what in ("error", "iterations", "seconds")],
        lines,
    )


def speed(given):
    rows, truth = simulate_response(100_000, 0, ResponseDesign(whole_days=False))
    figure, lines = go.Figure(), []
    for method in METHODS:
        section, seconds = timed(lambda m=method: fit(rows, method=m, offer_depends_on=["band"]), 2)
        lines.append([method, section["sensitivity"]["estimate"], section["iterations"], seconds])
        if path := section["convergence"]:
            figure.add_scatter(x=np.arange(len(path)) + 1, y=path, name=method.upper())
    header = ["Method", "Sensitivity (true: 3)", "Iterations", "Seconds, with the interval"]
    table("100,000 rows, no two equal", header, lines)
    figure.add_hline(truth["sensitivity"], line_dash="dot", annotation_text="truth")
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
    if not given.data.exists():
        return print(f"\nNo {given.data}: the real experiments are skipped.")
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
    return None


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


def aimed(given):
    """Offers that do nothing, all declared random."""
    trials, rng = 10 if given.quick else 100, np.random.default_rng(0)
    tables = simulate_shop(ShopDesign(size=10_000, coupon="none")).tables
    shop = load_shop(tables["orders"], ReadingOptions(activity=tables["activity"])).shop
    day = shop.today - 119
    known = history.features(shop, day - 1, 365).with_row_index("customer").filter("known")
    one_tier = Tiering(("Member",), lambda _: np.zeros(len(shop.ids), int))
    aims = {
        "recent buyers": -pl.col("days_since_purchase"),
        "lapsed customers": pl.col("days_since_purchase"),
        "frequent buyers": pl.col("purchases"),
        "big spenders": pl.col("spend"),
        "active customers": pl.col("reviews") + pl.col("messages"),
        "nobody: truly random": pl.col("customer") * 0,
    }
    lines = []
    for name, aim in aims.items():
        chance = np.where(known.select(aim > aim.median()).to_series(), 0.6, 0.4)
        fits = []
        for _ in range(trials * (5 if np.ptp(chance) == 0 else 1)):
            offer = 0.1 * (rng.random(len(chance)) < chance)
            offers = known.select("customer", day=day, offer=offer)
            options = ResponseShopOptions(), ResponseOptions(randomised=True)
            fits.append(
                response_shop(replace(shop, offers=offers), one_tier, *options, 0)[0].summary
            )
        refused = np.mean([each["verdict"] != "measured" for each in fits])
        covered = np.mean([covers(each["sensitivity"], 0) for each in fits])
        lines.append([name, len(fits), f"{refused:.1%}", f"{covered:.1%}"])
    header = ["Aimed at", "Trials", "Not measured", "Interval holds the true 0"]
    table(
        "A simulated shop of 10,000: 60% of the aimed get an offer, and 40% of others",
        header,
        lines,
    )


if __name__ == "__main__":
    given = arguments(__doc__)
    for part in (thesis, speed, curve, real, coverage, aimed):
        if not given.only or part.__name__ in given.only:
            part(given)
