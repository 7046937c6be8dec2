"""The advice on rewards in a shop's words."""

from collections.abc import Iterator
from math import copysign, exp

from regulars.phrases import count, listing, number, percent
from regulars.pipeline.handover import Section
from regulars.rewards.advice import Advice
from regulars.rewards.scenario import Measured, Scenario

_ASSUMED = {
    "demand": "the demand in the scenario",
    "sensitivity": "the sensitivity to rewards",
    "lasting": "the share of added purchases that lasts",
    "influence": "the influence of one tier on another",
    "range": "the response to rewards that were never offered",
}
_KEEP = "Keep the present rewards"
_EXPERIMENT = "Test a reward on a random share of customers first: `regulars experiment` plans it."
_NEXT = {
    "likely gain": "Change the rewards, but leave a random tenth of customers on the present ones, "
    "to check that the gain is real.",
    "already best": "Leave the rewards as they are, and test again when prices or margins change.",
    "too early": "Follow a random offer for three offer windows, with no other offer in them, and "
    "run this again.",
    "inconclusive": "A larger test would settle it: `regulars experiment` plans one.",
    "untested": "Test again with a control group that gets no offer: `regulars experiment`.",
}
_NEXT["no gain"] = _NEXT["already best"]
_LARGEST_TEST = 100


def advice(figures: Section, scenario: Scenario, advice: Advice) -> Section:
    return {
        "answer": _what_if_answer(figures) if figures["what_if"] else _answer(figures),
        "trust": _trust(figures),
        "next": _next(figures),
        "notes": list(_notes(figures, scenario, advice)),
    }


def saved_plan(figures: Section) -> Section:
    control = figures["control"]
    answer, action = f"{_KEEP}, as the saved model advises.", "Run again to take in new offers."
    if control is not None:
        answer = f"The saved plan gives {_plan(figures, [t['reward'] for t in figures['tiers']])}."
        action = (
            "Give each customer their reward_to_give from the customer list. It leaves a control "
            f"group of {control['customers']:,} on their present reward, to check the gain."
        )
    what_if = "The what_if_reward column is a what-if: it rests on an assumption."
    return {
        "answer": answer,
        "trust": "The plan was not worked out again: it is as good as when it was saved.",
        "next": action,
        "notes": [what_if] if figures["what_if"] else [],
    }


def what_if_label(scenario: Scenario, sensitivity: float | None) -> str:
    if sensitivity is None:
        return "the response as estimated" if scenario.measured else "the response as assumed"
    if scenario.demand == "fitted":
        moved = "the odds of buying" if scenario.sensitivity_is == "log-odds" else "purchases"
        return f"10% off lifts {moved} by {percent(exp(0.1 * sensitivity) - 1)}"
    return f"customers respond {sensitivity:g} times as much"


def _answer(figures: Section) -> str:
    reason = figures["reason"]
    if reason == "no response known":
        return f"{_KEEP}: nothing shows what another reward would do. {_break_even(figures)}"
    if reason == "inconclusive":
        return (
            f"{_KEEP}: no other plan looks better, but the test cannot rule one out. "
            f"{_break_even(figures)}"
        )
    if reason == "untested":
        return (
            f"{_KEEP}: every offer tested was {percent(figures['offer_range'][0])} or more, so "
            f"nothing shows what it adds to a smaller reward. {_break_even(figures)}"
        )
    if reason == "already best":
        if any(tier["present_reward"] for tier in figures["tiers"]):
            return f"{_KEEP}: no allowed plan earns more. {_break_even(figures)}"
        return f"Give no reward: no allowed plan would add to profit. {_break_even(figures)}"
    plan, gain = _plan(figures), _gain(figures)
    if reason == "likely gain":
        return f"Give {plan}. That should {gain}.{_cost(figures)}"
    if reason == "no gain":
        return f"{_KEEP}. The best allowed plan gives {plan}, and would {gain}."
    doubt = {
        "uncertain": "but it could also lose money",
        "too early": "but only if the added purchases last, and it is too early to tell",
    }[reason]
    return f"{_KEEP}. Giving {plan} might {gain}, {doubt}. {_break_even(figures)}"


