"""The command line: options in, one library call, printed result."""

import io
import sys

import typer

from regulars import __version__
from regulars.cli.commands import COMMANDS

app = typer.Typer(
    help="From a shop's own exports: who will buy again, which loyalty tiers to run, how customers "
    "respond to a discount, and what reward each tier should get.",
    epilog="Example: regulars run orders.csv --margin 0.35",
    no_args_is_help=True,
    add_completion=False,
    # Plain help needs no Rich, whose import would take longer than all the rest.
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={
        "help_option_names": ["-h", "--help"],
        "max_content_width": 110,
        # Typer loads Pydantic to check a flag that has no value, which doubles the time to help.
        "default_map": {"help": False},
    },
)


@app.callback(invoke_without_command=True)
def _version(version: bool = typer.Option(False, "--version", help="Show the version.")) -> None:
    if version:
        typer.echo(f"regulars {__version__}")
        raise typer.Exit


for _command in COMMANDS:
    _command.add_to(app)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name that the console's encoding lacks is spelt out.
        sys.stdout.reconfigure(errors="backslashreplace")
    app(prog_name="regulars")
