"""TOML files that people type: scenarios, ladders and options."""

import os
import re
import tomllib
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

from regulars.errors import InputError
from regulars.phrases import listing, suggest

T = TypeVar("T")

MAX_BYTES = 5_000_000

_PLAIN_TYPES = {
    "float": "a number",
    "int": "a whole number",
    "str": "text in quotes",
    "bool": "true or false",
    "array": "a list in [brackets]",
    "object": "a table",
}
_PLAIN_LIMITS = {">=": "at least", "<=": "at most", ">": "above", "<": "below"}


def read_toml(path: str | os.PathLike[str]) -> dict[str, Any]:
    file = Path(path)
    try:
        if file.stat().st_size > MAX_BYTES:
            raise InputError(f"{file}: over {MAX_BYTES:,} bytes. Is this the right file?")
        return tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"{file}: cannot be read ({error.strerror}). Check the path.") from None
    except UnicodeDecodeError:
        raise InputError(f"{file}: is not UTF-8 text. Save it again as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(
            f"{file}: is not valid TOML: {error}. Write each setting once, as key = value, with "
            'text in straight quotes ("Gold") and numbers like 1500 or 0.05.'
        ) from None


def convert(data: Any, kind: type[T], source_name: str) -> T:
    """`data` as a `kind`, or an error that gives the key and the remedy.

    Declare `kind` as a `msgspec.Struct` with `forbid_unknown_fields=True`, with limits in
    `msgspec.Meta`. A `Meta(description=...)` on a field is offered as the remedy.
    """
    try:
        return msgspec.convert(data, kind)
    except msgspec.ValidationError as error:
        raise InputError(f"{source_name}: {_explain(str(error), data, kind)}") from None


def _explain(message: str, data: Any, kind: type) -> str:
    problem, _, location = message.partition(" - at `$")
    path = [int(i) if i else key for key, i in re.findall(r"\.(\w+)|\[(\d+|\.\.\.)\]", location)
            if i != "..."]  # fmt: skip
    expected, description = _type_at(inspect.type_info(kind), path)
    where = " ".join(f"number {part + 1}" if isinstance(part, int) else part for part in path)
    within = f" in {where}" if where else ""
    if unknown := re.match(r"Object contains unknown field `(.*)`", problem, re.DOTALL):
        keys = [field.encode_name for field in getattr(expected, "fields", ())]
        return f'unknown key "{unknown[1]}"{within}. {suggest(unknown[1], keys)}'
    if missing := re.match(r"Object missing required field `(.*)`", problem):
        return f"{missing[1]} is missing{within}. Add a line {missing[1]} = …"
    for part in path:
        data = data[part]
    if isinstance(expected, inspect.LiteralType):
        wanted = listing((f'"{value}"' for value in expected.values), "or")
    else:
        wanted = re.sub(r"`(\w+)[^`]*`", lambda m: _PLAIN_TYPES.get(m[1], m[1]), problem)
        wanted = wanted.removeprefix("Expected ").partition(", got ")[0]
        if not problem.startswith("Expected "):
            return f"{where}: {wanted}" if where else wanted
        wanted = re.sub(r"(?<=number) ([<>]=?) (\S+)", _plain_limit, wanted)
    remedy = f" {description}" if description else ""
    return f"{where} is {repr(data)[:80]}. It must be {wanted}.{remedy}"


def _plain_limit(found: re.Match[str]) -> str:
    return f", {_PLAIN_LIMITS[found[1]]} {float(found[2]):,.12f}".rstrip("0").rstrip(".")


def _type_at(kind: inspect.Type, path: list[Any]) -> tuple[inspect.Type, str | None]:
    """The declared type at `path`, with its description if it has one."""
    if isinstance(kind, inspect.Metadata):
        inner, description = _type_at(kind.type, path)
        return inner, description or (kind.extra_json_schema or {}).get("description")
    if isinstance(kind, inspect.UnionType):
        return _type_at(kind.types[0], path)
    if path and isinstance(kind, inspect.CollectionType):
        return _type_at(kind.item_type, path[1:])
    if path and isinstance(kind, inspect.StructType | inspect.DataclassType):
        field = next(field for field in kind.fields if field.encode_name == path[0])
        return _type_at(field.type, path[1:])
    return kind, None