def _next(figures: Section) -> str:
    if figures["what_if"]:
        return _EXPERIMENT
    if figures["reason"] == "no gain" and _over_budget(figures):
        return "Raise the budget if you can. If it is firm, that plan loses the least."
    if (times := figures["larger_test"]) is None:
        return _NEXT.get(figures["reason"], _EXPERIMENT)
    if times > _LARGEST_TEST:
        return "The gain is too near 0 for a test of any practical size to show it."
    return (
        f"It would take about {round(times)} times as many random offers to settle this. They add "
        "up over rounds, and `regulars experiment` plans the next."
    )


def _over_budget(figures: Section) -> bool:
    return figures["budget"] is not None and figures["present_cost"] > figures["budget"]


def _what_if_answer(figures: Section) -> str:
    opening = f"What-if: on these assumptions the best plan gives {_plan(figures)}"
    if abs(figures["best_objective"] - figures["present_objective"]) <= 1e-9 * abs(
        figures["best_objective"]
    ):
        outcome = f", for the same {figures['maximises']} as now, {number(figures['objective'])}."
    else:
        total = number(figures["best_objective"])
        outcome = f". It would {_gain(figures)}, making {total} in all.{_cost(figures)}"
    keep = f" {_KEEP} until that is measured." if figures["reason"] == "what-if" else ""
    if figures["reason"] in ("uncertain", "inconclusive", "too early", "untested", "no gain"):
        keep = f" {_KEEP}: even so, a gain is not likely enough."
    return opening + outcome + keep


def _plan(figures: Section, rewards: list[float] | None = None) -> str:
    """These rewards, or else those of the best plan."""

    def words(reward: float) -> str:
        size = f"{round(100 * abs(reward), 1):g}%"
        return "no reward" if size == "0%" else f"{size} {'off' if reward > 0 else 'surcharge'}"

    offers = [words(r) for r in rewards or [tier["best_reward"] for tier in figures["tiers"]]]
    if len(set(offers)) == 1:
        return "no reward" if offers[0] == "no reward" else f"everyone {offers[0]}"
    return listing(f"{t['name']} {o}" for t, o in zip(figures["tiers"], offers, strict=True))


def _gain(figures: Section) -> str:
    gain, objective = figures["versus_present"]["gain"], figures["maximises"]
    verb = "raise" if gain["estimate"] >= 0 else "lower"
    words = f"{verb} {objective} by {_money(figures, abs(gain['estimate']))}"
    if figures["horizon"]:
        words += f" over {count(figures['horizon'], 'day')}"
    if gain["low"] is None:
        return words
    low, high = sorted(copysign(1, gain["estimate"]) * gain[end] for end in ("low", "high"))
    return f"{words} ({percent(figures['level'])} interval {number(low)} to {number(high)})"


def _money(figures: Section, amount: float) -> str:
    return f"{number(amount)} {figures['currency'] or ''}".strip()


def _cost(figures: Section) -> str:
    cost, anyway = (figures["versus_none"][k]["estimate"] for k in ("reward_cost", "paid_anyway"))
    if cost <= 0 or any(tier["best_reward"] < 0 for tier in figures["tiers"]):
        return ""
    return (
        f" The rewards cost {_money(figures, cost)}, of which {number(anyway)} goes to purchases "
        "that would be made anyway."
    )


def _break_even(figures: Section) -> str:
    """Tiers with the same figures are named together."""
    alike: dict[tuple[str, str], list[str]] = {}
    for tier in figures["tiers"]:
        if (point := tier["break_even"])["lift"] is not None and tier["customers"]:
            key = percent(point["reward"]), percent(point["lift"])
            alike.setdefault(key, []).append(tier["name"])
    if not alike:
        return "The present rewards already take the whole margin."
    parts = [
        f"by {lift} for {reward} off" + (f" in {listing(names)}" if len(alike) > 1 else "")
        for (reward, lift), names in alike.items()
    ]
    return f"To break even, sales would have to rise {'; '.join(parts)}."


