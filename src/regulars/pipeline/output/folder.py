"""Writing a set of files into a folder: all of them or none, and never over someone's own file."""

import os
import tempfile
import zlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path

from regulars.errors import InputError

LEDGER = ".regulars"
"""Lists the name and checksum of each file that Regulars has written into the folder."""

Writer = Callable[[Path], object]


def output_folder(given: str | os.PathLike[str]) -> Path:
    """The folder that was asked for. Whatever is plainly wrong with it is said before any work."""
    if "://" in str(given):
        raise InputError(f"--out {given} is not a folder on this machine. Give a local path.")
    folder = Path(given).expanduser()
    if any(path.is_file() for path in (folder, *folder.parents)):
        raise InputError(f"--out {given}: a file is in the way of this folder. Choose another.")
    return folder


def write_folder(folder: Path, writers: Mapping[str, Writer], inputs: Iterable[Path] = ()) -> None:
    """Write each named file beside the folder's other contents, replacing earlier output.

    Everything is first written to a scratch folder on the same disk, so that a full disk or an
    interruption strikes before anything earlier is touched.
    """
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=folder) as scratch:
            new, old = Path(scratch, "new"), Path(scratch, "old")
            for name, write in writers.items():
                for side in (new, old):
                    (side / name).parent.mkdir(parents=True, exist_ok=True)
                write(new / name)
            entries = {name: _entry(new, name) for name in writers}
            changed = _check(folder, entries, [path.resolve() for path in inputs])
            ledger = dict.fromkeys([*_ledger(folder), *entries.values()])
            (new / LEDGER).write_text("\n".join(ledger) + "\n", encoding="utf-8")
            _swap(folder, [LEDGER, *changed], new, old)
    except OSError as error:
        raise InputError(
            f"{folder}: cannot be written ({error.strerror or error}). Earlier output is "
            "unchanged. Free some space, close its open files, or choose another --out."
        ) from None


def _check(folder: Path, entries: dict[str, str], inputs: list[Path]) -> list[str]:
    """The names whose contents will change, if none of them is an input or the user's work."""
    ours = set(_ledger(folder))
    changed, problems = [], []
    for name, entry in entries.items():
        path = folder / name
        present = _entry(folder, name) if path.exists() else None
        if present == entry:
            continue
        changed.append(name)
        if present and path.resolve() in inputs:
            problems.append(f"{path} is an input of this command. Choose another --out.")
        elif present and present not in ours:
            problems.append(
                f"{path} was not written by Regulars, or has been edited since, and would be "
                "replaced. Move it or choose another --out."
            )
    if problems:
        raise InputError(*problems)
    return changed


def _swap(folder: Path, names: list[str], new: Path, old: Path) -> None:
    """Move the new files in, and everything back if that fails half-way."""

    def undo(name: str) -> None:
        if not (new / name).exists():
            (folder / name).replace(new / name)
        if (old / name).exists():
            (old / name).replace(folder / name)

    with ExitStack() as on_failure:
        for name in names:
            on_failure.callback(undo, name)
            (folder / name).parent.mkdir(exist_ok=True)
            if (folder / name).exists():
                (folder / name).replace(old / name)
            (new / name).replace(folder / name)
        on_failure.pop_all()


def _ledger(folder: Path) -> list[str]:
    path = folder / LEDGER
    return path.read_text("utf-8", errors="replace").splitlines() if path.exists() else []


def _entry(folder: Path, name: str) -> str:
    """A file's line in the ledger. A name may also stand for a folder of Parquet parts."""
    path, checksum = folder / name, 0
    for part in sorted(path.rglob("*")) if path.is_dir() else [path]:
        if part.is_file():
            with part.open("rb") as file:
                while block := file.read(1 << 20):
                    checksum = zlib.crc32(block, checksum)
    return f"{checksum:08x} {name}"
