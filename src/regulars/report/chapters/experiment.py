"""The test that would measure the response."""

from collections.abc import Iterator

from regulars.phrases import count
from regulars.report.formats import Money, Summary, day, reward, share, whole
from regulars.report.parts import Part, Table


def parts(summary: Summary) -> Iterator[Part]:
    plan, money = summary["experiment"], Money.of(summary)
    arms = plan["arms"]
    columns = {
        "Group": [reward(arm["offer"]) if arm["offer"] else "No offer (control)" for arm in arms],
        "Customers": [whole(arm["customers"]) for arm in arms],
    }
    if plan["expected_cost"] is not None:
        columns["Cost"] = [money(arm["cost"]) for arm in arms]
    if any(arm["break_even_lift"] for arm in arms):
        columns["Rise to break even"] = [share(arm["break_even_lift"] or None) for arm in arms]
    caption = f"Drawn at random from {count(plan['eligible'], 'recent customer')}."
    yield Table.of_columns("The groups", columns, caption)
    if not plan["worthwhile"]:
        return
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
