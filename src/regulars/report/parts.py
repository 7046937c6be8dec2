"""What a page is made of. Every string is plain text, which the templates escape."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from regulars.report.charts import Chart


@dataclass(frozen=True)
class Fact:
    value: str
    label: str
    detail: str = ""


@dataclass(frozen=True)
class Facts:
    facts: Sequence[Fact]
    title: str = ""


@dataclass(frozen=True)
class Table:
    title: str
    head: Sequence[str]
    rows: Sequence[Sequence[str]]
    """In a cell, what follows a line break is small print."""
    caption: str = ""
    wide: bool = True
    labels: int = 1
    """How many of the first columns hold words. The others are aligned as numbers."""

    @classmethod
    def of_columns(cls, title: str, columns: dict[str, list[str]], caption: str) -> "Table":
        """A table of half the page's width, from its columns by heading."""
        rows = list(zip(*columns.values(), strict=True))
        return cls(title, list(columns), rows, caption, wide=False)


@dataclass(frozen=True)
class Rung:
    name: str
    colour: str
    requirement: str
    perk: str
    facts: Sequence[Fact]


@dataclass(frozen=True)
class Ladder:
    rungs: Sequence[Rung]
    caption: str


@dataclass(frozen=True)
class WhatIf:
    """Plans worked out beforehand, of which the reader's two choices show one."""

    responses: Sequence[str]
    influences: Sequence[str]
    plans: dict[tuple[int, int], Sequence[Facts]]


Part = Chart | Facts | Table | Ladder | WhatIf


@dataclass(frozen=True)
class Badge:
    """How far an answer can be trusted, in two or three words."""

    tone: Literal["good", "mixed", "weak", "none"]
    label: str


@dataclass(frozen=True)
class Headline:
    """An answer at a glance: one figure, what it counts, and its badge."""

    figure: str
    unit: str
    badge: Badge | None


SAVED = Badge("none", "Saved model")
