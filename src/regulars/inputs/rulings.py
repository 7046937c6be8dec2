"""What is decided from an input as a whole, kept apart from its use on the rows."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Rulings:
    """A reading fills this in. Given to the reading of a part, it makes the part read alike."""

    made: dict[tuple[str, str], Any] = field(default_factory=dict)
    """By input and question, such as ("orders", "date format")."""
    part: bool = False
    """The rows are those of some customers only, so the input as a whole cannot be refused."""

    def on(self, what: str, question: str, decide: Callable[[], T]) -> T:
        if (what, question) not in self.made:
            self.made[what, question] = decide()
        answer: T = self.made[what, question]
        return answer

    def copy(self, part: bool) -> "Rulings":
        return replace(self, made=dict(self.made), part=part)
