"""An option's value, however it was given, as the type that its declaration asks for."""

import math
import operator
import os
from collections.abc import Mapping
from dataclasses import Field
from datetime import date, datetime
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from regulars.errors import InputError
from regulars.phrases import listing

_LIMITS = {
    "least": (operator.ge, "at least"),
    "above": (operator.gt, "above"),
    "most": (operator.le, "at most"),
    "below": (operator.lt, "below"),
}
_WANTED: dict[Any, str] = {
    bool: "true or false",
    int: "a whole number",
    float: "a number, with a point for decimals",
    str: "text",
    date: "a date such as 2025-12-31",
    tuple: "a list with commas between",
    dict: "pairs such as 0=0.5,0.1=0.5",
}


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def as_path(given: Any, name: str) -> Path:
    """One file or folder, where a frame or a list will not do."""
    if not isinstance(given, str | os.PathLike):
        raise InputError(f"{name} is a {type(given).__name__}. Give one path.")
    return Path(given).expanduser()


def alternatives(field: Field[Any]) -> tuple[Any, ...]:
    """The types that the option may have, None apart."""
    is_union = get_origin(field.type) in (Union, UnionType)
    return tuple(
        t for t in (get_args(field.type) if is_union else [field.type]) if t is not NoneType
    )


def read_value(field: Field[Any], given: Any) -> Any:
    kinds = alternatives(field)
    for kind in kinds:
        try:
            value = _as(kind, given)
        except (ValueError, TypeError, OverflowError):
            continue
        _check_limits(field, value)
        return value
    wanted = [
        word
        for kind in kinds
        for word in (
            get_args(kind) if get_origin(kind) is Literal else [_WANTED[get_origin(kind) or kind]]
        )
    ]
    raise InputError(f"{flag(field.name)} is {given!r:.80}. Give {listing(wanted, 'or')}.")


def _as(kind: Any, given: Any) -> Any:
    origin = get_origin(kind)
    if kind is Any or (kind in (bool, str) and isinstance(given, kind)):
        return given
    if isinstance(given, bool):
        raise TypeError
    if origin is Literal:
        return get_args(kind)[get_args(kind).index(str(given).strip().lower())]
    if origin is tuple:
        items = given.split(",") if isinstance(given, str) else given
        stripped = (item.strip() if isinstance(item, str) else item for item in items)
        return tuple(_as(get_args(kind)[0], item) for item in stripped if item != "")
    if origin is dict:
        pairs = given.items() if isinstance(given, Mapping) else _as(tuple[Any, ...], given)
        split = (pair.split("=") if isinstance(pair, str) else pair for pair in pairs)
        return {_as(float, key): _as(float, value) for key, value in split}
    if kind is date:
        return datetime.fromisoformat(str(given).strip()).date()
    if kind is int and (isinstance(given, str) or given == int(given)):
        return int(given)
    if kind is float:
        is_percent = isinstance(given, str) and given.rstrip().endswith("%")
        value = float(given.rstrip("% ")) / 100 if is_percent else float(given)
        if math.isfinite(value):
            return value
    raise ValueError


def _check_limits(field: Field[Any], value: Any) -> None:
    limits = {name: at for name, at in field.metadata["limits"].items() if at is not None}
    for item in value if isinstance(value, tuple) else [value]:
        if isinstance(item, int | float) and not all(
            _LIMITS[name][0](item, at) for name, at in limits.items()
        ):
            allowed = listing(f"{_LIMITS[name][1]} {at:,}" for name, at in limits.items())
            is_share = isinstance(item, float) and 1 <= item <= 100 and max(limits.values()) <= 1
            hint = f" Write {item:g}% as {item / 100:g}." if is_share else ""
            raise InputError(f"{flag(field.name)} is {item:g}. It must be {allowed}.{hint}")
