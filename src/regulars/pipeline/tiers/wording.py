"""The stage's plain sentences, written from the figures in its summary."""

from itertools import pairwise

from regulars.phrases import count, listing, number, percent
from regulars.pipeline.handover import Section
from regulars.pipeline.tiers.model import POINTS, Rule
from regulars.pipeline.tiers.outcome import Outcome
from regulars.pipeline.tiers.shop_measures import SOCIAL_MEASURES
from regulars.tiers.terms import Term

_COUNTED = ("purchases", *SOCIAL_MEASURES, POINTS)
_NOT_WINDOWED = ("friends", "days_since_first_purchase", "active_days")
_NAMED = 8
_FEW_HELD_OUT_BUYERS = 50
_COSTLY_ROUNDING = 10.0
_SUSPICIOUS_AUC = 0.99


def amount(name: str, value: float, more: str = "") -> str:
    """Such as "5 reviews", "1 more friend" or "200 in spend"."""
    noun = "in spend" if name == "spend" else name[:-1] if name in _COUNTED and value == 1 else name
    figure = f"{value:,.2f}" if name == "spend" and value % 1 else f"{value:,.12g}"
    return f"{figure} {more}{noun}"


def lacking(name: str, gap: float) -> str:
    return amount(name, gap, "more ") if gap else f"a value for {name}"


def requirement(requires: dict[str, int | float]) -> str:
    needs = (
        amount(name, least) if name in (*_COUNTED, "spend") else f"{name} at least {least:,.12g}"
        for name, least in requires.items()
    )
    return listing(needs) or "Everyone"


def how_counted(rule: Rule, window_days: int | None) -> str:
    """The small print of a ladder, if it needs any."""
    said = []
    if rule.points:
        each = (
            f"{amount(POINTS, worth)} per {name[:-1] if name in _COUNTED else f'unit of {name}'}"
            for name, worth in rule.points.items()
        )
        said.append(f"Customers earn {listing(each)}.")
    if window_days and (recent := [name for name in rule.measures if name not in _NOT_WINDOWED]):
        said.append(f"Count {listing(recent)} over the last {window_days} days.")
    return " ".join(said)


def term(term: Term, name: str) -> str:
    log = f"log(1 + {name})" if term.unit == 1 else f"log(1 + {name} / {term.unit:g})"
    return {
        "linear": name,
        "log": log,
        "squared": f"({name} − {term.middle:g})²",
        "log squared": f"({log} − {term.middle:g})²",
        "zero": f"{name} is 0",
        "missing": f"{name} is missing",
    }[term.shape]


def scored(ladder: list[Section]) -> str:
    sizes = listing(f"{rung['customers']:,} in {rung['name']}" for rung in ladder)
    return f"The saved ladder puts {sizes}."


def on_table(name: str, outcome: Outcome, left_out: dict[str, str]) -> list[str]:
    """Notes on how the outcome column `name`, and the others, were read."""
    notes = []
    if left_out:
        reasons = [f'"{column}" {reason}' for column, reason in left_out.items()]
        more = [f"{len(reasons) - _NAMED} more columns"] if len(reasons) > _NAMED else []
        notes.append(f"Not used as a feature: {listing(reasons[:_NAMED] + more)}.")
    if outcome.categories:
        notes.append(
            f'"{name}" was read as a choice among {listing(outcome.categories)}, or nothing.'
        )
    if unknown := int((outcome.chose < 0).sum()):
        notes.append(
            f'{count(unknown, "row")} with no "{name}" got a tier but took no part in the fit.'
        )
    return notes


def on_empty(rows_by_measure: dict[str, int]) -> list[str]:
    return [
        f'"{name}" is empty in {count(rows, "row")}, where it counts toward no tier.'
        for name, rows in rows_by_measure.items()
        if rows
    ]


def explained(section: Section, notes: list[str]) -> Section:
    said = {"answer": _answer(section), "trust": _trust(section), "next": _next(section)}
    return said | {"notes": _notes(section) + notes} | section


def _answer(section: Section) -> str:
    lowest, *higher = ladder = section["ladder"]
    days = section.get("future_days")
    if not higher:
        bought = f"bought again within {days} days" if days else "bought"
        rate = f"{percent(lowest['buying_rate'])} of customers {bought}."
        if section["tiers_asked"] != "auto":
            return f"Everyone is in one tier. {rate}"
        return f"One tier is enough: no ladder foretold buying better than a single model. {rate}"
    asks = "; ".join(f"{rung['name']} for {rung['in_words']}" for rung in higher)
    rates = listing(f"{percent(rung['buying_rate'])} in {rung['name']}" for rung in ladder)
    sentences = (
        f"{len(ladder)} tiers: {asks}; {lowest['name']} for the rest.",
        section["how_counted"],
        f"Within {days} days, {rates} bought again." if days else f"{rates} bought.",
    )
    return " ".join(filter(None, sentences))


