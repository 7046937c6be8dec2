"""Who will buy again: the weeks ahead, the backtest, and where the value lies."""

from collections.abc import Iterator
from datetime import date, timedelta

from regulars.phrases import count
from regulars.report import charts
from regulars.report.charts import BLUE, PALE, PERCENT, SLATE, WHOLE, Chart, axis, line
from regulars.report.formats import (
    Money,
    Section,
    Summary,
    capital,
    day,
    month,
    quantity,
    ratio,
    share,
    whole,
)
from regulars.report.parts import SAVED, Badge, Fact, Facts, Headline, Part, Table

_CLOSE, _FAR = 0.1, 0.25  # a backtest's miss, as a share of what happened
_GROUPS_DRAWN = 10
_STACKED = {"barmode": "stack", "bargap": 0.1, "barcornerradius": 0}
_METHODS = {
    "forecast": "This forecast",
    "run rate": "Own run rate",
    "Pareto/NBD": "Textbook Pareto/NBD",
}


def headline(summary: Summary) -> Headline:
    forecast = summary["forecast"]
    when = f"from today's customers in the next {count(forecast['horizon'], 'day')}"
    if spend := forecast["spend"]:
        figure = Money.of(summary).short(spend["estimate"])
        return Headline(figure, f"in sales {when}", _badge(forecast))
    return Headline(whole(forecast["total"]["estimate"]), f"purchases {when}", _badge(forecast))


def parts(summary: Summary) -> Iterator[Part]:
    forecast, money = summary["forecast"], Money.of(summary)
    yield Facts(list(_facts(forecast, money)))
    yield _weeks(forecast, money)
    if backtest := forecast.get("backtest"):
        yield _backtest_totals(backtest)
        yield _backtest_errors(backtest)
    yield _concentration(forecast["concentration"])
    yield _cohorts(forecast["cohorts"])
    if groups := forecast["groups"]:
        yield from _groups(groups, forecast["horizon"], money)
    if calendar := forecast["calendar"]:
        yield from _calendar(calendar)


def _badge(forecast: Section) -> Badge:
    if "backtest" not in forecast:
        return SAVED
    if not (backtest := forecast["backtest"]):
        return Badge("weak", "Not tested")
    miss, label = abs(backtest["miss"]), f"Backtest {_how_close(backtest)}"
    if miss > _FAR:
        return Badge("weak", label)
    if backtest["lead"] < 0:
        return Badge("mixed", "A simpler method did better")
    return Badge("good" if miss <= _CLOSE else "mixed", label)


def _how_close(backtest: Section) -> str:
    miss = backtest["miss"]
    if abs(miss) < 0.01:
        return "within 1%"
    return f"{share(abs(miss), 0)} too {'high' if miss > 0 else 'low'}"


def _facts(forecast: Section, money: Money) -> Iterator[Fact]:
    horizon, buyers, new = forecast["horizon"], forecast["buyers"], forecast["new_customer"]
    if spend := forecast["spend"]:
        yield Fact(
            money.short(spend["estimate"]),
            f"Sales in {count(horizon, 'day')}",
            f"90% interval {money.short(spend['low'])} to {money.short(spend['high'])}",
        )
    yield Fact(
        whole(buyers["horizon"]),
        f"Buyers in {count(horizon, 'day')}",
        f"{whole(buyers['30'])} within 30 days, {whole(buyers['90'])} within 90",
    )
    yield Fact(
        whole(forecast["active"]),
        "Still active",
        f"{share(forecast['active'] / forecast['customers'])} of customers have not left",
    )
    if forecast["lifetime_value"] is not None:
        yield Fact(
            money.short(forecast["lifetime_value"]),
            "Lifetime value",
            f"All future {'profit' if forecast['margin'] else 'sales'}, discounted at "
            f"{share(forecast['annual_discount_rate'])} a year",
        )
    repeats = f"{quantity(new['purchases'])} repeat purchases in {count(horizon, 'day')}"
    if "spend" in new:
        yield Fact(money.short(new["spend"]), "A new customer brings", f"From {repeats}")
    else:
        detail = f"Repeat purchases in {count(horizon, 'day')}"
        yield Fact(quantity(new["purchases"]), "A new customer makes", detail)


def _weeks(forecast: Section, money: Money) -> Chart:
    past, ahead = forecast["past"], forecast["ahead"]
    if forecast["spend"]:
        what, y = "spend", money.axis("Sales a week")
        keys = ("spend", "spend_low", "spend_high")
        finding = f"spend about {money.short(forecast['spend']['estimate'])}"
    else:
        what, y = "purchases", "Purchases a week"
        keys = ("purchases", "low", "high")
        finding = f"make about {count(forecast['total']['estimate'], 'purchase')}"
    # A last week cut short by the horizon would look like a slump.
    weeks = max(ahead["days"].count(7), 1)
    start, middle, low, high = (ahead[key][:weeks] for key in ("start", *keys))
    return Chart(
        "weekly_sales",
        f"Today's customers should {finding} in the next {count(forecast['horizon'], 'day')}",
        "The forecast covers the customers you have now. Anyone who first buys after today comes "
        "on top of it.",
        [
            charts.bars("Repeat purchases", past["start"], past[f"repeat_{what}"], SLATE),
            charts.bars("First purchases", past["start"], past[f"first_{what}"], PALE),
            line("Forecast", start, middle, BLUE),
            charts.band("90% interval", start, low, high, BLUE),
        ],
        charts.dates("Week"),
        axis(y, WHOLE),
        wide=True,
        layout=charts.mark(forecast["today"], "Today") | _STACKED,
    )


