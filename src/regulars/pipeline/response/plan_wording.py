"""The plan of a coupon test in a shop's words."""

from regulars.phrases import count, listing, number, percent
from regulars.pipeline.handover import Section
from regulars.pipeline.response.wording import rate_off


def plan_sentences(plan: Section) -> Section:
    """`answer`, `trust`, `next` and `notes`, from the plan's figures."""
    offered, size = plan["arms"][1:], plan["arms"][0]["customers"]
    rate, seen = percent(plan["buying_rate"], 1), plan["detectable_rate"]
    answer = (
        f"Test {listing(rate_off(arm['offer']) for arm in offered)} against no offer, with "
        f"{count(size, 'customer')} in each group. The offers run for "
        f"{count(plan['window'], 'day')}, and the answer takes {count(plan['duration'], 'day')}, "
        "to see whether purchases were only brought forward."
    )
    if (cost := plan["expected_cost"]) is not None:
        answer += f" The discounts cost about {number(round(cost))} if they move nobody."
    notes = [
        f"{rate_off(arm['offer'])} pays only if it lifts sales by more than "
        f"{percent(arm['break_even_lift'])}."
        for arm in offered
        if arm["break_even_lift"]
    ]
    trust = (
        "A test of this size could not detect any rise in buying."
        if seen is None
        else f"It would detect a rise in buying from {rate} to {percent(seen, 1)} "
        f"{round(100 * plan['power'])} times in 100, and may well miss a smaller one."
    )
    if plan["too_small"]:
        answer = (
            f"The shop is too small to tell {rate} buying from {percent(plan['target_rate'], 1)}: "
            f"that takes {count(plan['needed_per_arm'], 'customer')} in each of "
            f"{len(plan['arms'])} groups, and it has {plan['eligible']:,} recent ones in all. "
            + (trust if seen is None else f"It could detect a rise to {percent(seen, 1)}. {answer}")
        )
        if len(offered) > 1:
            notes.append(f"One offer alone (--arms {offered[-1]['offer']:g}) makes larger groups.")
    draw = "Run `regulars experiment` on the same orders to draw the groups."
    return {"answer": answer, "trust": trust, "next": draw, "notes": notes}


def instructions(plan: Section) -> str:
    """What to do with the assignment."""
    return (
        f"Send the offers in the file on {plan['start']}, valid for "
        f"{count(plan['window'], 'day')}, and nothing to those whose offer is 0; if they go out on "
        f"another day, change its dates. Keep every row. From {plan['final_reading']}, give it to "
        f"`regulars run` with --offers and --offer-window {plan['window']}."
    )
