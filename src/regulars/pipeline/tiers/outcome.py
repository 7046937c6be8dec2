"""The outcome column: bought or not, or which category was bought."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from regulars.arrays import Ints
from regulars.errors import InputError, NotEnoughData
from regulars.phrases import count, listing
from regulars.pipeline.columns import NO, YES

MOST_CATEGORIES = 12
_SHOP_CATEGORIES = 5
FEWEST_CUSTOMERS = 60
FEWEST_OF_AN_OUTCOME = 10
_NOTHING = (*NO, "none", "nothing", "no purchase", "no_purchase")


@dataclass(frozen=True)
class Outcome:
    chose: Ints  # (rows,) 0 for nothing, a category from 1, or -1 where it is not known
    categories: tuple[str, ...] = ()  # empty for bought or not


def read_outcome(cells: pl.Series) -> Outcome:
    """An empty cell is unknown, unless it is the only way in which the column says "nothing"."""
    distinct = cells.drop_nulls().unique().sort()
    words = [
        f"{value:g}" if isinstance(value, float) else str(value).strip()
        for value in distinct.head(4 * MOST_CATEGORIES)
    ]
    bought = sorted({word for word in words if word.lower() not in _NOTHING})
    says_nothing = len(bought) < len(set(words))
    is_binary = all(word.lower() in YES for word in bought)
    if not is_binary:
        _check_categories(cells, bought, says_nothing)
    codes = [
        (word in bought) * (1 if is_binary else 1 + sum(b < word for b in bought)) for word in words
    ]
    empty = -1 if says_nothing or is_binary else 0
    chose = cells.replace_strict(distinct, codes, default=empty, return_dtype=pl.Int8)
    return Outcome(chose.to_numpy(), () if is_binary else tuple(bought))


def commonest_categories(category: pl.Series) -> Outcome:
    """A shop's categories, null for nothing bought. All but the commonest become "other"."""
    counts = category.drop_nulls().alias("name").value_counts()
    ranked = counts.sort("count", "name", descending=[True, False])["name"].to_list()
    kept = {name: name if i < _SHOP_CATEGORIES else "other" for i, name in enumerate(ranked)}
    names = sorted(set(kept.values()))
    codes = {name: 1 + names.index(group) for name, group in kept.items()}
    chose = category.replace_strict(codes, default=0, return_dtype=pl.Int8)
    return Outcome(chose.to_numpy(), tuple(names))


def check_enough(chose: Ints, *, raw: bool = False) -> None:
    buyers, fewest = int(np.count_nonzero(chose)), 1 if raw else FEWEST_OF_AN_OUTCOME
    if len(chose) < FEWEST_CUSTOMERS and not raw:
        raise NotEnoughData(
            f"Tiers need at least {FEWEST_CUSTOMERS} customers whose outcome is known, and there "
            f"{'is' if len(chose) == 1 else 'are'} {len(chose)}."
        )
    if min(buyers, len(chose) - buyers) < fewest:
        raise NotEnoughData(
            f"Of {count(len(chose), 'customer')}, {buyers:,} went on to buy. Tiers need at least "
            f"{fewest} who did and {fewest} who did not."
        )


def _check_categories(cells: pl.Series, bought: list[str], says_nothing: bool) -> None:
    is_text = cells.dtype == pl.String
    if (
        len(bought) > MOST_CATEGORIES
        or (not is_text and not all(word.isdigit() for word in bought))
        or any(word.lower() in ("yes", "true") for word in bought)
        or not (says_nothing or (is_text and cells.null_count()))
    ):
        examples = listing(f'"{word[:30]}"' for word in bought[:4])
        raise InputError(
            f'The outcome "{cells.name}" has values such as {examples}. Write 0/1, yes/no or '
            f"true/false; or the category that was bought (up to {MOST_CATEGORIES}), with "
            '"none" for nothing.'
        )
