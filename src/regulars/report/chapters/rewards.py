"""Each tier's reward, what it earns, where it breaks even, and the what-ifs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from regulars.phrases import count
from regulars.report import charts
from regulars.report.charts import INK, ORANGE, PERCENT, WHOLE, Chart, axis, line
from regulars.report.formats import MISSING, Money, Section, Summary, capital, reward, share, whole
from regulars.report.parts import SAVED, Badge, Fact, Facts, Headline, Part, Table, WhatIf

_MOST_BANDS = 3  # more intervals than this hide each other
_LIFT_DRAWN = 3.0  # the break-even lift has no limit as the reward nears the margin
_BADGES = {
    "measured": Badge("good", "From a randomised test"),
    "model-dependent": Badge("weak", "Model-dependent"),
    "assumed": Badge("mixed", "What-if"),
    "none": Badge("none", "Break-even only"),
}
_ACCOUNTS = {
    "added_sales": "Added sales, at list price",
    "reward_cost": "Cost of the rewards",
    "paid_anyway": "Of that, on purchases made anyway",
    "added_cost": "Added cost of rewards",
    "added_profit": "Added profit",
}


def headline(summary: Summary) -> Headline:
    rewards, money = summary["rewards"], Money.of(summary)
    changes = rewards["recommendation"] == "change"
    if "evidence" not in rewards:
        return Headline("Saved plan" if changes else "No change", "to the rewards", SAVED)
    badge = _BADGES[rewards["evidence"]]
    if not _differs(rewards) or not (changes or rewards["what_if"]):
        return Headline("No change", "to the present rewards", badge)
    unit = f"in {rewards['maximises']}{_period(rewards)}"
    gain = money.change(rewards["versus_present"]["gain"]["estimate"])
    return Headline(gain, f"{unit}, as a what-if" if rewards["what_if"] else unit, badge)


def parts(summary: Summary) -> Iterator[Part]:
    rewards, money = summary["rewards"], Money.of(summary)
    if "evidence" not in rewards:
        rows = [[t["name"], whole(t["customers"]), reward(t["reward"])] for t in rewards["tiers"]]
        yield Table("The rewards under the saved model", ["Tier", "Customers", "Reward"], rows)
        return
    for part in _advice(rewards, money):
        yield (
            replace(part, title=f"What-if: {part.title[0].lower()}{part.title[1:]}")
            if rewards["what_if"]
            else part
        )
    if rewards["what_if_grid"]["plans"]:
        yield _what_if(rewards, money)
        if not rewards["versus_present"]:
            yield _gain_by_response(rewards, money)


def _advice(rewards: Section, money: Money) -> Iterator[Chart | Table]:
    yield _plan(rewards, money)
    tiers = [(k, tier) for k, tier in enumerate(rewards["tiers"]) if tier["customers"]]
    if _differs(rewards) or (rewards["versus_present"] and _has_programme(rewards)):
        yield _accounts(rewards, money)
    if rewards["versus_present"]:
        yield _gains(rewards, tiers, money)
    if any(_can_pay(tier) for _, tier in tiers):
        yield _break_even(tiers)


def _differs(rewards: Section) -> bool:
    """Whether there is a best plan, other than the present one."""
    return any(t["best_reward"] not in (None, t["present_reward"]) for t in rewards["tiers"])


def _has_programme(rewards: Section) -> bool:
    return any(tier["present_reward"] for tier in rewards["tiers"])


def _can_pay(tier: Section) -> bool:
    """Whether the margin leaves room for a larger reward."""
    point = tier["break_even"]
    return point["lift"] is not None and round(point["reward"] - tier["present_reward"], 4) > 0


def _period(rewards: Section) -> str:
    return f" over {count(rewards['horizon'], 'day')}" if rewards["horizon"] else ""


def _plan(rewards: Section, money: Money) -> Table:
    tiers, advised = rewards["tiers"], rewards["recommendation"] == "change"
    columns = {
        "Tier": [tier["name"] for tier in tiers],
        "Customers": [whole(tier["customers"]) for tier in tiers],
        "Today": [reward(tier["present_reward"]) for tier in tiers],
    }
    if rewards["versus_present"]:
        name = "What-if" if rewards["what_if"] else "Advised" if advised else "Best guess"
        columns[name] = [reward(tier["best_reward"]) for tier in tiers]
    if rewards["list_price"] != 1:
        columns["Price to set"] = [money(tier["price"]) for tier in tiers]
    columns["Sales rise to break even"] = [_break_even_cell(tier) for tier in tiers]
    caption = "A reward is paid on every purchase, including those that would be made anyway."
    if rewards["margin"] is not None:
        caption += f" The margin before rewards is {share(rewards['margin'])}."
    return Table.of_columns("Rewards by tier", columns, caption)


def _break_even_cell(tier: Section) -> str:
    point = tier["break_even"]
    return f"{share(point['lift'])}\nat {reward(point['reward'])}" if _can_pay(tier) else MISSING


def _gains(rewards: Section, tiers: list[tuple[int, Section]], money: Money) -> Chart:
    objective, traces, chosen = rewards["maximises"], [], []
    for k, tier in tiers:
        x, gain, colour = tier["curve"]["reward"], tier["curve"]["gain"], charts.colour(k)
        traces.append(line(tier["name"], x, gain["estimate"], colour, charts.dash(k)))
        if gain["low"] and len(tiers) <= _MOST_BANDS:
            traces.append(charts.band("", x, gain["low"], gain["high"], colour))
        nearest = min(x, key=lambda value: abs(value - tier["best_reward"]))
        chosen.append((nearest, gain["estimate"][x.index(nearest)]))
    best, gains = zip(*chosen, strict=True)
    traces.append(charts.dots("Best plan", best, gains, INK, hoverinfo="skip"))
    least, most = (reward(end(best)).lower() for end in (min, max))
    span = f"everyone {least}" if least == most else f"from {least} to {most}"
    title = f"The best allowed plan gives {span if any(best) else 'no reward'}"
    if _differs(rewards) and rewards["recommendation"] == "keep" and not rewards["what_if"]:
        title = f"The best guess, too unsure to advise, gives {span}"
    caption = (
        f"What a tier adds to {objective}{_period(rewards)} as its reward moves and the others "
        "keep to the plan. A budget or another rule can hold it off its peak."
    )
    if any(trace.get("fill") for trace in traces):
        caption += f" Bands are {share(rewards['level'])} intervals."
    y = axis(money.axis(f"Added {objective}"), WHOLE, zerolinecolor=charts.GREY)
    return Chart("profit_by_reward", title, caption, traces, axis("Reward", PERCENT), y)


def _break_even(tiers: list[tuple[int, Section]]) -> Chart:
    """Tiers with the same present reward need the same lift, and then share one line."""
    alike = len({tier["present_reward"] for _, tier in tiers}) == 1
    traces = []
    for k, tier in tiers[:1] if alike else tiers:
        curve = tier["curve"]
        needed = [x for x in curve["break_even_lift"] if x is not None and x <= _LIFT_DRAWN]
        name, colour = ("Needed", INK) if alike else (f"{tier['name']} needs", charts.colour(k))
        traces.append(line(name, curve["reward"][: len(needed)], needed, colour))
    caption = "The rise in sales at which a reward pays for itself."
    if expected := [(k, tier) for k, tier in tiers if tier["curve"].get("lift")]:
        caption += " A tier earns more than today where its expected rise is above that."
    for k, tier in expected:
        x = max((trace["x"] for trace in traces), key=len)
        lift = tier["curve"]["lift"]["estimate"][: len(x)]
        traces.append(line(f"{tier['name']} expected", x, lift, charts.colour(k), "dash"))
    tier = next(tier for _, tier in tiers if _can_pay(tier))
    point, where = tier["break_even"], "" if alike else f" in {tier['name']}"
    traces.append(
        charts.pin(point["reward"], point["lift"], share(point["lift"]), INK, "bottom right")
    )
    return Chart(
        "break_even",
        f"{reward(point['reward'])}{where} pays only if sales rise by {share(point['lift'])}",
        caption,
        traces,
        axis("Reward", PERCENT),
        axis("Rise in sales", PERCENT),
    )


def _accounts(rewards: Section, money: Money) -> Table:
    def cell(sums: Section) -> str:
        if sums["low"] is None:
            return money(sums["estimate"])
        low, high = money.short(sums["low"]), money.short(sums["high"])
        return money(sums["estimate"]) + (f"\n{low} to {high}" if low != high else "")

    baselines, notes = {"Against today": rewards["versus_present"]}, []
    if _has_programme(rewards):
        baselines["Against no programme"] = rewards["versus_none"]
    rows = [
        [label, *(cell(sums[key]) for sums in baselines.values())]
        for key, label in _ACCOUNTS.items()
        if rewards["versus_present"][key] and (key != "added_cost" or len(baselines) > 1)
    ]
    if len(baselines) == 1:
        notes.append("Today there is no programme.")
    if rewards["versus_present"]["added_profit"]:
        notes.append("Added profit is the margin on the added sales, less the added cost.")
    if rewards["versus_present"]["gain"]["low"] is not None:
        notes.append(f"Under each sum is its {share(rewards['level'])} interval.")
    if rewards["recommendation"] == "keep" and _differs(rewards):
        notes.append("The advice is still to keep the present rewards.")
    title = f"The best plan's accounts{_period(rewards)}"
    return Table(title, ["", *baselines], rows, " ".join(notes), wide=False)


def _gain_by_response(rewards: Section, money: Money) -> Chart:
    """Where no response is known: how strong one would have to be."""
    grid, objective = rewards["what_if_grid"], rewards["maximises"]
    plans = [plan for plan in grid["plans"] if plan["influence"] == grid["plans"][0]["influence"]]
    gains = [plan["gain"] for plan in plans]
    paying = [plan["label"] for plan in plans if any(plan["rewards"]) and plan["gain"] > 0]
    return Chart(
        "what_if_gains",
        f"What-if: rewards add {objective} if {paying[0]}"
        if paying
        else f"What-if: no reward adds {objective} under any of these responses",
        "What the best plan would add under each assumed response. None of them has been measured.",
        [charts.ranking(gains, [money.change(gain) for gain in gains], ORANGE)],
        axis(money.axis(f"Added {objective}"), WHOLE),
        charts.rows("Assumed response", [capital(plan["label"]) for plan in plans]),
    )


def _what_if(rewards: Section, money: Money) -> WhatIf:
    grid = rewards["what_if_grid"]
    responses = {plan["sensitivity"]: plan["label"] for plan in grid["plans"]}
    influences = grid["influences"]
    own = "As assumed" if any(tier["influence"] for tier in rewards["tiers"]) else "Not at all"
    plans: dict[tuple[int, int], Sequence[Facts]] = {}
    for plan in grid["plans"]:
        offers = zip(rewards["tiers"], plan["rewards"], strict=True)
        sums = [
            Fact(money.change(plan["gain"]), rewards["maximises"].capitalize()),
            Fact(money.change(plan["added_sales"]), "Sales"),
            Fact(money.short(plan["reward_cost"]), "Cost of rewards"),
        ]
        place = list(responses).index(plan["sensitivity"]), influences.index(plan["influence"])
        plans[place] = [
            Facts([Fact(reward(r), tier["name"]) for tier, r in offers], "The best plan would be"),
            Facts(sums, f"Against today{_period(rewards)}"),
        ]
    return WhatIf(
        [capital(label) for label in responses.values()],
        [own if value is None else f"By {share(value)}" for value in influences],
        plans,
    )
