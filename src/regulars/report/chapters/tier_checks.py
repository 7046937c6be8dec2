"""The ladder's evidence on held-out customers, its stability and its coefficients."""

from collections.abc import Iterator

from regulars.phrases import count, listing
from regulars.report import charts
from regulars.report.charts import BLUE, PALE, PERCENT, Chart, axis, line
from regulars.report.formats import Section, Summary, estimate, fixed, quantity, share, whole
from regulars.report.parts import Part, Table

_TERMS_DRAWN = 8
_COUNTS = ("true_positives", "false_positives", "false_negatives", "true_negatives")


def parts(summary: Summary) -> Iterator[Part]:
    tiers = summary["tiers"]
    if "raw" not in tiers:
        return
    names = [rung["name"] for rung in tiers["ladder"]]
    if (stability := tiers.get("stability")) and stability["thresholds"]:
        yield _thresholds(stability)
    if evidence := tiers.get("evidence"):
        yield from _held_out(evidence, names)
    for category in tiers["categories"] or [None]:
        yield _coefficients(tiers, names, category)
    if not tiers["categories"] and any(
        c["quantiles"] and c["spread"] for c in tiers["coefficients"]
    ):
        yield _effects(tiers["coefficients"], names)
    yield _fit(tiers)


def _held_out(evidence: Section, names: list[str]) -> Iterator[Part]:
    by_tier = evidence["tiers"] if len(evidence["tiers"]) > 1 else []
    groups = [evidence | {"name": "Everyone"}, *by_tier]
    colours = {name: charts.colour(place) for place, name in enumerate(names)}
    styles = [(charts.INK, "solid")]
    styles += [
        (colours.get(tier["name"], PALE), charts.dash(1 + k)) for k, tier in enumerate(by_tier)
    ]
    yield _baselines(evidence)
    if len(evidence["by_number_of_tiers"]) > 2:
        yield _number_of_tiers(evidence["by_number_of_tiers"])
    if evidence["auc"] is not None:
        yield _roc(groups, styles)
    yield _calibration(groups, styles)
    yield _scores(groups)
    yield _confusion(groups, evidence["cutoff"])
    if choices := evidence.get("choices"):
        pairs = zip(choices["names"], choices["actual_by_likeliest"], strict=True)
        yield Table(
            "What held-out customers chose, against their likeliest choice",
            ["Chose", *(f"Likeliest: {name}" for name in choices["names"])],
            [[name, *map(whole, row)] for name, row in pairs],
        )


def _baselines(evidence: Section) -> Chart:
    models = evidence["models"]
    losses = [model["log_loss"] for model in models]
    best = models[losses.index(min(losses))]
    return Chart(
        "tier_baselines",
        f"Lowest error on held-out customers: {best['label'].lower()}",
        f"Each model learnt from {count(evidence['trained_on'], 'customer')} and was judged on "
        f"{whole(evidence['customers'])} others. Shorter is better.",
        [charts.ranking(losses, [fixed(x) for x in losses], [BLUE, *[PALE] * (len(losses) - 1)])],
        axis("Log loss"),
        charts.rows("Model", [model["label"] for model in models]),
    )


def _number_of_tiers(tried: list[Section]) -> Chart:
    sizes, gains = ([each[key] for each in tried] for key in ("tiers", "gain"))
    best = sizes[gains.index(max(gains))]
    return Chart(
        "number_of_tiers",
        f"Held-out customers are best foretold with {count(best, 'tier')}",
        "A small gain does not justify another tier.",
        [charts.bars("Gain", [str(size) for size in sizes], gains, BLUE)],
        charts.categories("Number of tiers"),
        axis("Log-likelihood over one tier"),
    )


def _roc(groups: list[Section], styles: list[tuple[str, str]]) -> Chart:
    curves = [(group["name"], group["models"][0]["roc"]) for group in groups]
    return Chart(
        "roc",
        f"A buyer is ranked above a non-buyer {share(groups[0]['auc'], 0)} of the time",
        "ROC curves on held-out customers. That share is the area under the curve (AUC).",
        [
            line(name, roc["false_positive_rate"], roc["true_positive_rate"], *style)
            for (name, roc), style in zip(curves, styles, strict=True)
        ]
        + [charts.diagonal("Guessing")],
        axis("Non-buyers picked", PERCENT),
        axis("Buyers picked", PERCENT),
        layout={"hovermode": "closest"},
    )


def _calibration(groups: list[Section], styles: list[tuple[str, str]]) -> Chart:
    bins = [group["calibration"] for group in groups]
    gap = max(abs(a - b) for a, b in zip(bins[0]["predicted"], bins[0]["observed"], strict=True))
    top = max(max(each["predicted"]) for each in bins)
    return Chart(
        "calibration",
        f"Overall, stated chances are within {count(max(100 * gap, 1), 'point')} of what happened",
        "Held-out customers in bins of their chance of buying. The diagonal is a perfect match.",
        [
            line(group["name"], each["predicted"], each["observed"], *style)
            for group, each, style in zip(groups, bins, styles, strict=True)
        ]
        + [charts.diagonal("Exact", top)],
        axis("Stated chance of buying", PERCENT),
        axis("Share who bought", PERCENT),
        layout={"hovermode": "closest"},
    )