def _trust(figures: Section) -> str:
    if figures["what_if"]:
        assumed = listing(_ASSUMED[key] for key in figures["assumptions"])
        return f"A what-if, not a measurement. It takes on trust {assumed}."
    return {
        "none": "The break-even is arithmetic on your margin. Whether customers would respond that "
        "much has not been measured.",
        "measured": "It rests on random offers. Intervals cover the doubt about the response, and "
        "take the sales forecast as given. A coupon's effect is evidence about a standing reward, "
        "not proof.",
        "model-dependent": "As you asked, it rests on a model-dependent response, which can be "
        "confidently wrong. The intervals do not cover that risk.",
    }[figures["evidence"]]


def _notes(figures: Section, scenario: Scenario, advice: Advice) -> Iterator[str]:
    tiers, measured = figures["tiers"], scenario.measured
    if advice.cautious:
        yield "A bolder plan might earn more but could lose. This one gains across the interval."
    elif figures["optimality"] == "best found" and scenario.rewards:
        yield "The rules made the search too large to finish, so a slightly better plan may exist."
    if measured is not None and not figures["what_if"]:
        yield from _reach_of_evidence(tiers, measured, advice)
    if mixed := [tier["name"] for tier in tiers if len(set(tier["present_range"])) > 1]:
        yield f"Present rewards differ within {listing(mixed)}; the mean by sales is shown."
    if _over_budget(figures):
        cost = _money(figures, figures["present_cost"])
        yield f"The present rewards cost {cost}, more than the budget."
    if advice.change and scenario.budget is not None:
        most = figures["versus_none"]["reward_cost"]["high"] or 0
        if most > scenario.budget:
            yield f"The budget holds for the expected cost. A strong response costs {number(most)}."
    if advice.change and figures["objective"] < figures["present_objective"]:
        yield "The present rewards earn more than this plan, but the scenario does not allow them."
    if not scenario.response_is_known and any(tier.influence for tier in scenario.tier):
        yield "An assumed influence has no effect without a sensitivity. Assume one too."
    yield from _influence(figures)
    if scenario.objective == "revenue":
        yield "Revenue ignores the cost of goods, so it favours far larger rewards than profit."


def _reach_of_evidence(tiers: list[Section], measured: Measured, advice: Advice) -> Iterator[str]:
    largest = measured.offer_range[1]
    if any(tier["best_reward"] > largest - 0.009 for tier in tiers):
        yield f"The plan goes no further than the largest offer tested, {percent(largest)}."
    if any(tier["present_range"][1] > largest + 1e-9 for tier in tiers):
        yield (
            f"Some present rewards are above the largest offer tested, {percent(largest)}. "
            "What they earn now is projected from the smaller offers."
        )
    if measured.lasting is None:
        yield "Intervals allow for none or all of the added purchases being brought forward."
    elif measured.lasting < 0.995 and (advice.change or max(measured.draws.lasting) < 1):
        yield (
            f"These figures count {percent(measured.lasting)} of the purchases that the offers "
            "added. The rest seem only to have been brought forward."
        )


def _influence(figures: Section) -> Iterator[str]:
    """How the plan moves under the strongest influence tried, if the scenario's own is weaker."""
    plans = [plan for plan in figures["what_if_grid"]["plans"] if plan["sensitivity"] is None]
    strongest: Section = max(plans, key=lambda plan: plan["influence"] or 0, default={})
    influence = strongest.get("influence") or 0
    if influence > max(tier["influence"] for tier in figures["tiers"]):
        opening = f"What-if: were the influence of higher tiers' rewards {influence:g}, the plan"
        if strongest["rewards"] == [tier["best_reward"] for tier in figures["tiers"]]:
            yield f"{opening} would be the same."
        else:
            yield f"{opening} would give {_plan(figures, strongest['rewards'])}."
