"""The test that would measure the response."""

from collections.abc import Iterator

from regulars.phrases import count
from regulars.report.formats import MISSING, Money, Summary, day, reward, share, whole
from regulars.report.parts import Part, Table


def parts(summary: Summary) -> Iterator[Part]:
    plan, money = summary["experiment"], Money.of(summary)
    yield Table(
        "The groups",
        ["Group", "Customers", "Cost", "Lift to break even"],
        [
            [
                reward(arm["offer"]) if arm["offer"] else "No offer (control)",
                whole(arm["customers"]),
                money(arm["cost"]),
                share(arm["break_even_lift"]) if arm["offer"] else MISSING,
            ]
            for arm in plan["arms"]
        ],
        f"Drawn at random from {count(plan['eligible'], 'recent customer')}.",
        wide=False,
    )
    yield Table(
        "The dates",
        ["Step", "Day"],
        [
            ["Send the offers", day(plan["start"])],
            ["See whether more people bought", day(plan["first_reading"])],
            ["See whether the added purchases last", day(plan["final_reading"])],
        ],
        "If the test starts on the day after the last order.",
        wide=False,
    )