def _methods(backtest: Section) -> list[str]:
    return [_METHODS.get(method["name"], method["name"]) for method in backtest["methods"]]


def _backtest_totals(backtest: Section) -> Chart:
    totals = [backtest["actual"], *(method["total"] for method in backtest["methods"])]
    colours = [SLATE, BLUE, *[PALE] * (len(totals) - 2)]
    return Chart(
        "backtest_totals",
        f"Tried on your own past, the forecast's total was {_how_close(backtest)}",
        f"Each method saw the orders up to {day(backtest['cutoff'])}, and forecast the next "
        f"{count(backtest['days'], 'day')} for {count(backtest['customers'], 'customer')}.",
        [charts.ranking(totals, [whole(total) for total in totals], colours)],
        axis("Purchases", WHOLE),
        charts.rows("Method", ["What happened", *_methods(backtest)]),
    )


def _backtest_errors(backtest: Section) -> Chart:
    errors, lead = [method["rmse"] for method in backtest["methods"]], backtest["lead"]
    versus = "level with"
    if lead:
        versus = f"{share(abs(lead))} {'below' if lead > 0 else 'above'}"
    colours = [BLUE, *[PALE] * (len(errors) - 1)]
    return Chart(
        "backtest_errors",
        f"Its error per customer was {versus} the best simple method's",
        "How far each method was from a customer's real number of purchases in the same test. "
        "Shorter is better.",
        [charts.ranking(errors, [f"{error:.2f}" for error in errors], colours)],
        axis("Error in purchases (RMSE)"),
        charts.rows("Method", _methods(backtest)),
    )


def _concentration(curve: Section) -> Chart:
    what = "sales" if curve["of"] == "expected_spend" else "purchases"
    top = curve["share"][curve["customers"].index(0.1)]
    return Chart(
        "concentration",
        f"The top tenth of customers should bring {share(top, 0)} of {what}",
        "The further the curve bows above the dotted line, the more you depend on a few people.",
        [
            line(f"Expected {what}", curve["customers"], curve["share"], BLUE),
            charts.diagonal("If all were alike"),
            charts.pin(0.1, top, share(top, 0), BLUE, "bottom right"),
        ],
        axis("Customers, most valuable first", PERCENT),
        axis(f"Share of expected {what}", PERCENT),
    )


def _cohorts(cohorts: Section) -> Chart:
    period = {1: "month", 3: "quarter", 12: "year"}[cohorts["months"]]
    start, customers, active = cohorts["start"], cohorts["customers"], cohorts["active"]
    early = max(len(start) // 3, 1)
    last = month(start[early - 1], cohorts["months"] - 1)
    gone = [size - left for size, left in zip(customers, active, strict=True)]
    stayed = sum(active[:early]) / sum(customers[:early])
    return Chart(
        "cohorts",
        f"Of those who had bought by {last}, {share(stayed, 0)} are still active",
        f"Customers by the {period} of their first purchase in these orders. Who is active is an "
        "estimate, since nobody says that they have left.",
        [
            charts.bars("Still active", start, active, BLUE),
            charts.bars("Probably left", start, gone, PALE),
        ],
        charts.dates(f"{capital(period)} of first purchase")
        | {"hoverformat": "%b %Y", "tickformat": "%b %Y"}
        | ({"tickvals": start} if len(start) < 6 else {}),
        axis("Customers", WHOLE),
        layout=_STACKED,
    )


def _groups(groups: Section, horizon: int, money: Money) -> Iterator[Part]:
    rows = groups["rows"]
    names = [row["name"] or "All others" for row in rows]
    in_money = "expected_spend" in rows[0]
    key, what = ("expected_spend", "sales") if in_money else ("expected_purchases", "purchases")
    spell = money if in_money else quantity
    each = [row[key] / row["customers"] for row in rows]
    drawn = each[:_GROUPS_DRAWN]
    best = max(range(len(drawn)), key=lambda k: (rows[k]["name"] is not None, drawn[k]))
    yield Chart(
        "groups",
        f"Of the largest groups, “{names[best]}” has the most valuable customers",
        f"By {groups['by']}, over the next {count(horizon, 'day')}.",
        [charts.ranking(drawn, [spell(value) for value in drawn], BLUE)],
        axis(f"Expected {what} per customer"),
        charts.rows(groups["by"], names[:_GROUPS_DRAWN]),
    )
    yield Table(
        "The groups side by side",
        [groups["by"], "Customers", "Bought again", "Active", f"Expected {what}"],
        [
            [
                name,
                whole(row["customers"]),
                share(ratio(row["repeat_buyers"], row["customers"]), 0),
                share(ratio(row["active"], row["customers"]), 0),
                spell(row[key]),
            ]
            for name, row in zip(names, rows, strict=True)
        ],
        "A small group's figures lean on those of the whole shop.",
        wide=False,
    )


def _calendar(calendar: Section) -> Iterator[Part]:
    if season := calendar["season"]:
        weeks = [date(2001, 1, 4) + timedelta(7 * week) for week in range(len(season))]
        peak = max(season)
        yield Chart(
            "season",
            f"Buying peaks in {weeks[season.index(peak)]:%B}, at {peak:.1f} times the usual pace",
            "The season that the forecast learnt from your history.",
            [line("Pace", [week.isoformat() for week in weeks], season, BLUE)],
            charts.dates("Time of year") | {"tickformat": "%b", "hoverformat": "%-d %b"},
            axis("Pace of buying (1 is usual)"),
        )
    if promotions := calendar["promotions"]:
        yield Table(
            "Promotions",
            ["Promotion", "Pace of buying"],
            [[name, f"{lift:.2f} × usual"] for name, lift in promotions.items()],
            wide=False,
        )
