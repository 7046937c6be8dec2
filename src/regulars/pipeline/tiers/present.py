"""The ladder that a shop runs today, from the TOML file of --current-ladder."""

from dataclasses import dataclass
from itertools import combinations
from typing import Annotated

import msgspec
import numpy as np

from regulars.arrays import Floats, Ints
from regulars.errors import InputError
from regulars.inputs.toml import convert, read_toml
from regulars.options.tiers import TierShopOptions
from regulars.pipeline.tiers.model import POINTS, Rule, plain
from regulars.pipeline.tiers.past import YEAR
from regulars.pipeline.tiers.shop_measures import measures_on
from regulars.tables import Shop

MOST_PRESENT_TIERS = 20
_NO_TIER = "No tier"  # for those below a ladder whose lowest tier asks for something
_START_A_TIER = "Start each tier with a line [[tier]]."

_Amount = Annotated[float, msgspec.Meta(ge=0, le=1e15)]


class _Tier(msgspec.Struct, forbid_unknown_fields=True):
    name: Annotated[str, msgspec.Meta(min_length=1, description='Write, say, name = "Gold".')]
    reward: Annotated[
        float, msgspec.Meta(ge=0, lt=1, description="A reward is a fraction: write 0.05 for 5%.")
    ] = 0.0
    requires: Annotated[
        dict[str, _Amount], msgspec.Meta(description="Write, say, requires = {purchases = 3}.")
    ] = {}


class _File(msgspec.Struct, forbid_unknown_fields=True):
    tier: Annotated[
        list[_Tier],
        msgspec.Meta(max_length=MOST_PRESENT_TIERS, description=_START_A_TIER),
    ] = []
    points: dict[str, _Amount] = {}
    window_days: Annotated[int, msgspec.Meta(ge=1, le=36_500)] = YEAR


@dataclass(frozen=True)
class PresentLadder:
    rule: Rule
    rewards: tuple[float, ...]
    window_days: int  # that its measures count


def read_present(options: TierShopOptions) -> PresentLadder | None:
    source = options.current_ladder
    if source is None:
        return None
    name, data = (
        ("current_ladder", source) if isinstance(source, dict) else (str(source), read_toml(source))
    )
    file = convert(data, _File, name)
    if not file.tier:
        raise InputError(f"{name}: lists no tiers. {_START_A_TIER}")
    tiers = [_Tier(_NO_TIER), *file.tier] if any(file.tier[0].requires.values()) else file.tier
    if problems := _problems(tiers, has_points=bool(file.points)):
        raise InputError(*(f"{name}: {problem}" for problem in problems))
    requires = tuple({m: plain(least) for m, least in t.requires.items() if least} for t in tiers)
    points = {measure: plain(worth) for measure, worth in file.points.items()}
    rule = Rule(tuple(tier.name for tier in tiers), requires, points or None)
    return PresentLadder(rule, tuple(tier.reward for tier in tiers), file.window_days)


def present_tiers(present: PresentLadder, shop: Shop, day: int) -> Ints:
    rule = present.rule
    return rule.tier_of(
        measures_on(shop, day, present.window_days, rule.measures, "The present ladder")
    )


def present_rewards(present: PresentLadder | None, shop: Shop) -> Floats:
    """Each customer's reward today; 0 with no ladder."""
    if present is None:
        return np.zeros(len(shop.ids))
    return np.array(present.rewards, dtype=np.float64)[present_tiers(present, shop, shop.today)]


def _problems(tiers: list[_Tier], has_points: bool) -> list[str]:
    problems = []
    for lower, higher in combinations(tiers, 2):
        if lower.name == higher.name:
            problems.append(f'two tiers are named "{lower.name}". Rename one.')
        elif all(least <= lower.requires.get(m, 0) for m, least in higher.requires.items()):
            problems.append(
                f'"{higher.name}" asks for no more than "{lower.name}" before it, so nobody would '
                f'be in "{lower.name}". List the tiers from the lowest to the highest, each with '
                "its own requires = {…}."
            )
    asked = {measure for tier in tiers for measure in tier.requires}
    if has_points and asked != {POINTS}:
        problems.append("with points = {…}, each tier asks for a total: requires = {points = 100}.")
    return problems[:5]