def _trust(section: Section) -> str:
    if section["raw"]:
        best = "proved the best" if section["optimality"] == "proved" else "the best found"
        return (
            f"This ladder is {best} for these rows. It was not tried on others, so it may only fit "
            "their noise, and its standard errors ignore the search."
        )
    held_out = count(section["difference"]["customers"], "held-out customer")
    if len(section["ladder"]) == 1:
        return f"Judged on {held_out}."
    if section["difference"]["verdict"] == "better":
        said = (
            f"The tiers really behave differently: on {held_out} they foretold buying better than "
            "one model for everyone."
        )
    else:
        said = (
            f"The tiers show no clear difference beyond a smooth trend: on {held_out} they did not "
            "beat one model for everyone by more than luck."
        )
    if stability := section["stability"]:
        said += (
            f" The thresholds {'are stable' if stability['stable'] else 'could move'}: on "
            f"resampled data, {percent(stability['same_tier'])} of customers keep their tier."
        )
    return said


def _next(section: Section) -> str:
    if section["raw"]:
        return "Run again without --raw to see whether the ladder holds on held-out customers."
    if len(section["ladder"]) == 1:
        return (
            "Use each customer's chance of buying to decide whom to contact. For a ladder all the "
            "same, give --tiers 3."
        )
    if not section["evidence"]["top_buys_more"]:
        return (
            "Do not publish this ladder yet: its top tier did not clearly buy more than its "
            "lowest. Try other measures with --by, or wait for more customers."
        )
    if section["difference"]["verdict"] == "better":
        return (
            "Publish the ladder, with a control group if you attach rewards: it shows who buys, "
            "not that reaching a tier makes them buy."
        )
    if section["thresholds_mark"] == "steps":
        return "Use the ladder to rank customers. It takes more of them to confirm its thresholds."
    return "Use the ladder as a simple way to rank customers, and feel free to move its thresholds."


def _notes(section: Section) -> list[str]:
    ladder, asked, notes = section["ladder"], section["tiers_asked"], []
    if "present" in section:
        notes.append(_on_present(section["present"]))
    if asked != "auto" and len(ladder) < asked:
        notes.append(
            f"Too many customers have the same measures to fill {asked} tiers, so there are fewer."
        )
    notes += [
        f"{higher['name']} customers bought less often than {lower['name']} ones."
        for lower, higher in pairwise(ladder)
        if higher["buying_rate"] < lower["buying_rate"]
    ]
    if section["solver"] == "milp" and len(ladder) > 1:
        notes.append(_on_gap(section["gap"]))
    if section["raw"]:
        if section["separated"]:
            notes.append(
                f"In {listing(section['separated'])} the features foretell some outcomes exactly, "
                "so the coefficients there are arbitrarily large and have no standard errors."
            )
        return notes
    return notes + _on_evidence(section)


def _on_gap(gap: float | None) -> str:
    if gap is None:
        return "The mixed-integer program gave no usable bound, so this is the search's ladder."
    if round(gap, 3) == 0:
        return "The mixed-integer program closed its gap."
    return (
        "The mixed-integer program did not rule out a ladder that is better by "
        f"{number(gap)} in log-likelihood."
    )


def _on_evidence(section: Section) -> list[str]:
    evidence, rounding, notes = section["evidence"], section["rounding"], []
    has_steps = section["thresholds_mark"] == "steps"
    if not has_steps and len(section["ladder"]) > 1:
        notes.append(
            "No sharp step in buying could be placed, so the thresholds are those that best "
            "separate likely buyers from unlikely ones."
        )
    rate = evidence["buying_rate"]
    if section["difference"]["customers"] * min(rate, 1 - rate) < _FEW_HELD_OUT_BUYERS:
        notes.append(
            "Few customers were held out, so only a large difference between tiers could show."
        )
    if evidence["auc"] > _SUSPICIOUS_AUC:
        notes.append(
            "Buying is foretold almost perfectly. Check that no feature gives the outcome away."
        )
    if has_steps and rounding and rounding["log_likelihood_cost"] > _COSTLY_ROUNDING:
        exact = "; ".join(requirement(needs) for needs in rounding["unrounded"][1:])
        notes.append(
            f"Rounding moved {percent(rounding['share_moved'])} of customers to another tier. "
            f"Unrounded, the thresholds fit clearly better: {exact}."
        )
    if section["choices_from"] < section["fitted_customers"]:
        notes.append(
            f"The choices were made and judged on a sample of {section['choices_from']:,} "
            f"customers; thresholds and coefficients come from all {section['fitted_customers']:,}."
        )
    return notes


def _on_present(present: Section) -> str:
    compared = {"better": "better than", "worse": "less well than", "alike": "about as well as"}
    return (
        f"The proposed ladder foretells buying {compared[present['proposed_is']['verdict']]} the "
        f"present one. Counting tiers from the lowest, {count(present['up'], 'customer')} would "
        f"move up, {present['down']:,} down and {present['same']:,} stay."
    )
