"""What the user sees: progress on a terminal, plain sentences everywhere."""

import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import typer

from regulars import progress
from regulars.phrases import listing
from regulars.report.sentences import sentences

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


@contextmanager
def progress_bars() -> Iterator[None]:
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskID, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as bars:
        tasks: dict[str, TaskID] = {}

        def show(doing: str, done: int, total: int) -> None:
            if doing not in tasks:
                tasks[doing] = bars.add_task(_inert(doing), total=total if total > 1 else None)
            bars.update(tasks[doing], completed=done)
            if done == total:
                bars.remove_task(tasks.pop(doing))

        with progress.listening(show):
            yield


def print_result(summary: dict[str, Any], folder: Path, written: list[Path]) -> None:
    for title, lines in sentences(summary).items():
        typer.secho(title, bold=True)
        for line in lines:
            typer.echo(_fitted(line))
        typer.echo()
    names = [path.relative_to(folder).as_posix() for path in written]
    typer.echo(_inert(f"Wrote {listing(names)} in {folder}."))
    report = folder / "report.html"
    if report.exists():
        state = "Open {} in a browser." if report in written else "{} is from an earlier command."
        typer.echo(_inert(state.format(report)))


def print_problems(problems: Iterable[str]) -> None:
    for problem in problems:
        typer.echo(_inert(problem), err=True)


def _fitted(line: str) -> str:
    """Indented, and on a terminal wrapped to its width."""
    if not sys.stdout.isatty():
        return "  " + _inert(line)
    width = min(shutil.get_terminal_size().columns, 100)
    return textwrap.fill(_inert(line), width, initial_indent="  ", subsequent_indent="  ")


def _inert(text: str) -> str:
    """Text with its control characters spelt out, so that a cell cannot drive the terminal."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)
