"""What makes a scenario impossible although each of its values could stand alone."""

from collections.abc import Iterator

from regulars.phrases import count, number
from regulars.rewards.scenario import (
    MOST_REWARDS,
    MOST_RULES,
    MOST_TIERS,
    MOST_VIP_REWARDS,
    Scenario,
    Tier,
)


def problems(scenario: Scenario) -> list[str]:
    """Every fault, each with its key and the remedy."""
    if not 1 <= len(scenario.tier) <= MOST_TIERS:
        return [f"has {count(len(scenario.tier), 'tier')}. Give 1 to {MOST_TIERS} [[tier]] tables."]
    found = [*_prices(scenario), *_costs(scenario), *_tiers(scenario), *_rules(scenario)]
    return list(dict.fromkeys([*found, *_fitted_keys(scenario)]))


def _prices(scenario: Scenario) -> Iterator[str]:
    rewards, span = scenario.rewards, scenario.price_range
    if rewards is None and span is None:
        yield "no prices are allowed. Add rewards = [0, 0.05, 0.1] or price_range = [low, high]."
    most = MOST_VIP_REWARDS if scenario.structure == "vip" else MOST_REWARDS
    if rewards is not None and not 1 <= len(rewards) <= most:
        yield f"rewards has {len(rewards):,} values. List 1 to {most}, or use price_range."
    if span is not None and span[0] > span[1]:
        yield f"price_range is {list(span)}. Write the lower price first."


def _costs(scenario: Scenario) -> Iterator[str]:
    cost = scenario.cost_of_goods
    dearest = scenario.price_range[1] if scenario.price_range else scenario.list_price
    if scenario.rewards:
        dearest = max(dearest, scenario.list_price)
    if scenario.unit_cost is not None and scenario.margin is not None:
        yield "unit_cost and margin say the same thing. Remove one of them."
    elif scenario.objective == "profit" and cost is None:
        yield 'profit needs the margin. Add unit_cost = … or margin = …, or objective = "revenue".'
    elif scenario.objective == "profit" and cost is not None and cost >= dearest:
        key = "unit_cost" if scenario.margin is None else "margin"
        prices = "price_range, which is in money" if scenario.price_range else "list_price"
        yield (
            f"{key} puts the cost of goods at {number(cost)}, so no price up to {number(dearest)} "
            f"makes a profit. Correct {key}, or {prices}."
        )


def _tiers(scenario: Scenario) -> Iterator[str]:
    names = [tier.name for tier in scenario.tier]
    if not any(tier.customers for tier in scenario.tier):
        yield "customers is 0 in every tier. Give the number of customers in each."
    for tier in scenario.tier:
        if names.count(tier.name) > 1:
            yield f'two tiers have the name "{tier.name}". Give each its own.'
        if scenario.demand == "fitted":
            faults = _fitted_tier(scenario, tier)
        else:
            faults = _formula_tier(scenario, tier)
        yield from (f'tier "{tier.name}": {fault}' for fault in faults)
    if scenario.demand is None and any(tier.curve is None for tier in scenario.tier):
        yield 'demand is missing. Add demand = "linear", "exponential" or "logistic".'


def _formula_tier(scenario: Scenario, tier: Tier) -> Iterator[str]:
    if tier.groups:
        yield 'groups are for demand = "fitted". Remove them or change demand.'
    for key, value in {"base": tier.base, "sensitivity": tier.sensitivity}.items():
        if tier.curve is not None:
            if value is not None:
                yield f"curve takes the place of {key}. Remove one of them."
        elif value is None:
            yield f"{key} is missing. Add a line {key} = …"
        elif value < 0 and key == "sensitivity":
            yield f"sensitivity is {value:g}. It is how fast demand falls: drop the minus sign."
        elif value < 0 and scenario.demand != "logistic":
            yield f"base is {value:g}. It is the demand at a price of 0, so give 0 or more."
    if tier.curve is not None and not callable(tier.curve):
        yield "curve must be a Python function of the price. In a file, give base and sensitivity."


def _fitted_tier(scenario: Scenario, tier: Tier) -> Iterator[str]:
    for key in ("base", "curve", "present_reward"):
        if getattr(tier, key) is not None:
            yield f'{key} has no use with demand = "fitted", where the groups hold it. Remove it.'
    if tier.sensitivity is None and any(other.sensitivity is not None for other in scenario.tier):
        yield "sensitivity is missing. Give one for every tier."
    if abs(tier.sensitivity or 0) > 500:
        yield "sensitivity must be between -500 and 500. It is per unit of reward, such as 4."
    if tier.customers and not tier.groups:
        yield "groups is missing. Add groups = [{ sales = … }]."


def _rules(scenario: Scenario) -> Iterator[str]:
    if len(scenario.rule) > MOST_RULES:
        yield f"has {len(scenario.rule):,} [[rule]] tables. Keep at most {MOST_RULES}."
    for position, rule in enumerate(scenario.rule, 1):
        if len(rule.coefficients) != len(scenario.tier):
            yield (
                f"rule {position}: coefficients has {count(len(rule.coefficients), 'value')} for "
                f"{count(len(scenario.tier), 'tier')}. Give one for each tier, lowest first."
            )
        elif max(map(abs, rule.coefficients)) < 1e-12:
            yield f"rule {position}: coefficients are all 0. Change one, or remove the rule."


def _fitted_keys(scenario: Scenario) -> Iterator[str]:
    measured, tiers = scenario.measured, len(scenario.tier)
    if scenario.demand != "fitted":
        for key in ("lasting", "measured"):
            if getattr(scenario, key) is not None:
                yield f'{key} is for demand = "fitted". Remove it or change demand.'
    elif measured is not None:
        draws, (low, high) = measured.draws, measured.offer_range
        lengths = {len(values) for values in (draws.lasting, draws.bend, *draws.sensitivity)}
        sizes = {tiers, len(measured.sensitivity), len(draws.sensitivity)}
        if len(lengths) > 1 or len(sizes) > 1 or low > high:
            yield "measured is damaged or is for other tiers. Delete it, to get a what-if."
