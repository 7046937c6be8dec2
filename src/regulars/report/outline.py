"""Which answers and chapters a summary gives, and in what order."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from regulars.phrases import count
from regulars.report.chapters import (
    changes,
    customers,
    data,
    experiment,
    forecast,
    forecast_checks,
    response,
    response_checks,
    rewards,
    tier_checks,
    tiers,
)
from regulars.report.formats import Money, Summary, day, share
from regulars.report.parts import Headline, Part
from regulars.report.sentences import TITLES, sentences

_Parts = Callable[[Summary], Iterator[Part]]

_QUESTIONS = {
    "changes": ("What has changed?", changes.headline),
    "forecast": ("Who will buy again?", forecast.headline),
    "tiers": ("Which loyalty tiers?", tiers.headline),
    "response": ("Do discounts work?", response.headline),
    "rewards": ("What reward for each tier?", rewards.headline),
}
# By section of the summary: the name in the menu, the title and the contents.
_CHAPTERS: dict[str, tuple[str, str, _Parts]] = {
    "changes": ("Changes", "Since the earlier run", changes.parts),
    "forecast": ("Forecast", "Who will buy again, and what they are worth", forecast.parts),
    "tiers": ("Tiers", "The loyalty ladder", tiers.parts),
    "response": ("Discounts", "How customers respond to a discount", response.parts),
    "rewards": ("Rewards", "What each tier's reward should be", rewards.parts),
    "experiment": ("Test", "A test that would measure the response", experiment.parts),
    "actions": ("Actions", "Whom to contact", customers.actions),
    "named": ("Customers", "Your most valuable customers", customers.named),
    "input": ("Data", "What was read and what was left out", data.parts),
}
# The title, the method in brief and the contents.
_METHODS: dict[str, tuple[str, str, _Parts]] = {
    "forecast": (
        "The forecast",
        "Each customer buys at their own pace until, unseen, they leave. The model learns how pace "
        "and leaving vary across the shop, then reads each customer's history in that light.",
        forecast_checks.parts,
    ),
    "tiers": (
        "The ladder",
        "The tiers are found together with a logit model of buying for each, so that a more active "
        "customer never ranks lower.",
        tier_checks.parts,
    ),
    "response": (
        "The response",
        "A logit model links the offer to the chance of buying. It counts as measured only where "
        "the offers were random.",
        response_checks.parts,
    ),
}
_BANNERS = ("simulated", "spark")
_SKIPPED = Headline("No answer", "this step was skipped", None)


@dataclass(frozen=True)
class Answer:
    """A row of the first screen."""

    anchor: str
    question: str
    headline: Headline
    answer: str
    trust: str = ""
    next: str = ""


@dataclass(frozen=True)
class Chapter:
    anchor: str
    label: str
    title: str
    lead: Sequence[str]
    notes: Sequence[str]
    parts: Sequence[Part]


@dataclass(frozen=True)
class Outline:
    title: str
    scope: Sequence[str]
    banners: Sequence[str]
    answers: Sequence[Answer]
    chapters: Sequence[Chapter]
    methods: Sequence[Chapter]


def outline(summary: Summary) -> Outline:
    said = sentences(summary)
    return Outline(
        _title(summary),
        list(_scope(summary)),
        [" ".join(said[TITLES[name]]) for name in _BANNERS if name in summary],
        list(_answers(summary)),
        [each for each in _chapters(summary) if each.lead or each.notes or each.parts],
        [chapter for chapter in _methods(summary) if chapter.parts],
    )


def _title(summary: Summary) -> str:
    if today := summary.get("input", {}).get("today"):
        return f"Your customers on {day(today)}"
    return next((TITLES[name] for name in _QUESTIONS if name in summary), "Report")


def _scope(summary: Summary) -> Iterator[str]:
    read = summary.get("input", {})
    if "today" in read:
        yield count(read["customers"], "customer")
        yield f"{count(read['purchases'], 'purchase')} since {day(read['first_day'])}"
        if read["spend"] is not None:
            yield f"{Money.of(summary).short(read['spend'])} in sales"
    elif read:
        yield count(read["rows_used"], "row")
    if left_out := sum(read.get("left_out", {}).values()):
        yield f"{count(left_out, 'row')} left out ({share(left_out / read['rows_read'])})"


def _answers(summary: Summary) -> Iterator[Answer]:
    for name, (question, headline) in _QUESTIONS.items():
        if reason := summary.get("skipped", {}).get(name):
            yield Answer(name, question, _SKIPPED, reason)
        elif section := summary.get(name):
            said = (section.get(key, "") for key in ("answer", "trust", "next"))
            yield Answer(name, question, headline(summary), *said)


def _chapters(summary: Summary) -> Iterator[Chapter]:
    """A chapter opens with its section's sentences, unless the first screen has them."""
    for name, (label, title, parts) in _CHAPTERS.items():
        keys = () if name in _QUESTIONS else ("answer", "trust", "next")
        if section := summary.get(name):
            # The actions' answer only lists the figures that their chapter shows.
            lead = [section[key] for key in keys[name == "actions" :] if section.get(key)]
            yield Chapter(name, label, title, lead, section.get("notes", ()), list(parts(summary)))
        elif keys and (reason := summary.get("skipped", {}).get(name)):
            yield Chapter(name, label, title, [reason], (), ())


def _methods(summary: Summary) -> Iterator[Chapter]:
    for name, (title, method, parts) in _METHODS.items():
        if name in summary:
            yield Chapter(f"{name}-method", title, title, [method], (), list(parts(summary)))
