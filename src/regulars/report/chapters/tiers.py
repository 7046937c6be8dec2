"""The ladder as a shop could publish it, and who is on each rung."""

from collections.abc import Iterator, Sequence

from regulars.phrases import count, listing
from regulars.report import charts
from regulars.report.charts import PALE, PERCENT, SLATE, Chart, axis, bars, labelled
from regulars.report.formats import Money, Section, Summary, quantity, ratio, reward, share, whole
from regulars.report.parts import SAVED, Badge, Fact, Headline, Ladder, Part, Rung, Table

_VALUES = {
    "expected_spend": "expected sales",
    "expected_purchases": "expected purchases",
}


def headline(summary: Summary) -> Headline:
    tiers = summary["tiers"]
    names = [rung["name"] for rung in tiers["ladder"]]
    unit = listing(names) if len(names) > 1 else "for all customers"
    return Headline(count(len(names), "tier"), unit, _badge(tiers))


def parts(summary: Summary) -> Iterator[Part]:
    tiers, money = summary["tiers"], Money.of(summary)
    ladder = tiers["ladder"]
    rungs = [
        Rung(
            rung["name"],
            charts.colour(place),
            rung["in_words"] if rung["requires"] else "Open to everyone",
            _perk(summary.get("rewards"), place),
            list(_facts(rung, tiers, money)),
        )
        for place, rung in enumerate(ladder)
    ]
    yield Ladder(rungs, _small_print(tiers, summary.get("forecast")))
    if len(ladder) > 1:
        if all(rung.get("buying_rate") is not None for rung in ladder):
            yield _buying_rates(ladder, _bought(tiers))
        if value := next((key for key in _VALUES if any(r.get(key) for r in ladder)), None):
            yield _shares(ladder, value)
    if present := tiers.get("present"):
        yield _present(present, _bought(tiers))
        yield moves(
            "Who would move",
            "Present tier",
            [rung["name"] for rung in present["ladder"]],
            [rung["name"] for rung in ladder],
            present["moves"],
        )


def moves(
    title: str, before: str, old: Sequence[str], new: Sequence[str], customers: list[list[int]]
) -> Table:
    rows = [[name, *map(whole, row)] for name, row in zip(old, customers, strict=True)]
    head = [before, *(f"To {name}" for name in new)]
    return Table(title, head, rows, "Numbers of customers.", wide=False)


def _badge(tiers: Section) -> Badge:
    if "raw" not in tiers:
        return SAVED
    if tiers["raw"]:
        return Badge("weak", "Not tested")
    if len(tiers["ladder"]) == 1:
        return Badge("none", "No ladder")
    if tiers["difference"]["verdict"] != "better":
        ranks = tiers["evidence"]["top_buys_more"]
        return Badge("mixed", "A ranking only") if ranks else Badge("weak", "No clear difference")
    if tiers["stability"] and not tiers["stability"]["stable"]:
        return Badge("mixed", "Real tiers, loose thresholds")
    return Badge("good", "The tiers differ")


def _perk(rewards: Section | None, place: int) -> str:
    """Only advice goes on a card: a what-if could be published by mistake."""
    if not rewards or rewards["recommendation"] != "change" or rewards["what_if"]:
        return ""
    return reward(rewards["tiers"][place]["reward"])


def _bought(tiers: Section) -> str:
    days = tiers.get("future_days")
    return f"Bought again within {count(days, 'day')}" if days else "Bought"


def _facts(rung: Section, tiers: Section, money: Money) -> Iterator[Fact]:
    yield Fact(f"{whole(rung['customers'])} ({share(rung['share'])})", "Customers")
    if rung.get("buying_rate") is not None:
        yield Fact(share(rung["buying_rate"]), _bought(tiers))
    for key, spell in (("expected_purchases", quantity), ("expected_spend", money)):
        if key in rung:
            each = spell(ratio(rung[key], rung["customers"]))
            yield Fact(each, f"{_VALUES[key].capitalize()} per customer")


def _small_print(tiers: Section, forecast: Section | None) -> str:
    said = []
    if len(tiers["ladder"]) > 1:
        said.append("A customer is in the highest tier whose minimums they all meet.")
    if tiers["how_counted"]:
        said.append(tiers["how_counted"])
    if forecast:
        said.append(f"Expected figures cover the next {count(forecast['horizon'], 'day')}.")
    return " ".join(said)


def _buying_rates(ladder: list[Section], bought: str) -> Chart:
    names, rates = ([rung[key] for rung in ladder] for key in ("name", "buying_rate"))
    colours = [charts.colour(place) for place in range(len(ladder))]
    return Chart(
        "tier_buying_rates",
        f"{share(rates[-1])} bought in {names[-1]}, against {share(rates[0])} in {names[0]}",
        "This shows who buys. It does not show that reaching a tier makes anyone buy more.",
        [bars(bought, names, rates, colours, **labelled([share(rate) for rate in rates]))],
        charts.categories("Tier"),
        axis(bought, PERCENT),
    )


def _shares(ladder: list[Section], key: str) -> Chart:
    names, sizes = ([rung[name] for rung in ladder] for name in ("name", "share"))
    total = sum(rung.get(key, 0) for rung in ladder)
    values = [rung.get(key, 0) / total for rung in ladder]
    return Chart(
        "tier_value",
        f"{names[-1]} holds {share(sizes[-1])} of customers and {share(values[-1])} of "
        f"{_VALUES[key]}",
        "Each tier's part of the whole shop today.",
        [
            bars(name, names, shares, colour, **labelled([share(s, 0) for s in shares]))
            for name, shares, colour in (
                ("Customers", sizes, PALE),
                (_VALUES[key].capitalize(), values, SLATE),
            )
        ],
        charts.categories("Tier"),
        axis("Share of the shop", PERCENT),
    )


def _present(present: Section, bought: str) -> Table:
    return Table(
        "Your present ladder",
        ["Tier", "Asks for", "Reward", "Customers", bought],
        [
            [
                rung["name"],
                rung["in_words"],
                reward(rung["reward"]),
                whole(rung["customers"]),
                share(rung["buying_rate"]),
            ]
            for rung in present["ladder"]
        ],
        wide=False,
        labels=2,
    )
