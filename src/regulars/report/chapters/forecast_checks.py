"""The forecast's diagnostics and parameters."""

from collections.abc import Iterator
from itertools import pairwise

from regulars.phrases import count
from regulars.report import charts
from regulars.report.charts import BLUE, INK, PERCENT, SLATE, WHOLE, Chart, axis, bars, line
from regulars.report.formats import Section, Summary, estimate, quantity, ratio, share, whole
from regulars.report.parts import Part, Table

_PARAMETERS = {
    "r": "Shape of the purchase rates",
    "alpha": "Scale of the purchase rates, in days",
    "s": "Shape of the dropout rates",
    "beta": "Scale of the dropout rates",
    "a": "Shape of the chances of leaving after a purchase",
    "b": "With a, their second shape; with s, how dropout rises with age",
    "activity_r": "Shape of the activity rates",
    "activity_alpha": "Scale of the activity rates, in days",
}
_CORRECTIONS = {
    "momentum": "Correction for momentum\nBuying lately against what the model expected",
    "habit": "Correction for habit\nThe customer's own recent rate",
}
_SPEND_PARAMETERS = {
    "p": "Shape of a customer's amounts",
    "q": "Shape of the customers' mean amounts",
    "gamma": "Scale of the amounts",
}


def parts(summary: Summary) -> Iterator[Part]:
    forecast = summary["forecast"]
    checks = forecast.get("diagnostics") or {}
    drawings = {
        "tracking": (_weekly, _cumulative),
        "by_frequency": (_by_frequency,),
        "frequency": (_frequency,),
        "gaps": (_gaps,),
        "rates": (_purchase_rates, _dropout_rates),
    }
    for name, draws in drawings.items():
        if checks.get(name):
            yield from (draw(checks[name]) for draw in draws)
    if len(checks.get("stability", ())) > 1:
        yield _stability(checks["stability"], forecast["horizon"])
    yield _parameters(forecast)
    if len(forecast.get("members", ())) > 1 or forecast.get("correction"):
        yield _blend(forecast["members"], forecast["correction"])
    if effects := forecast.get("covariates"):
        yield _covariates(effects)


def _tracking(tracking: Section, prefix: str, name: str, title: str, y: str) -> Chart:
    start, held_out = tracking["start"], tracking["start"][tracking["calibration_weeks"] :]
    return Chart(
        name,
        title,
        "The model saw the weeks before the cut-off. After it, only customers known by then count.",
        [
            line("Actual", start, tracking[f"{prefix}actual"], INK),
            line("Model", start, tracking[f"{prefix}fitted"], BLUE, "dash"),
        ],
        charts.dates("Week"),
        axis(y, WHOLE),
        layout=charts.mark(held_out[0], "Cut-off") if held_out else {},
    )


def _weekly(tracking: Section) -> Chart:
    pairs = zip(tracking["actual"], tracking["fitted"], strict=True)
    miss = ratio(sum(abs(actual - fitted) for actual, fitted in pairs), sum(tracking["actual"]))
    title = f"Week by week, the model is off by {share(miss, 0)} on average"
    return _tracking(tracking, "", "weekly_tracking", title, "Repeat purchases a week")


def _cumulative(tracking: Section) -> Chart:
    actual, fitted = (max(tracking[f"cumulative_{n}"], default=0) for n in ("actual", "fitted"))
    title = f"In all, it expects {count(fitted, 'repeat purchase')} against {whole(actual)}"
    return _tracking(tracking, "cumulative_", "cumulative_tracking", title, "Running total")


def _or_more(counts: list[int]) -> list[str]:
    """The last bar holds everyone beyond it."""
    return [*map(str, counts[:-1]), f"{counts[-1]}+"]


def _by_frequency(groups: Section) -> Chart:
    x, actual, expected = _or_more(groups["repeat_purchases"]), groups["actual"], groups["expected"]
    return Chart(
        "holdout_by_frequency",
        f"The keenest buyers went on to make {quantity(actual[-1])} purchases each, against "
        f"{quantity(expected[-1])} expected",
        "Purchases after the backtest's cut-off, by how often a customer had bought before it.",
        [bars("Actual", x, actual, SLATE), bars("Model", x, expected, BLUE)],
        charts.categories("Repeat purchases before the cut-off"),
        axis("Mean purchases after it"),
    )


