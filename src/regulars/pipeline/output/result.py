"""What every command returns."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from regulars import progress
from regulars.options.common import CommonOptions
from regulars.pipeline.output.folder import Writer, output_folder, write_folder
from regulars.pipeline.output.model_file import plain
from regulars.pipeline.output.spreadsheet import write_table
from regulars.pipeline.settings import Settings
from regulars.report.sentences import sentences

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_WITHOUT_REPORT = ("history", "experiment", "simulate")


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """A command's answers. Nothing is on disk until `save`."""

    settings: Settings
    summary: dict[str, Any]
    """The contents of summary.json."""
    tables: Mapping[str, pl.DataFrame] = field(default_factory=dict)
    """Each table by its file's name without the ending: customers, history, offers, left_out."""
    model: dict[str, Any] | None = None
    """The contents of model.json, which `score` takes."""
    files: Mapping[str, str] = field(default_factory=dict)
    """Further text files by name, such as scenario.toml."""
    also_read: tuple[Path, ...] = ()

    def __post_init__(self) -> None:
        summary = plain({"command": self.settings.command} | self.summary)
        object.__setattr__(self, "summary", summary)

    @property
    def customers(self) -> pl.DataFrame | None:
        """The table with a row for each customer, where the command has one."""
        names = [name for name in ("customers", "history", "offers") if name in self.tables]
        return self.tables[names[0]] if names else None

    @property
    def figures(self) -> dict[str, "Figure"]:
        """Each chart of the report as a Plotly figure, by name."""
        from regulars.report.page import figures

        return figures(self._shown)

    def report(self) -> str:
        """The report as one HTML page."""
        from regulars.report.page import page

        return page(self._shown)

    def save(self, folder: str | os.PathLike[str] = "regulars-out") -> list[Path]:
        """Write all the files or none of them, and return their paths."""
        place, wants_report = output_folder(folder), self.settings[CommonOptions].report
        texts = {"summary.json": as_json(self.summary), **self.files}
        if self.model:
            texts["model.json"] = as_json(self.model)
        texts["options.toml"] = self.settings.record()
        with progress.step("Writing"):
            if wants_report and self.settings.command not in _WITHOUT_REPORT:
                texts = {"report.html": self.report()} | texts
            writers = self._table_writers()
            for name, text in texts.items():
                writers[name] = partial(Path.write_text, data=text, encoding="utf-8", newline="")
            write_folder(place, writers, (*self.settings.paths, *self.also_read))
        return [place / name for name in writers]

    def _table_writers(self) -> dict[str, Writer]:
        ending = self.settings[CommonOptions].format
        return {f"{name}.{ending}": partial(write_table, t) for name, t in self.tables.items()}

    @property
    def _shown(self) -> dict[str, Any]:
        """The summary that the charts are drawn from."""
        return self.summary

    def __repr__(self) -> str:
        return "\n\n".join(
            "\n".join([title, *lines]) for title, lines in sentences(self.summary).items()
        )

    def _repr_html_(self) -> str:
        from regulars.report.page import notebook

        customers = self.customers if isinstance(self.customers, pl.DataFrame) else None
        return notebook(self._shown, customers)


def as_json(contents: dict[str, Any]) -> str:
    return json.dumps(contents, indent=1) + "\n"
