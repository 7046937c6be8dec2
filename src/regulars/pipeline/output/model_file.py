"""model.json: plain JSON with a format version and a checksum. Opening it runs no code."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np

from regulars import __version__
from regulars.errors import InputError
from regulars.options.values import as_path

T = TypeVar("T")

FORMAT_VERSION = 1
MAX_BYTES = 50_000_000


def plain(value: Any) -> Any:
    """Dataclasses, arrays and dates as the lists, dictionaries and numbers of JSON."""
    return json.loads(json.dumps(msgspec.to_builtins(value, enc_hook=_listed), allow_nan=False))


def _listed(value: np.ndarray[Any, Any] | np.generic) -> Any:
    return value.tolist()


def stored(command: str, **sections: Any) -> dict[str, Any]:
    """The contents of model.json for these fitted stages."""
    model = {"format_version": FORMAT_VERSION, "regulars": __version__, "command": command}
    model |= plain({name: part for name, part in sections.items() if part is not None})
    return model | {"checksum": _checksum(model)}


def opened(source: str | os.PathLike[str] | dict[str, Any], kind: type[T]) -> T:
    """A stored model, from its path or its contents, as a `kind`."""
    name = "The model" if isinstance(source, dict) else str(source)
    damaged = f"{name} is damaged or is not a Regulars model ({{}}). Restore it, or fit it again."
    try:
        model = source if isinstance(source, dict) else _read(as_path(source, "The model"))
        version = msgspec.convert(model, _Header).format_version
        if version > FORMAT_VERSION:
            raise InputError(
                f"{name} has format version {version}, from a newer Regulars; this one "
                f"({__version__}) reads up to version {FORMAT_VERSION}. Upgrade Regulars."
            )
        if model.get("checksum") != _checksum(model):
            raise InputError(damaged.format("its contents do not match its checksum"))
        return msgspec.convert(model, kind, dec_hook=lambda _, values: np.array(values))
    except OSError as error:
        raise InputError(
            f"{error.filename or name}: cannot be read ({error.strerror}). Give the model.json "
            "that run, forecast or tiers wrote; score writes none."
        ) from None
    except InputError:
        raise
    except (ValueError, RecursionError, msgspec.MsgspecError) as error:
        raise InputError(damaged.format(error)) from None


class _Header(msgspec.Struct):
    format_version: int


def _read(path: Path) -> Any:
    file = path / "model.json" if path.is_dir() else path
    if file.stat().st_size > MAX_BYTES:
        raise ValueError(f"over {MAX_BYTES:,} bytes")
    return json.loads(file.read_bytes())


def _checksum(model: dict[str, Any]) -> str:
    """A digest of the values, so that spacing, key order and 1 for 1.0 make no difference."""
    body = json.dumps({key: value for key, value in model.items() if key != "checksum"})
    canonical = json.dumps(json.loads(body, parse_int=float), sort_keys=True)
    return hashlib.sha256(canonical.encode()).hexdigest()[:16]
