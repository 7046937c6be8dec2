"""Reading, answering and writing scenario files."""

import os
import re
import textwrap
from collections.abc import Mapping
from typing import Any

import msgspec
import numpy as np
import tomli_w

from regulars import progress
from regulars.errors import InputError
from regulars.inputs.toml import convert, read_toml
from regulars.pipeline.handover import Stage
from regulars.pipeline.rewards.summary import reward_summary
from regulars.rewards.accounts import Accounts
from regulars.rewards.advice import advise
from regulars.rewards.checks import problems
from regulars.rewards.evidence import assumptions
from regulars.rewards.scenario import Measured, Rule, Scenario, Tier

_HEADER = """\
# The inputs from which `regulars run` chose the rewards. Edit them and try again with
#   regulars rewards scenario.toml
# Change margin, rewards or ordered, or add budget or max_step, above the first [[tier]]. Under a
# tier's name, add fixed_reward, min_reward or max_reward. A group holds the expected sales, at list
# price, of customers who respond alike.
"""
_UNKNOWN = "# No response was measured. For a what-if, add sensitivity = 4, say, to every tier.\n"
_MEASURED = "# An influence, or a sensitivity or lasting unlike that in [measured], is a what-if.\n"
_WHAT_IF = "# This is a WHAT-IF: the sensitivity or influence below is assumed, not measured.\n"
_NUMBERS = re.compile(r"\[\n((?: +[-+.\de]+,\n)+) *\]")


def reward_scenario(source: str | os.PathLike[str] | Mapping[str, Any] | Scenario) -> Stage[None]:
    """The best plan for a scenario, given as a TOML file, its keys or a `Scenario`."""
    if isinstance(source, str | os.PathLike):
        name, keys = os.fspath(source), read_toml(source)
    elif isinstance(source, Mapping | Scenario):
        name, keys = "scenario", _plain(source)
    else:
        raise InputError("A scenario is the path of a TOML file, a dict of its keys or a Scenario.")
    if faults := _misplaced(keys):
        raise InputError(*(f"{name}: {fault}" for fault in faults))
    scenario = convert(keys, Scenario, name)
    try:
        if faults := problems(scenario):
            raise InputError(*faults)
        with progress.step("Choosing rewards"):
            accounts = Accounts.of(scenario)
            return Stage(reward_summary(accounts, advise(accounts)), None)
    except InputError as error:
        raise InputError(*(f"{name}: {fault}" for fault in error.problems)) from None


def scenario_text(scenario: Scenario) -> str:
    status = _WHAT_IF if assumptions(scenario) else _MEASURED if scenario.measured else _UNKNOWN
    keys = msgspec.to_builtins(scenario) | {"ordered": scenario.ordered}
    return f"{_HEADER}{status}\n{_NUMBERS.sub(_filled, tomli_w.dumps(keys))}"


def _filled(numbers: re.Match[str]) -> str:
    """A list of numbers on as few lines as it takes; tomli_w gives each a line of its own."""
    items = " ".join(numbers[1].split()).removesuffix(",")
    return textwrap.fill(f"[{items}]", 88, subsequent_indent="    ", break_on_hyphens=False)


def _misplaced(keys: Mapping[str, Any]) -> list[str]:
    """TOML's two traps: single brackets, and a line at the end that joins the table above it."""
    found = []
    for name, kind in {"tier": Tier, "rule": Rule, "measured": Measured}.items():
        tables = keys.get(name) if isinstance(keys.get(name), list) else [keys.get(name)]
        if isinstance(keys.get(name), dict):
            if kind is not Measured:
                found.append(f"[{name}] needs double brackets. Start each one with [[{name}]].")
            tables = [keys[name], keys[name].get("draws")]
        strays = set(Scenario.__struct_fields__) - set(kind.__struct_fields__)
        found += [
            f"{key} is under {name}, but is for the whole scenario. Move it above the first table."
            for table in tables or ()
            if isinstance(table, dict)
            for key in table
            if key in strays
        ]
    return found


def _plain(value: Any) -> Any:
    """Python's and NumPy's ways to give a scenario as the types of a file, to be checked alike."""
    if isinstance(value, msgspec.Struct):
        value = msgspec.structs.asdict(value)
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value