def _frequency(counts: Section) -> Chart:
    x, actual, fitted = _or_more(counts["repeat_purchases"]), counts["actual"], counts["fitted"]
    return Chart(
        "frequency",
        f"{count(actual[0], 'customer')} bought only once; the model expects {whole(fitted[0])}",
        "Bars of like height show that the model reproduces how often customers have bought.",
        [bars("Actual", x, actual, SLATE), bars("Model", x, fitted, BLUE)],
        charts.categories("Repeat purchases"),
        axis("Customers", WHOLE),
    )


def _gaps(gaps: Section) -> Chart:
    return Chart(
        "gaps",
        f"Half of repeat purchases come within {count(gaps['median'], 'day')} of the one before",
        "A hump away from zero marks regular buyers. The last bar holds all the longer gaps.",
        [bars("Gaps", gaps["days"], gaps["count"], BLUE, offset=0, width=0.9 * gaps["width"])],
        axis("Days between purchases", WHOLE),
        axis("Repeat purchases", WHOLE),
    )


def _spread(name: str, title: str, caption: str, spread: Section, x: charts.Spec) -> Chart:
    middles = [(low + high) / 2 for low, high in pairwise(spread["edges"])]
    trace = bars("Customers", middles, spread["share"], BLUE)
    y = axis("Share of customers", PERCENT)
    return Chart(name, title, caption, [trace], x, y, layout={"bargap": 0.1})


def _purchase_rates(rates: Section) -> Chart:
    spread = rates["purchases_a_year"]
    low, high = (quantity(spread["percentiles"][end]) for end in ("10", "90"))
    return _spread(
        "purchase_rates",
        f"Most customers buy {low} to {high} times a year",
        "The fitted spread of purchase rates while active. Eight in ten are in that range.",
        spread,
        axis("Purchases a year while active"),
    )


def _dropout_rates(rates: Section) -> Chart:
    spread = rates["dropout"]
    when = "after each purchase" if spread["per"] == "purchase" else "in the first year"
    return _spread(
        "dropout_rates",
        f"The mean chance of leaving {when} is {share(spread['mean'])}",
        "The fitted spread of dropout among new customers.",
        spread,
        axis(f"Chance of leaving {when}", PERCENT),
    )


def _stability(fits: list[Section], horizon: int) -> Chart:
    values = [fit["new_customer_purchases"] for fit in fits]
    sizes, labels = [whole(fit["customers"]) for fit in fits], [quantity(v) for v in values]
    return Chart(
        "sample_stability",
        f"Across sample sizes, a new customer makes {quantity(min(values))} to "
        f"{quantity(max(values))} repeat purchases",
        "The leading model refitted to random samples. Level bars show that there is enough data.",
        [bars("Purchases", sizes, values, BLUE, **charts.labelled(labels))],
        charts.categories("Customers in the sample"),
        axis(f"Purchases in {count(horizon, 'day')}"),
    )


def _parameters(forecast: Section) -> Table:
    errors = forecast.get("standard_errors") or {}
    rows = [
        [name, _PARAMETERS[name], estimate(value, errors.get(name))]
        for name, value in forecast["params"].items()
    ]
    rows += [
        [name, _SPEND_PARAMETERS[name], estimate(value)]
        for name, value in (forecast["spend_params"] or {}).items()
    ]
    if (fit := forecast.get("log_likelihood")) is not None:
        rows.append(["", "Log-likelihood", quantity(fit)])
    return Table(
        f"Parameters of the model ({forecast['model']})",
        ["Name", "Meaning", "Estimate"],
        rows,
        "± gives a standard error. Where models are combined, these are the leading one's.",
        wide=False,
        labels=2,
    )


def _blend(members: list[Section], correction: Section | None) -> Table:
    rows = []
    for member in members:
        values = ", ".join(f"{name} {estimate(v)}" for name, v in member["params"].items())
        rows.append([f"{member['name']}\n{values}", share(member["weight"], 0)])
    if correction:
        rows += [[label, share(correction[key], 0)] for key, label in _CORRECTIONS.items()]
    return Table(
        "What the forecast is made of",
        ["Part", "Weight"],
        rows,
        "Weights come from backtests. The models' add up to 100%, and any correction comes on top.",
        wide=False,
    )


def _covariates(effects: list[Section]) -> Table:
    return Table(
        "Effects of the covariates",
        ["Covariate", "On buying", "On dropout"],
        [
            [e["name"], *(estimate(e[on], e[f"{on}_error"]) for on in ("buying", "dropout"))]
            for e in effects
        ],
        "The change in the logarithm of the rate for one unit more, ± its standard error.",
        wide=False,
    )