def _scores(groups: list[Section]) -> Table:
    return Table(
        "The ladder beside the baselines",
        ["Model", *(group["name"] for group in groups)],
        [
            [models[0]["label"], *(f"{fixed(m['auc'])}\n{fixed(m['log_loss'])}" for m in models)]
            for models in zip(*(group["models"] for group in groups), strict=True)
        ],
        "AUC (higher is better) above log loss (lower is better), on held-out customers.",
    )


def _confusion(groups: list[Section], cutoff: float) -> Table:
    return Table(
        f"Who is picked as a buyer at a chance of {share(cutoff)} or more",
        [
            "Held out",
            "Picked, bought",
            "Picked, did not",
            "Missed buyers",
            "Rightly left",
            "Accuracy",
            "Precision",
            "Recall",
        ],
        [
            [
                group["name"],
                *(whole(group["confusion"][key]) for key in _COUNTS),
                *(
                    share(group["confusion"][k], 0)
                    for k in ("accuracy", "precision", "sensitivity")
                ),
            ]
            for group in groups
        ],
        "The confusion matrix. Choose another chance with --cutoff.",
    )


def _thresholds(stability: Section) -> Table:
    def least(value: float | None) -> str:
        return "none" if value is None else f"{value:,.12g}"

    def commonest(found: Section) -> str:
        pairs = sorted(zip(found["values"], found["shares"], strict=True), key=lambda p: -p[1])
        values = [f"{least(value)} ({share(part, 0)})" for value, part in pairs[:4]]
        return ", ".join(values) or "other points each time"

    return Table(
        f"On resampled data, {share(stability['same_tier'])} of customers keep their tier",
        ["Tier", "Measure", "Chosen minimum", "Most often found"],
        [
            [found["tier"], found["measure"], least(found["chosen"]), commonest(found)]
            for found in stability["thresholds"]
        ],
        f"The ladder was found again in {count(stability['resamples'], 'bootstrap resample')}, and "
        f"was the very same in {share(stability['same_ladder'], 0)} of them.",
        wide=False,
        labels=4,
    )


def _coefficients(tiers: Section, names: list[str], category: str | None) -> Table:
    terms: dict[str, list[str]] = {}
    for each in tiers["coefficients"]:
        if each["category"] == category:
            cell = estimate(each["estimate"], each["standard_error"])
            terms.setdefault(each["term"], []).append(cell)
    searched = tiers["standard_errors"] == "include the search"
    return Table(
        "Each tier's model of buying" + (f" {category}" if category else ""),
        ["Term", *names],
        [[term, *cells] for term, cells in terms.items()],
        "Log-odds for one unit of each term, ± a standard error that "
        + ("includes the search for the ladder." if searched else "takes the ladder as given."),
    )


def _effects(coefficients: list[Section], names: list[str]) -> Chart:
    effects: dict[str, list[Section]] = {}
    for each in coefficients:
        if spread := each["spread"]:
            low, _, middle, _, high = (spread * value for value in each["quantiles"])
            interval = {"estimate": middle, "low": low, "high": high}
            effects.setdefault(each["term"], []).append(interval)
    terms = sorted(effects, key=lambda term: -max(abs(e["estimate"]) for e in effects[term]))
    terms = terms[:_TERMS_DRAWN]
    return Chart(
        "coefficients",
        f"The term with most weight is {terms[0]}",
        "Medians and the middle 90% over the bootstrap resamples. Terms of one feature can offset "
        "each other.",
        [
            charts.ranges(
                name,
                [effects[term][place] for term in terms],
                charts.colour(place),
                shift=0.7 * ((place + 0.5) / len(names) - 0.5),
            )
            for place, name in enumerate(names)
        ],
        axis("Log-odds per standard deviation", zeroline=True),
        charts.rows("Term", terms),
    )


def _fit(tiers: Section) -> Table:
    rows = [
        ["Customers fitted on", whole(tiers["fitted_customers"])],
        ["Rule and solver", f"{tiers['rule']}, {tiers['solver']}"],
        ["Optimality", tiers["optimality"]],
        ["Log-likelihood", quantity(tiers["log_likelihood"])],
    ]
    if gain := tiers.get("difference"):
        ends = f"{fixed(gain['low'], 1)} to {fixed(gain['high'], 1)}"
        rows.append(["Held-out gain over one model", f"{fixed(gain['gain'], 1)} ({ends})"])
    if rounding := tiers.get("rounding"):
        rows.append(["Log-likelihood lost to rounding", fixed(rounding["log_likelihood_cost"], 1)])
        rows.append(["Customers moved by rounding", share(rounding["share_moved"])])
    dropped = tiers["features"].get("dropped")
    caption = f"Features that added nothing: {listing(dropped)}." if dropped else ""
    return Table("How the ladder was fitted", [], rows, caption, wide=False)
