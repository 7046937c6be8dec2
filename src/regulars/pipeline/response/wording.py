"""The response in a shop's words."""

from collections.abc import Sequence

from regulars.phrases import count, listing, number, percent
from regulars.pipeline.handover import Section
from regulars.pipeline.response.windows import NO_CONTRAST, NOT_OVER, OVERLAPS
from regulars.response.checks import FEWEST_SAMPLED
from regulars.response.verdict import Doubt, Finding

_DOUBTS = {
    "no offers": "The orders show no discounts and there is no file of offers.",
    "no rows": "No offer can be judged: {}.",
    "short history": "The orders do not reach back before the last {}.",
    "same outcome": "Either everyone bought or nobody did, so there is nothing to compare.",
    "few buyers": f"A purchase followed {{}}, and it takes {FEWEST_SAMPLED} to compare the groups.",
    "at checkout": "Nearly every offer is dated on the day of a purchase, so it seems to have come "
    "with that purchase, not before it.",
    "no variation": "The recorded offers do not vary, so there is nothing to compare.",
    "one discount": "Buyers in the last {} all got the same discount, or none, so there is nothing "
    "to compare.",
    "rule": "Customers' discounts follow {}, so they are no evidence of a response.",
    "flat": "The data fit very different responses about equally well.",
    "separated": "Under one offer everyone bought or nobody did, so the response has no bound.",
    "not converged": "This method did not settle on an answer.",
    "naive": "The naive method takes the offer shares from buyers, which is biased by design.",
    "impossible shares": "The given shares are impossible: more customers got {} than they allow.",
    "absent level": "The given shares say that some got {}, but no row records it.",
    "unlike arms": "The customers who got different offers already differed in {}, so the offers "
    "look aimed, not random.",
    "unlike buyers": "Buyers got larger offers than the shares say among some customers and "
    "smaller ones among others, so the offers look aimed, not random.",
    "followed up": "Whether a customer soon got another offer depended on the first one, so the "
    "offers that are left are not a random set.",
    "confounder": "Both the offers and buying vary with {}, so the groups are not alike.",
    "not declared": "The offers were not declared random, and aimed ones can pass for a response.",
    "partial record": "The recorded offers are not a random sample: rows with {} are missing.",
    "buyers only": "Only buyers' offers are known, so any estimate rests on the model's shape.",
    "orders only": "Orders show only the discounts that were used, not who was offered one.",
    "small sample": f"A sample of offers needs at least {FEWEST_SAMPLED} buyers and non-buyers, "
    "so any estimate rests on the model's shape.",
    "overruled": "The sample of recorded offers does not bear out the fit to everyone.",
}
_EXPERIMENT = "Run a randomised test: `regulars experiment` plans one and assigns the customers."
_OR_ELSE = "If not, `regulars experiment` plans a randomised test."
_BLANKS = "Write 0 for no offer, and leave a cell empty only where the offer is unknown."
_REMEDIES = {
    OVERLAPS: "Give an --offer-window no longer than the days between a customer's offers.",
    NOT_OVER: "Export the orders again once the offers have run, or give a shorter --offer-window.",
    NO_CONTRAST: "If a random group got nothing, list its customers too, with the same date and an "
    f"offer of 0. {_OR_ELSE}",
    "at checkout": "Date each offer on the first day that it could be used, and list those who did "
    "not buy too.",
    "naive": "Use --method mle.",
    "not converged": "Use --method mle.",
    "impossible shares": "Check --offer-shares: each offer is written as it is in the data.",
    "absent level": f"Check --offer-shares. {_BLANKS}",
    "partial record": _BLANKS,
    "separated": "Check the offers of those who did not buy: all must be listed, and 0 must mean "
    "no offer, not an unknown one.",
    "same outcome": f"If only buyers are listed, add those who did not buy. {_OR_ELSE}",
    "no variation": f"If some got no offer, write 0 for them. {_OR_ELSE}",
    "not declared": f"If the offers were drawn at random, say so with --randomised. {_OR_ELSE}",
    "orders only": f"If you know what everyone was offered, give it as --offers. {_OR_ELSE}",
    "buyers only": f"If the offers were drawn at random, give --offer-shares. {_OR_ELSE}",
}
"""By the gravest doubt, or by why the offers were left out."""
UNUSED_DRIVERS = (
    "--offer-depends-on is not used with --offers: every customer of a date must have had the same "
    "chance of each offer."
)
UNSTEADY = (
    "Purchases did not rise steadily with the size of the offer, so the response that the rewards "
    "rest on has a wider interval."
)


def rate_off(offer: float) -> str:
    return f"{round(100 * offer, 1):g}% off"


def offer_name(offer: float, levels: Sequence[float]) -> str:
    if offer == 0:
        return "no offer"
    if list(levels) == [0, 1]:
        return "the offer"
    are_shares = min(levels) >= 0 and max(levels) <= 1
    return rate_off(offer) if are_shares else f"an offer of {number(offer)}"


