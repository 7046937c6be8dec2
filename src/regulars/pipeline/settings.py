"""One command's inputs and options: taken from keywords and a TOML file, checked and recorded."""

import os
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, TypeVar

import tomli_w

from regulars.errors import InputError
from regulars.inputs.toml import read_toml
from regulars.options.commands import GROUPS
from regulars.options.values import alternatives, as_path, read_value
from regulars.phrases import suggest

Group = TypeVar("Group")

_SOURCES = ("orders", "table", "scenario", "saved_model", "input")
_ARGUMENTS = (*_SOURCES, "kind")


@dataclass(frozen=True)
class Settings:
    command: str
    values: dict[str, Any]
    """The arguments and options that were given, by name."""
    sources: frozenset[str]
    """The names that stand for files or frames."""
    config: Path | None = None

    @classmethod
    def gather(cls, command: str, options: dict[str, Any], **arguments: Any) -> "Settings":
        """Keywords win over the file that `options["config"]` names."""
        declared = {field.name: field for group in GROUPS[command] for field in fields(group)}
        sources = {name for name in arguments if name in _SOURCES}
        sources |= {name for name, field in declared.items() if alternatives(field) == (Any,)}
        given = {name: value for name, value in (options | arguments).items() if value is not None}
        config = as_path(given.pop("config"), "--config") if "config" in given else None
        if config:
            given = _from_file(config, {*declared, *arguments}, sources) | given

        values = {name: given.pop(name) for name in arguments if name in given}
        problems = [
            f"No {name.replace('_', ' ')} given. See regulars {command} --help."
            for name in arguments
            if name not in values
        ]
        for name, value in given.items():
            if name not in declared:
                problems.append(f'{command} has no option "{name}". {suggest(name, [*declared])}')
                continue
            try:
                values[name] = read_value(declared[name], value)
            except InputError as error:
                problems += error.problems
        if problems:
            raise InputError(*problems)
        return cls(command, values, frozenset(sources), config)

    def __getitem__(self, group: type[Group]) -> Group:
        names = {field.name for field in fields(group)}  # type: ignore[arg-type]
        return group(**{name: value for name, value in self.values.items() if name in names})

    @property
    def main(self) -> str:
        """The name of the orders or the table that the command works on."""
        return next(name for name in ("orders", "table", "input") if name in self.values)

    def having(self, **values: Any) -> "Settings":
        return replace(self, values=self.values | values)

    @property
    def paths(self) -> tuple[Path, ...]:
        """Every file and folder that the command reads."""
        given = (self.config, *(self.values.get(name) for name in self.sources))
        models = [folder / "model.json" for folder in _paths(self.values.get("saved_model"))]
        return (*models, *(path for source in given for path in _paths(source)))

    def record(self) -> str:
        """TOML that repeats this command, defaults included. Frames cannot be recorded."""
        defaults = {f.name: f.default for group in GROUPS[self.command] for f in fields(group)}
        arguments = {name: value for name, value in self.values.items() if name not in defaults}
        record: dict[str, Any] = {}
        for name, value in (arguments | defaults | self.values).items():
            if name in self.sources:
                paths = [_recorded(item) for item in _places(value)]
                value = paths[0] if len(paths) == 1 else paths
            elif isinstance(value, dict):
                value = ",".join(f"{offer}={share}" for offer, share in value.items())
            if value not in (None, (), [], ""):
                record[name] = value
        heading = f"# To repeat this: regulars {self.command} --config options.toml --out DIR\n"
        return heading + tomli_w.dumps(record)


def _places(source: Any) -> list[str]:
    """The paths among a source's parts and, for Spark, the addresses such as s3a://shop/orders."""
    items = source if isinstance(source, list | tuple) else [source]
    return [os.fspath(item) for item in items if isinstance(item, str | os.PathLike)]


def _paths(source: Any) -> list[Path]:
    return [Path(place).expanduser() for place in _places(source)]


def _recorded(place: str, folder: Path = Path()) -> str:
    return place if "://" in place else str((folder / Path(place).expanduser()).absolute())


def _from_file(config: Path, wanted: set[str], sources: set[str]) -> dict[str, Any]:
    """The file's settings for this command. Its paths count from its own folder.

    One file may serve several commands, so another command's options are passed over.
    """
    every = {f.name for groups in GROUPS.values() for group in groups for f in fields(group)}
    known = sorted(every | {*_ARGUMENTS})
    found = {key.replace("-", "_"): value for key, value in read_toml(config).items()}
    if key := next((key for key in ("out", "json") if key in found), None):
        raise InputError(f"{config}: {key} is for the command line. Remove it and give --{key}.")
    if "orders" in found:
        found.setdefault("input", found["orders"])  # as `score` calls them
    if unknown := [key for key in found if key not in known]:
        raise InputError(*(f'{config}: unknown key "{k}". {suggest(k, known)}' for k in unknown))
    for name in sources & found.keys():
        paths = [_recorded(place, config.parent) for place in _places(found[name])]
        if not paths:
            raise InputError(f'{config}: {name} must be a path in quotes, such as "{name}.csv".')
        found[name] = paths[0] if len(paths) == 1 else paths
    return {name: value for name, value in found.items() if name in wanted}
