"""What has happened since an earlier run."""

from collections.abc import Iterator

from regulars.phrases import count
from regulars.report import charts
from regulars.report.chapters.tiers import moves
from regulars.report.charts import BLUE, INK, WHOLE, Chart, axis, line
from regulars.report.formats import Section, Summary, day, whole
from regulars.report.parts import Badge, Fact, Facts, Headline, Part

_EVENTS = {
    "new_customers": "New customers",
    "went_quiet": "Went quiet",
    "came_back": "Came back",
    "moved_up": "Moved up a tier",
    "moved_down": "Moved down a tier",
}


def headline(summary: Summary) -> Headline:
    changes = summary["changes"]
    badge = Badge("none", "No forecast to check")
    if outcome := changes.get("forecast"):
        held = outcome["low"] <= outcome["actual"] <= outcome["high"]
        badge = Badge("good", "Its forecast held") if held else Badge("weak", "Its forecast missed")
    return Headline(
        f"{whole(changes['went_quiet'])} went quiet", f"since {day(changes['since'])}", badge
    )


def parts(summary: Summary) -> Iterator[Part]:
    changes = summary["changes"]
    yield Facts([Fact(whole(changes[k]), label) for k, label in _EVENTS.items() if k in changes])
    if outcome := changes.get("forecast"):
        yield _outcome(outcome, changes["since"])
    if moved := changes.get("moves"):
        yield moves(
            "Who moved tier", "Earlier tier", moved["from"], moved["to"], moved["customers"]
        )


def _outcome(outcome: Section, since: str) -> Chart:
    running = {name: [0, *values] for name, values in outcome["running"].items()}
    days = running["days"]
    return Chart(
        "earlier_forecast",
        f"The earlier run expected {count(outcome['forecast'], 'purchase')}, and "
        f"{whole(outcome['actual'])} came",
        "Only the customers whom that run knew are counted.",
        [
            line("Actual", days, running["actual"], INK),
            line("Forecast", days, running["forecast"], BLUE, "dash"),
            charts.band("90% interval", days, running["low"], running["high"], BLUE),
        ],
        axis(f"Days since {day(since)}", WHOLE),
        axis("Purchases so far", WHOLE),
    )
