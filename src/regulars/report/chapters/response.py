"""How much an offer moves buying."""

from collections.abc import Iterator

from regulars.phrases import count, number
from regulars.report import charts
from regulars.report.charts import BLUE, GREY, INK, ORANGE, PERCENT, Chart, axis
from regulars.report.formats import Section, Summary, capital, reward, share, whole
from regulars.report.parts import Badge, Headline, Part, Table

_BADGES = {
    "measured": Badge("good", "Measured"),
    "model-dependent": Badge("weak", "Model-dependent"),
    "unknown": Badge("none", "Unknown"),
}


def headline(summary: Summary) -> Headline:
    response = summary["response"]
    badge = _BADGES[response["verdict"]]
    if response["verdict"] != "measured":
        return Headline("Not measured", "it takes a randomised test", badge)
    base, point = response["effects"][0], response["effects"][_typical(response)]
    names = (offer_name(each["offer"], response) for each in (base, point))
    return Headline(
        f"{share(base['estimate'])} → {share(point['estimate'])}",
        "buy with {}, and with {}".format(*names),
        badge,
    )


def parts(summary: Summary) -> Iterator[Part]:
    response = summary["response"]
    if response["verdict"] == "unknown":
        return
    yield _curve(response)
    yield _levels(response)
    if len(response["tiers"]) > 1:
        yield _by_tier(response)


def offer_name(offer: float, response: Section) -> str:
    if offer == 0:
        return "no offer"
    return reward(offer) if _is_discount(response) else f"an offer of {number(offer)}"


def _typical(response: Section) -> int:
    """The place of the middle offer, leaving the smallest aside."""
    return (len(response["effects"]) + 1) // 2


def _is_discount(response: Section) -> bool:
    return all(0 <= level["offer"] < 1 for level in response["levels"])


def _hedged(finding: str, response: Section) -> str:
    if response["verdict"] == "measured":
        return capital(finding)
    return f"If the model is right, {finding}"


def _curve(response: Section) -> Chart:
    curve, slope = response["curve"], response["sensitivity"]
    offer, middle, low, high = ([p[k] for p in curve] for k in ("offer", "estimate", "low", "high"))
    colour = BLUE if response["verdict"] == "measured" else ORANGE
    traces = [
        charts.line("Fitted", offer, middle, colour),
        charts.band("95% interval", offer, low, high, colour),
    ]
    if seen := [level for level in response["levels"] if level["rate"]]:
        rates = [level["rate"] for level in seen]
        x, y = [level["offer"] for level in seen], [rate["estimate"] for rate in rates]
        traces.append(charts.dots("Observed", x, y, INK, error_y=charts.whiskers(rates)))
    finding = "the offers may do nothing"
    if (slope["low"] or 0) > 0 or (slope["high"] or 0) < 0:
        finding = (
            f"buying {'rises' if middle[-1] > middle[0] else 'falls'} from {share(middle[0])} to "
            f"{share(middle[-1])} with {offer_name(offer[-1], response)}"
        )
    within = f" within {count(response['window'], 'day')}" if "window" in response else ""
    return Chart(
        "response_curve",
        _hedged(finding, response),
        "The band is the uncertainty of the change from the smallest offer.",
        traces,
        axis("Discount", PERCENT) if _is_discount(response) else axis("Offer", rangemode="normal"),
        axis(f"Share who buy{within}", PERCENT),
        wide=True,
    )


def _levels(response: Section) -> Table:
    levels = response["levels"]
    columns = {
        "Offer": [capital(offer_name(level["offer"], response)) for level in levels],
        "Times recorded": [whole(level["recorded"]) for level in levels],
    }
    caption = "The share who bought is not known, since not every non-buyer's offer was recorded."
    if all(level["rate"] for level in levels):
        columns["Bought"] = [share(level["rate"]["estimate"], 1) for level in levels]
        caption = "The share who bought, beside what the curve says."
    columns["On the curve"] = [share(effect["estimate"], 1) for effect in response["effects"]]
    return Table.of_columns("Offer by offer", columns, caption)


def _by_tier(response: Section) -> Chart:
    tiers, shown = response["tiers"], _typical(response)
    most = max(tiers, key=lambda tier: tier["sensitivity"]["low"])
    least = min(tiers, key=lambda tier: tier["sensitivity"]["high"])
    finding = "no tier is clearly more sensitive than another"
    if most["sensitivity"]["low"] > least["sensitivity"]["high"]:
        finding = f"tier {most['name']} is more sensitive than {least['name']}"
    before, after = ([tier["effects"][k] for tier in tiers] for k in (0, shown))
    names = [capital(offer_name(each[0]["offer"], response)) for each in (before, after)]
    return Chart(
        "response_by_tier",
        _hedged(finding, response),
        "Sensitivity compares the odds of buying. Lines are 95% intervals, and a small tier leans "
        "on the others.",
        [charts.ranges(names[0], before, GREY), charts.ranges(names[1], after, BLUE)],
        axis("Share who buy", PERCENT),
        charts.rows("Tier", [tier["name"] for tier in tiers]),
    )