def reason(finding: Finding) -> str:
    if finding.doubts:
        levels = [0.0] if finding.levels is None else finding.levels.tolist()
        return " ".join(_doubt(doubt, levels) for doubt in finding.doubts[:2])
    if finding.rows and finding.rows.seen.all():
        return "The offers were random, and are known for buyers and non-buyers alike."
    known = "their shares are known" if finding.used_shares else "a sample of non-buyers' is known"
    return f"The offers were random, and {known}."


def _doubt(doubt: Doubt, levels: Sequence[float]) -> str:
    about = doubt.about
    if isinstance(about, float):
        about = offer_name(about, sorted({*levels, about}))
    return _DOUBTS[doubt.kind].format(about)


def sentences(finding: Finding, section: Section) -> Section:
    """`answer`, `trust`, `next` and `notes`, from the section's figures."""
    why = section["reason"]
    if finding.verdict == "unknown":
        answer = "The data cannot tell how much a discount moves buying."
        return {"answer": answer, "trust": f"Unknown. {why}", "next": _remedy(finding), "notes": []}
    effect = _effect(section["effects"])
    if finding.verdict == "model-dependent":
        return {
            "answer": f"If the model is right, {effect}. This is not a measurement.",
            "trust": f"Model-dependent, so it may be far off. {why}",
            "next": _remedy(finding),
            "notes": [],
        }
    slope, notes = section["sensitivity"], []
    answer = f"{effect[0].upper()}{effect[1:]}."
    if _bends(section):
        answer = _arm_by_arm(section["levels"])
        notes.append("The sensitivity is the average slope of a response that is not a steady one.")
    elif slope["low"] <= 0 <= slope["high"]:
        answer += " It may do nothing."
    return {
        "answer": answer,
        "trust": f"Measured on {count(section['rows'], 'offer')}, with 95% intervals. {why}",
        "next": "Weigh the lift against its cost, and keep a control group under any new reward."
        if slope["low"] > 0
        else "Do not raise rewards: larger offers did not sell more."
        if slope["high"] < 0
        else "Do not raise rewards on this evidence. A larger test would narrow the interval.",
        "notes": notes,
    }


def unlike(columns: Sequence[str]) -> str:
    named = listing(f'"{name}"' for name in columns[:3])
    return (
        f"The groups differ in {named}. If that dates from before the offer, they were not random: "
        "name such columns with --balance-on."
    )


def _remedy(finding: Finding) -> str:
    gravest = finding.doubts[0]
    key = str(gravest.about) if gravest.kind == "no rows" else gravest.kind
    return _REMEDIES.get(key, _EXPERIMENT)


def _effect(effects: list[Section]) -> str:
    """Such as "10% off lifts buying from 20% to between 21% and 24%"."""
    levels = [point["offer"] for point in effects]
    base, point = effects[0], effects[len(effects) // 2]
    start, low, high = base["estimate"], point["low"], point["high"]
    verb = "lifts" if low > start else "lowers" if high < start else "takes"
    shown = [percent(share) for share in (start, low, high)]
    for decimals in (1, 2):
        if len(set(shown)) < 3 and min(start, low) > 0.1 ** (decimals + 1):
            shown = [percent(share, decimals) for share in (start, low, high)]
    name = offer_name(point["offer"], levels)
    instead = f" in place of {offer_name(base['offer'], levels)}" if base["offer"] else ""
    return f"{name}{instead} {verb} buying from {shown[0]} to between {shown[1]} and {shown[2]}"


def _bends(section: Section) -> bool:
    """Whether an arm's own buying rate is over three standard errors, and 3%, from the curve."""
    pairs = zip(section["levels"], section["effects"], strict=True)
    return len(section["levels"]) > 2 and any(
        abs(rate["estimate"] - curve["estimate"])
        > max(0.8 * (rate["high"] - rate["low"]), 0.03 * curve["estimate"])
        for level, curve in pairs
        if (rate := level["rate"])
    )


def _arm_by_arm(arms: list[Section]) -> str:
    levels = [arm["offer"] for arm in arms]
    rates = (
        f"{percent(rate['low'], 1)} to {percent(rate['high'], 1)} with "
        + offer_name(arm["offer"], levels)
        for arm in arms
        if (rate := arm["rate"])
    )
    return f"Buying does not follow the size of the offer steadily: it is {listing(rates)}."


def lasting(share: Section | None, window: int) -> str:
    """What became of the added purchases."""
    span = f"{3 * window} days"
    if share is None:
        return (
            f"Whether those purchases were only brought forward takes {span} with no other offer "
            "to tell."
        )
    if share["low"] == 0 and share["high"] == 1:
        return "The test is too small to tell whether those purchases were only brought forward."
    low, high = percent(share["low"], 0), percent(share["high"], 0)
    return (
        f"Over {span}, {f'about {low}' if low == high else f'{low} to {high}'} of the added "
        "purchases were new ones, and not merely brought forward."
    )
