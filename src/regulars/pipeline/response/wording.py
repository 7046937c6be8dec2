"""The response in a shop's words."""

from collections.abc import Sequence

from regulars.phrases import count, number, percent
from regulars.pipeline.handover import Section
from regulars.response.checks import FEWEST_SAMPLED
from regulars.response.verdict import Doubt, Finding

_DOUBTS = {
    "no offers": "The orders show no discounts and there is no file of offers.",
    "no rows": "No offer can be judged: {}.",
    "short history": "The orders do not reach back before the last {}.",
    "same outcome": "Either everyone bought or nobody did, so there is nothing to compare.",
    "no variation": "The recorded offers do not vary, so there is nothing to compare.",
    "rule": "Customers' discounts follow {}, so they are no evidence of a response.",
    "flat": "The data fit very different responses about equally well.",
    "not converged": "This method did not settle on an answer; --method mle is surer.",
    "naive": "The naive method takes the offer shares from buyers, which is biased by design.",
    "impossible shares": "The given shares are impossible: more customers got {} than they allow.",
    "unlike arms": "The customers who got different offers already differed in {}, so the offers "
    "were aimed, not random.",
    "followed up": "Whether a customer soon got another offer depended on the first one, so the "
    "offers that are left are not a random set.",
    "confounder": "Both the offers and buying vary with {}, which is not among --features.",
    "not declared": "The offers were not declared random, and offers aimed at keen or lapsed "
    "customers look like a response when there is none.",
    "partial record": "The recorded offers are not a random sample: {} is missing from them. "
    "Write 0 for no offer, and leave a cell empty only where it is unknown.",
    "buyers only": "Only buyers' offers are known, so the estimate rests on the model's shape.",
    "orders only": "Orders show only the discounts that were used: one without a discount does not "
    "prove that nothing was offered.",
    "small sample": f"A sample of offers needs at least {FEWEST_SAMPLED} buyers and non-buyers, "
    "so the estimate rests on the model's shape.",
    "overruled": "The sample of recorded offers does not bear out the fit to everyone.",
}
_EXPERIMENT = "Run a randomised test: `regulars experiment` plans one and assigns the customers."


def rate_off(offer: float) -> str:
    return f"{round(100 * offer, 1):g}% off"


def offer_name(offer: float, levels: Sequence[float]) -> str:
    if offer == 0:
        return "no offer"
    if max(levels) < 1 and min(levels) >= 0:
        return rate_off(offer)
    return "the offer" if list(levels) == [0, 1] else f"an offer of {number(offer)}"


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
    effect, notes = _effect(section["effects"]), _bends(section)
    if finding.verdict == "model-dependent":
        return {
            "answer": f"If the model is right, {effect}. This is not a measurement.",
            "trust": f"Model-dependent: it can be confidently wrong. {why}",
            "next": _remedy(finding),
            "notes": notes,
        }
    slope = section["sensitivity"]
    is_clear = slope["low"] > 0 or slope["high"] < 0
    return {
        "answer": f"{effect[0].upper()}{effect[1:]}." + ("" if is_clear else " It may do nothing."),
        "trust": f"Measured on {count(section['rows'], 'offer')}, with 95% intervals. {why}",
        "next": "Weigh the lift against its cost, and keep a control group under any new reward."
        if is_clear
        else "Do not raise rewards on this evidence. A larger test would narrow the interval.",
        "notes": notes,
    }


def _remedy(finding: Finding) -> str:
    kinds = {doubt.kind for doubt in finding.doubts}
    if kinds == {"not declared"}:
        return (
            f"If the offers were drawn at random, say so with --randomised. If not: {_EXPERIMENT}"
        )
    if "orders only" in kinds:
        return f"Give --offers, if you know what everyone was offered. If not: {_EXPERIMENT}"
    if "buyers only" in kinds and kinds <= {"buyers only", "not declared", "flat"}:
        return f"If the offers were drawn at random, give --offer-shares. If not: {_EXPERIMENT}"
    return _EXPERIMENT


def _effect(effects: list[Section]) -> str:
    """Such as "10% off lifts buying from 20% to between 21% and 24%"."""
    levels = [point["offer"] for point in effects]
    base, point = effects[0], effects[(len(effects) + 1) // 2 if len(effects) > 2 else 1]
    start, low, high = base["estimate"], point["low"], point["high"]
    verb = "lifts" if low > start else "lowers" if high < start else "takes"
    shown = [percent(share) for share in (start, low, high)]
    for decimals in (1, 2):
        if len(set(shown)) < 3 and min(start, low) > 0.1 ** (decimals + 1):
            shown = [percent(share, decimals) for share in (start, low, high)]
    name = offer_name(point["offer"], levels)
    instead = f" in place of {offer_name(base['offer'], levels)}" if base["offer"] else ""
    return f"{name}{instead} {verb} buying from {shown[0]} to between {shown[1]} and {shown[2]}"


def _bends(section: Section) -> list[str]:
    """Say where an arm's own buying rate is far from the fitted curve."""
    levels = [level["offer"] for level in section["levels"]]
    notes = []
    for level, fitted in zip(section["levels"], section["effects"], strict=True):
        rate, expected = level["rate"], fitted["estimate"]
        if section["verdict"] != "measured" or rate is None or len(levels) < 3:
            break
        if abs(rate["estimate"] - expected) > max(
            0.8 * (rate["high"] - rate["low"]), 0.03 * expected
        ):
            notes.append(
                f"With {offer_name(level['offer'], levels)}, {percent(rate['estimate'], 1)} bought "
                f"where the curve says {percent(expected, 1)}: the response is not a steady one."
            )
    return notes[:2]


def lasting(share: Section | None, window: int) -> str:
    """What became of the added purchases."""
    span = f"{3 * window} days"
    if share is None:
        return (
            f"Whether those purchases were only brought forward takes {span} with no other offer "
            "to tell."
        )
    return (
        f"Over {span}, between {percent(share['low'], 0)} and {percent(share['high'], 0)} of the "
        "added purchases were new ones, and not merely brought forward."
    )
