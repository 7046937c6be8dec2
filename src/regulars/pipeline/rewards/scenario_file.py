"""Reading, answering and writing scenario files."""

import os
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
from regulars.rewards.scenario import Scenario

_HEADER = """\
# The inputs from which `regulars run` chose the rewards. Edit them and try again with
#   regulars rewards scenario.toml
# Change margin, rewards or ordered; beside them add budget or max_step; under a tier's name add
# fixed_reward, min_reward, max_reward or influence. Each group is a tier's expected sales at list
# price from customers with about the same log-odds of buying.
"""
_UNKNOWN = "# No response was measured. For a what-if, add sensitivity = 4, say, to every tier.\n"
_MEASURED = "# A sensitivity or lasting that differs from [measured] gives a what-if.\n"
_WHAT_IF = "# This is a WHAT-IF: the sensitivity or influence below is assumed, not measured.\n"


def reward_scenario(source: str | os.PathLike[str] | Mapping[str, Any] | Scenario) -> Stage[None]:
    """The best plan for a scenario, given as a TOML file, its keys or a `Scenario`."""
    if isinstance(source, str | os.PathLike):
        name, keys = os.fspath(source), read_toml(source)
    elif isinstance(source, Mapping | Scenario):
        name, keys = "scenario", _plain(source)
    else:
        raise InputError("A scenario is the path of a TOML file, a dict of its keys or a Scenario.")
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
    return f"{_HEADER}{status}\n{tomli_w.dumps(keys)}"


def _plain(value: Any) -> Any:
    """Python's and NumPy's ways to give a scenario as the types of a file, to be checked alike."""
    if isinstance(value, msgspec.Struct):
        value = msgspec.structs.asdict(value)
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value
