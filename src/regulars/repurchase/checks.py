"""Callers' lists, numbers and columns as checked arrays."""

import math

import numpy as np
from numpy.typing import ArrayLike

from regulars.arrays import Bools, Floats
from regulars.errors import InputError

MOST_PURCHASES = 1_000_000


def checked_columns(**given: ArrayLike) -> tuple[dict[str, Floats], tuple[int, ...]]:
    """Finite numbers of at least 0, flat and equally long, and the shape that they came in.

    A column called frequency must hold whole numbers, and none called recency may exceed age.
    """
    arrays = {name: _numbers(name, values) for name, values in given.items()}
    try:
        shape = np.broadcast_shapes(*(array.shape for array in arrays.values()))
    except ValueError:
        shapes = ", ".join(f"{name} {array.shape}" for name, array in arrays.items())
        raise InputError(
            f"The arrays differ in shape: {shapes}. Give one value a customer."
        ) from None
    columns = {name: np.broadcast_to(array, shape).ravel() for name, array in arrays.items()}
    for name, column in columns.items():
        if not (column.min(initial=0) >= 0 and column.max(initial=0) < np.inf):
            bad = ~(np.isfinite(column) & (column >= 0))
            refuse(name, column, bad, "It must be a finite number, 0 or more.")
    frequency = columns["frequency"]
    refuse(
        "frequency",
        frequency,
        (frequency != np.floor(frequency)) | (frequency > MOST_PURCHASES),
        f"It counts repeat purchases, so it must be a whole number up to {MOST_PURCHASES:,}.",
    )
    if (recency := columns.get("recency")) is not None:
        meaning = "Recency is the age at the last purchase, not the time since, so it"
        refuse("recency", recency, recency > columns["age"], f"{meaning} cannot exceed age.")
        refuse(
            "recency", recency, (frequency == 0) & (recency > 0), f"{meaning} is 0 at frequency 0."
        )
    return columns, shape


def refuse(name: str, column: Floats, bad: Bools, reason: str) -> None:
    if bad.any():
        first = int(bad.argmax())
        others = f" (and {bad.sum() - 1:,} more)" if bad.sum() > 1 else ""
        raise InputError(f"{name} is {column[first]:g} at position {first}{others}. {reason}")


def check_parameters(**parameters: float) -> None:
    problems = [
        f"{name} must be a positive, finite number, not {value!r}."
        for name, value in parameters.items()
        if not (isinstance(value, int | float | np.number) and 0 < value < math.inf)
    ]
    if problems:
        raise InputError(*problems)


def _numbers(name: str, values: ArrayLike) -> Floats:
    try:
        array = np.asarray(values)
        if array.dtype.kind in "biufO":
            return array.astype(np.float64, copy=False)
    except (TypeError, ValueError):
        pass
    raise InputError(f"{name} must hold plain numbers. Give times as numbers of days or weeks.")
