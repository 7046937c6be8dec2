"""A summary as one HTML page."""

from html import escape
from typing import Any

from regulars.report.sentences import sentences


def page(summary: dict[str, Any]) -> str:
    body = "".join(
        f"<h2>{title}</h2>" + "".join(f"<p>{escape(line)}</p>" for line in lines)
        for title, lines in sentences(summary).items()
    )
    return f'<!doctype html><meta charset="utf-8"><title>Regulars</title>{body}'
