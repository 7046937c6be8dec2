"""The plan of a coupon test in a shop's words."""

from regulars.phrases import count, listing, number, percent
from regulars.pipeline.handover import Section
from regulars.pipeline.response.wording import rate_off


def plan_sentences(plan: Section) -> Section:
    """`answer`, `trust`, `next` and `notes`, from the plan's figures."""
    offered, size = plan["arms"][1:], plan["arms"][0]["customers"]
    answer = (
        f"Test {listing(rate_off(arm['offer']) for arm in offered)} against no offer, with "
        f"{count(size, 'customer')} in each group. It takes {count(plan['duration'], 'day')}"
    )
    cost = plan["expected_cost"]
    answer += "." if cost is None else f" and costs about {number(round(cost))} in discounts."
    notes = [
        f"The offers run for {count(plan['window'], 'day')}; the rest of the time shows whether "
        "purchases were only brought forward."
    ]
    if cost is not None:
        notes.append("The cost is that of the discounts on purchases that would be made anyway.")
    notes += [_pays(arm) for arm in offered if plan["margin"] is not None]
    if plan["too_small"]:
        answer = (
            f"The shop is too small to tell {percent(plan['buying_rate'], 1)} buying from "
            f"{percent(plan['target_rate'], 1)}: that takes "
            f"{count(plan['needed_per_arm'], 'customer')} in each group. "
            + (f"A smaller test can show a larger rise. {answer}" if plan["worthwhile"] else "")
        ).rstrip()
        if len(offered) > 1:
            notes.append(f"One offer alone (--arms {offered[-1]['offer']:g}) makes larger groups.")
    draw = "Run `regulars experiment` on the same orders to draw the groups."
    wait = "Keep the present rewards, and test once the shop has more customers."
    step = draw if plan["worthwhile"] else wait
    return {"answer": answer, "trust": _reach(plan), "next": step, "notes": notes}


def _pays(arm: Section) -> str:
    offer, lift = rate_off(arm["offer"]), arm["break_even_lift"]
    if lift is None:
        return f"{offer} takes the whole margin, so no rise in sales can pay for it."
    return f"{offer} pays only if it lifts sales by more than {percent(lift)}."


def _reach(plan: Section) -> str:
    size, seen = count(plan["arms"][0]["customers"], "customer"), plan["detectable_rate"]
    if seen is None:
        return f"With {size} in each group, no rise in buying could be detected."
    return (
        f"With {size} in each group, a rise in buying from {percent(plan['buying_rate'], 1)} to "
        f"{percent(seen, 1)} is detected {round(100 * plan['power'])} times in 100. "
        + (
            "A smaller one may well be missed."
            if plan["worthwhile"]
            else "Even an offer that pays for itself would probably be missed."
        )
    )


def instructions(plan: Section) -> str:
    """What to do with the assignment."""
    opening = "Send" if plan["worthwhile"] else "To run the test all the same, send"
    return (
        f"{opening} the offers in the file on {plan['start']}, valid for "
        f"{count(plan['window'], 'day')}, and nothing to those whose offer is 0; if they go out on "
        f"another day, change its dates. Keep every row. From {plan['final_reading']}, give it to "
        f"`regulars run` with --offers and --offer-window {plan['window']}."
    )
