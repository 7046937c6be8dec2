"""Finding columns by their usual names, in any case or spacing."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import TypeAlias

from regulars.errors import InputError
from regulars.inputs.signs import CODES
from regulars.phrases import listing

Ranks: TypeAlias = Sequence[str]
"""Patterns for a column's `simple` name. The first that fits any column decides."""

_UNIT = re.compile(rf"\((s|\d+|utc|gmt)\)|[\s_(\[]+(in )?({CODES.lower()}|[$€£¥₹])[)\]]?$")

EMAIL = "(customer|buyer|billing|client|user|contact)?email(address|billing)?"
CUSTOMER: Ranks = (
    "(customer|cust|client|user|buyer|member|shopper|household|loyalty)(unique|user)?"
    "(id|no|nr|num|number|key|code|ref|uuid)"
    "|kunden(nummer|nr|id)|id(customer|cliente?)|clienteid|klant(nummer|id)",
    f"{EMAIL}|customer|cust|client|user|buyer|member|shopper|kunde|cliente",
    "(account|contact)(id|no|number)|uid|cid|(customer|client|buyer|user)name",
    "id",
)
_EVENT = "order|purchase|invoice|transaction|trans|txn|sales?|event|activity|offer|cov"
DATE: Ranks = (
    f"({_EVENT})?(date|datetime|timestamp|dt)|date(of)?({_EVENT})"
    "|(ordered|purchased|placed)(at|on)|(bestell|kauf|rechnungs)?datum|fecha",
    f"(order)?created(at|on|date)?|datecreated|({_EVENT})time(stamp)?|orderpurchasetimestamp",
    "(paid|processed|completed|sent)(at|on|date)|paymentdate|(order|purchase)?day",
    "time",
    "(?!.*(ship|deliver|birth|refund|return|cancel|due|updat|sign|join|regist|first|last|expir"
    "|modif|export|valid|candid)).*date.*",
)
ITEM: Ranks = (
    "itemid",
    "(item|product|article)(id|no|code|number)|sku|stockcode|lineitemsku",
    "item|product",
)
CATEGORY: Ranks = ("category", "(item|product)(category|type)|categoryname")


@lru_cache(maxsize=20_000)
def simple(name: str) -> str:
    """A name without case, spaces, signs or unit: "Order #" is "orderno"."""
    name = _UNIT.sub("", unicodedata.normalize("NFKC", name[:200]).casefold().strip())
    return re.sub(r"[\W_]", "", name.replace("#", "no"))


def fits(name: str, *roles: Ranks) -> bool:
    return bool(_any_of(tuple(map(tuple, roles))).fullmatch(simple(name)))


@lru_cache
def _any_of(roles: tuple[Ranks, ...]) -> re.Pattern[str]:
    return re.compile("|".join(pattern for ranks in roles for pattern in ranks) or "(?!)")


def candidates(header: Sequence[str], ranks: Ranks) -> list[str]:
    """The columns that fit the best rank that any fits."""
    for pattern in ranks:
        if found := [name for name in header if re.fullmatch(pattern, simple(name))]:
            return found
    return []


def like_customer(column: str) -> Ranks:
    """The names under which another file would hold the same kind of id as `column`."""
    own = [re.escape(simple(column))] if simple(column) not in ("", "id") else []
    return [*own, EMAIL] if fits(column, [EMAIL]) else own


def named(header: Sequence[str], name: str) -> str | None:
    """The column that a user means by `name`."""
    near = [column for column in header if simple(column) == simple(name)]
    return name if name in header else near[0] if len(near) == 1 else None


def choose(
    file: str,
    header: Sequence[str],
    roles: Mapping[str, Ranks],
    required: Sequence[str],
    options: Mapping[str, str] = {},
) -> dict[str, str]:
    """The column of each role. `options` names the option, if any, that decides a role."""
    chosen: dict[str, str] = {}
    problems = []
    for role, ranks in roles.items():
        found = candidates([name for name in header if name not in chosen.values()], ranks)
        remedy = f"Say which with {options[role]}." if role in options else None
        if len(found) == 1:
            chosen[role] = found[0]
        elif found:
            remedy = remedy or "Remove or rename all but one."
            problems.append(f"{file}: the {role} could be in {quoted(found, 'or')}. {remedy}")
        elif role in required:
            usual = f"{role}_id" if role in ("customer", "item") else role
            remedy = remedy or f"Name it {usual}."
            problems.append(f"{file}: found no {role} column among {quoted(header)}. {remedy}")
    if problems:
        raise InputError(*problems)
    return chosen


def quoted(values: Sequence[str], last: str = "and", most: int = 30) -> str:
    """Users' text for a message: in quotes, on one line, and not too much of it."""
    shown = [re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", value[:60]) for value in values[:most]]
    more = [f"{len(values) - most:,} more"] if len(values) > most else []
    return listing([*(f'"{value}"' for value in shown), *more], last)
