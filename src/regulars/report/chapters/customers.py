"""Whom to contact, and the most valuable customers where they were asked for."""

from collections.abc import Callable, Iterator
from typing import Any

from regulars.report.formats import Money, Summary, capital, quantity, reward, share, whole
from regulars.report.parts import Fact, Facts, Part, Table

_WHO = {
    "welcome": "New customers",
    "nudge to the next tier": "Nearly there",
    "win back": "Repeat buyers who have gone quiet",
    "leave alone": "Everyone else",
}


def actions(summary: Summary) -> Iterator[Part]:
    money, facts = Money.of(summary), []
    for group in summary["actions"]["groups"]:
        who = _WHO[group["action"]]
        if "expected_spend" in group:
            who += f", expected to spend {money.short(group['expected_spend'])}"
        facts.append(Fact(whole(group["customers"]), capital(group["action"]), who))
    yield Facts(facts)


def named(summary: Summary) -> Iterator[Part]:
    if not (customers := summary["named"]["customers"]):
        return
    columns: dict[str, tuple[str, Callable[[Any], str]]] = {
        "customer": ("Customer", str),
        "tier": ("Tier", str),
        "action": ("Action", capital),
        "reward": ("Reward", reward),
        "p_buy": ("Chance of buying", share),
        "expected_purchases": ("Expected purchases", quantity),
        "expected_spend": ("Expected sales", Money.of(summary)),
    }
    shown = {key: column for key, column in columns.items() if key in customers[0]}
    yield Table(
        "By what they are expected to buy",
        [head for head, _ in shown.values()],
        [[spell(customer[key]) for key, (_, spell) in shown.items()] for customer in customers],
        "This page names customers because --name-customers was given. Take care in forwarding it.",
        labels=len(shown.keys() & {"customer", "tier", "action"}),
    )
