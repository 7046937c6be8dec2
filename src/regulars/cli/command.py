"""How a library function and its declared options become a Typer command."""

import signal
import sys
from dataclasses import Field, dataclass, fields
from datetime import date
from functools import partial
from inspect import Parameter, Signature
from typing import Any, Literal, get_args, get_origin

import typer
from typer.core import TyperArgument, TyperCommand

import regulars
from regulars.cli import terminal
from regulars.errors import InputError
from regulars.options.commands import GROUPS
from regulars.options.values import alternatives, flag
from regulars.pipeline.output.folder import output_folder

_METAVARS: dict[Any, str] = {int: "N", float: "X", date: "DATE", Any: "FILE"}


class _Sectioned(TyperCommand):
    """Plain help, with each stage's options under a heading of their own."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, TyperArgument):
                sections["Arguments"].append((parameter.metavar or "", parameter.help or ""))
            elif record := parameter.get_help_record(ctx):
                heading = getattr(parameter, "rich_help_panel", None) or "Options"
                sections.setdefault(heading, []).append(record)
        for heading, records in sections.items():
            if records:
                with formatter.section(heading):
                    formatter.write_dl(records)


@dataclass(frozen=True)
class Argument:
    name: str
    help: str
    many: bool = False


@dataclass(frozen=True)
class Command:
    name: str
    function: str
    help: str
    example: str
    arguments: tuple[Argument, ...] = ()

    def add_to(self, app: typer.Typer) -> None:
        def callback(**given: Any) -> None:
            self._run(**given)

        callback.__signature__ = Signature(self._parameters())  # type: ignore[attr-defined]
        example = f"\b\nExample:\n  regulars {self.name} {self.example}"
        about = f"{self.help}\n\n{example}"
        app.command(self.name, cls=_Sectioned, help=about, short_help=self.help)(callback)

    def _parameters(self) -> list[Parameter]:
        # An argument may be left out because --config can supply it.
        declared: list[tuple[str, Any, Any]] = [
            (
                argument.name.lower() + "_",
                list[str] | None if argument.many else str | None,
                typer.Argument(None, metavar=argument.name, help=argument.help, show_default=False),
            )
            for argument in self.arguments
        ]
        out = typer.Option("regulars-out", "--out", metavar="DIR", help="Folder to write into.")
        config = typer.Option(None, "--config", metavar="FILE", help="TOML file of options.")
        as_json = typer.Option(False, "--json", help="Print summary.json instead of sentences.")
        declared += [
            ("out", str, out),
            *(
                _option(field, _heading(group))
                for group in GROUPS[self.name]
                for field in fields(group)
            ),
            ("config", str | None, config),
            ("as_json", bool, as_json),
        ]
        return [
            Parameter(name, Parameter.KEYWORD_ONLY, annotation=kind, default=default)
            for name, kind, default in declared
        ]

    def _run(self, out: str, as_json: bool, **options: Any) -> None:
        arguments = [_single(options.pop(a.name.lower() + "_")) for a in self.arguments]
        # Leaving by an exception lets a half-written folder be cleared away.
        for ending in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
            if signal.getsignal(ending) == signal.SIG_DFL:  # nohup has a hang-up ignored
                signal.signal(ending, lambda number, _: sys.exit(128 + number))
        try:
            with terminal.progress_bars():
                folder = output_folder(out)
                result = getattr(regulars, self.function)(*arguments, **options)
                written = result.save(folder)
        except InputError as error:
            terminal.print_problems(error.problems)
            raise typer.Exit(2) from None
        if as_json:
            typer.echo((folder / "summary.json").read_text(encoding="utf-8"), nl=False)
        else:
            terminal.print_result(result.summary, folder, written)


def _single(given: Any) -> Any:
    return given[0] if isinstance(given, list) and len(given) == 1 else given or None


def _heading(group: type[Any]) -> str:
    stage = group.__module__.rpartition(".")[2]
    return "Options" if stage == "common" else stage.capitalize()


def _option(field: Field[Any], heading: str) -> tuple[str, Any, Any]:
    """Values stay text here: the library reads them, as it does for Python and TOML."""
    kind, name, about = alternatives(field)[0], flag(field.name), field.metadata["help"]
    option = partial(typer.Option, None, show_default=False, rich_help_panel=heading)
    if kind is bool:
        about += " Default: on." if field.default else ""
        return field.name, bool | None, option(f"{name}/--no-{name[2:]}", help=about)
    metavar = field.metadata["metavar"] or _METAVARS.get(kind, "TEXT")
    if get_origin(kind) is Literal:
        metavar, about = "NAME", f"{about} One of: {', '.join(get_args(kind))}."
    if field.default not in (None, (), ""):
        shown = ",".join(map(str, field.default)) if type(field.default) is tuple else field.default
        about += f" Default: {shown}."
    return field.name, str | None, option(name, metavar=metavar, help=about)
