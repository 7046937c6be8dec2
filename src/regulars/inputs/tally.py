"""How an input's rows were used, in figures that add up over parts of it."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from regulars.errors import InputError
from regulars.inputs import limits
from regulars.phrases import count

MOST_FAULTS = 40


class Note(NamedTuple):
    """A sentence, perhaps with a count of `noun` in its middle."""

    start: str
    noun: str = ""
    end: str = ""

    def spelt(self, number: int) -> str:
        return f"{self.start} {count(number, self.noun)}{self.end}" if self.noun else self.start


@dataclass(frozen=True)
class Tally:
    name: str
    files: list[str]
    columns: Mapping[str, str]
    """The column of each role."""
    read: int
    left_out: Counter[str]
    judged: int
    """The rows that were looked at for faults."""
    unreadable: int
    faults: list[str]
    """What is wrong with the first few unreadable rows, each with its place and remedy."""
    places: list[str]
    notes: Counter[Note]

    def __add__(self, other: "Tally") -> "Tally":
        return replace(
            self,
            read=self.read + other.read,
            left_out=self.left_out + other.left_out,
            judged=self.judged + other.judged,
            unreadable=self.unreadable + other.unreadable,
            faults=(self.faults + other.faults)[:MOST_FAULTS],
            places=(self.places + other.places)[:MOST_FAULTS],
            notes=self.notes + other.notes,
        )

    def check(self) -> None:
        """Stop if more than a handful of the rows are faulty."""
        if self.unreadable > limits.handful(self.judged):
            raise InputError(*self.faults)
