"""Reading, answering and writing scenario files."""

import os
import re
import textwrap
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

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
from regulars.rewards.optimise import best_plan
from regulars.rewards.problem import Solution, problem_of
from regulars.rewards.scenario import Measured, Scenario

Given: TypeAlias = str | os.PathLike[str] | Mapping[str, Any] | Scenario
"""A scenario's TOML file, its keys, or the scenario itself."""

_HEADER = """\
# The inputs from which `regulars run` chose the rewards. Edit them and try again with
#   regulars rewards scenario.toml --out what-if
# Change margin, rewards or ordered, or add budget or max_step, above the first [[tier]]. Under a
# tier's name, add fixed_reward, min_reward or max_reward. A group holds the expected sales, at list
# price, of customers who respond alike.
"""
_UNKNOWN = "# No response was measured. For a what-if, add sensitivity = 4, say, to every tier.\n"
_MEASURED = "# An influence, or a sensitivity or lasting unlike that in [measured], is a what-if.\n"
_WHAT_IF = "# This is a WHAT-IF: the sensitivity or influence below is assumed, not measured.\n"
_NUMBERS = re.compile(r"\[\n((?: +[-+.\de]+,\n)+) *\]")


def reward_scenario(source: Given) -> Stage[None]:
    """The advice for a scenario, with its comparisons and what-ifs."""
    with _opened(source) as scenario, progress.step("Choosing rewards"):
        accounts = Accounts.of(scenario)
        return Stage(reward_summary(accounts, advise(accounts)), None)


def best_prices(scenario: Given) -> Solution:
    """A scenario's best `.prices` and their `.objective` alone, for studies that solve many."""
    with _opened(scenario) as checked:
        return best_plan(problem_of(checked))


@contextmanager
def _opened(source: Given) -> Iterator[Scenario]:
    """The checked scenario. Any fault found while it is in use is given under its name."""
    if isinstance(source, str | os.PathLike):
        name, keys = os.fspath(source), read_toml(Path(source).expanduser())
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
        yield scenario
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
    found = [
        f"[{name}] needs double brackets. Start each one with [[{name}]]."
        for name in ("tier", "rule")
        if isinstance(keys.get(name), dict)
    ]
    nested = {key for name in ("tier", "rule", "measured") for key in _keys_in(keys.get(name))}
    return found + [
        f"{key} is for the whole scenario. Move its line above the first [[tier]]."
        for key in Scenario.__struct_fields__
        if key in nested and key not in Measured.__struct_fields__
    ]


def _keys_in(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        yield from value
        value = list(value.values())
    for item in value if isinstance(value, list) else ():
        yield from _keys_in(item)


def _plain(value: Any) -> Any:
    """Python's and NumPy's ways to give a scenario as the types of a file, to be checked alike."""
    if isinstance(value, msgspec.Struct):
        value = msgspec.structs.asdict(value)
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value
