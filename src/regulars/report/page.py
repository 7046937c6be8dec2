"""A summary as one HTML page, as a notebook's display, and as Plotly figures."""

import re
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

import polars as pl
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from regulars.report.charts import Chart
from regulars.report.formats import MISSING, Summary, quantity
from regulars.report.outline import Outline, outline
from regulars.report.sentences import TITLES, sentences

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_ROWS_IN_NOTEBOOK = 5
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_COMMAND_OR_OPTION = re.compile(r"`(regulars [a-z -]+)`|(?<![\w-])(--[a-z][a-z-]+(?: 0\.\d+)?)")


def page(summary: Summary) -> str:
    """The whole report. It asks for no other file, so it works offline and as an attachment."""
    report, plotly = outline(summary), ""
    if _charts(report):
        plotly = files("plotly").joinpath("package_data/plotly.min.js").read_text("utf-8")
    return _templates().get_template("page.html").render(report=report, plotly=Markup(plotly))


def figures(summary: Summary) -> dict[str, "Figure"]:
    """Each chart of the report, by name."""
    from plotly.graph_objects import Figure

    return {chart.name: Figure(chart.titled_spec()) for chart in _charts(outline(summary))}


def notebook(summary: Summary, customers: pl.DataFrame | None) -> str:
    """The answers and the first rows of the table. It needs no script, and suits any theme."""
    report = outline(summary)
    head = pl.DataFrame() if customers is None else customers.head(_ROWS_IN_NOTEBOOK)
    return (
        _templates()
        .get_template("notebook.html")
        .render(
            headlines={TITLES[answer.anchor]: answer.headline for answer in report.answers},
            sections=sentences(summary),
            columns=head.columns,
            rows=[[_cell(value) for value in row] for row in head.iter_rows()],
            size=0 if customers is None else customers.height,
            charts=[chart.name for chart in _charts(report)],
        )
    )


def _charts(report: Outline) -> list[Chart]:
    chapters = (*report.chapters, *report.methods)
    return [part for chapter in chapters for part in chapter.parts if isinstance(part, Chart)]


def _cell(value: object) -> str:
    if isinstance(value, float):
        return quantity(value)
    return MISSING if value is None else str(value)


def _prose(sentence: str) -> Markup:
    """A sentence with its commands and options set as code, and its dates unbroken."""
    text = _COMMAND_OR_OPTION.sub(r"<code>\1\2</code>", str(escape(sentence)))
    return Markup(_DATE.sub(r"<time>\g<0></time>", text))


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("regulars.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"prose": _prose, "kind": lambda part: type(part).__name__}
    return templates
