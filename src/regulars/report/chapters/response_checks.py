"""Whether the offers look random, and how the response was fitted."""

from collections.abc import Iterator

from regulars.phrases import count, listing
from regulars.report import charts
from regulars.report.chapters.response import offer_name
from regulars.report.charts import BLUE, ORANGE, PERCENT, WHOLE, Chart, axis
from regulars.report.formats import Section, Summary, capital, estimate, quantity, share, whole
from regulars.report.parts import Part, Table

_SCORES_DRAWN = 8


def parts(summary: Summary) -> Iterator[Part]:
    response = summary["response"]
    if (balance := response["balance"]) and balance["scores"]:
        yield _balance(balance)
    if response["verdict"] == "unknown":
        return
    if response["offer_shares"]:
        yield _offer_shares(response)
    if len(response["convergence"]) > 1:
        yield _convergence(response)
    yield _fit(response)


def _balance(balance: Section) -> Chart:
    sizes = {name: abs(score) for name, score in balance["scores"].items()}
    names, critical = (
        sorted(sizes, key=lambda name: -sizes[name])[:_SCORES_DRAWN],
        balance["critical"],
    )
    scores = [sizes[name] for name in names]
    colours = [ORANGE if score > critical else BLUE for score in scores]
    return Chart(
        "balance",
        f"Before the offers, the groups already differed in {names[0]}"
        if scores[0] > critical
        else "Before the offers, the groups were alike",
        "The largest differences between customers who got different offers. A bar past the line "
        "is more than chance explains.",
        [charts.ranking(scores, [f"{score:.1f}" for score in scores], colours)],
        axis("Standard errors", range=[0, 1.15 * max(scores[0], critical)]),
        charts.rows("Compared on", [capital(name) for name in names]),
        layout=charts.mark(critical, "Limit"),
    )


def _offer_shares(response: Section) -> Chart:
    by, cells = response["offer_shares"]["by"], response["offer_shares"]["cells"]
    places = [cell["at"] for cell in cells]
    is_curve = all(len(at) == 1 and isinstance(at[0], int | float) for at in places)
    x = [at[0] if is_curve else ", ".join(map(str, at)) for at in places]
    traces = [
        charts.line(
            capital(offer_name(level["offer"], response)),
            x,
            [cell["shares"][k] for cell in cells],
            charts.colour(k),
            charts.dash(k),
            mode="lines" if is_curve else "lines+markers",
        )
        for k, level in enumerate(response["levels"])
    ]
    swing = max(max(trace["y"]) - min(trace["y"]) for trace in traces)
    return Chart(
        "offer_shares",
        f"An offer's share varies by up to {count(100 * swing, 'point')} with {listing(by)}",
        "Who got which offer, as the model fits it.",
        traces,
        axis(by[0], rangemode="normal") if is_curve else charts.categories(listing(by)),
        axis("Share of customers", PERCENT),
    )


def _convergence(response: Section) -> Chart:
    path = response["convergence"]
    return Chart(
        "convergence",
        f"The method stopped after {count(response['iterations'], 'iteration')}",
        "A line that has levelled off has settled on its answer.",
        [charts.line("Sensitivity", list(range(1, len(path) + 1)), path, BLUE)],
        axis("Iteration", WHOLE),
        axis("Sensitivity"),
    )


def _fit(response: Section) -> Table:
    slope = response["sensitivity"]
    ends = ("unbounded" if slope[end] is None else estimate(slope[end]) for end in ("low", "high"))
    rows = [
        ["Method", response["method"]],
        ["Rows", whole(response["rows"])],
        ["Buyers", whole(response["buyers"])],
        ["Sensitivity", estimate(slope["estimate"])],
        ["Its 95% interval", " to ".join(ends)],
        ["Log-likelihood", quantity(response["log_likelihood"])],
    ]
    if lasting := (response.get("purchases") or {}).get("lasting"):
        span = f"{share(lasting['low'], 0)} to {share(lasting['high'], 0)}"
        rows.append(["Added purchases that last", f"{share(lasting['estimate'], 0)} ({span})"])
    for key, label in (("intercepts", "Intercept"), ("coefficients", "Coefficient")):
        rows += [[f"{label}: {name}", estimate(v)] for name, v in response.get(key, {}).items()]
    caption = "Sensitivity is the log-odds of buying per unit of offer."
    return Table("How the response was fitted", [], rows, caption, wide=False)
