"""Reporting on long work. The library alone is silent; the command line listens."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

Listener = Callable[[str, int, int], None]
"""Called with what is being done, the steps finished and the steps in all."""

_listener: ContextVar[Listener] = ContextVar("listener", default=lambda *_: None)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def track(steps: Sequence[T], doing: str) -> Iterator[T]:
    """Yield each step, and report it as finished when the next is asked for."""
    for done, item in enumerate(steps):
        _listener.get()(doing, done, len(steps))
        yield item
    _listener.get()(doing, len(steps), len(steps))


@contextmanager
def step(doing: str) -> Iterator[None]:
    """Report one piece of work that has no steps of its own."""
    _listener.get()(doing, 0, 1)
    try:
        yield
    finally:
        _listener.get()(doing, 1, 1)
