"""Rizzo (2015), propositions 3.2 to 3.4, with the printed errors corrected."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from regulars import InputError, best_prices, linear_optimum


@pytest.mark.parametrize("tiers", [2, 3, 5, 10])
@pytest.mark.parametrize("share_of_limit", [0, 0.4, 0.99])
def test_vip_prices_follow_their_formula(tiers, share_of_limit):
    g = share_of_limit * 2 / (tiers + 1)
    d = 4 - 4 * g - (tiers - 1) * g**2
    wanted = [(2 - g) / d] * (tiers - 1) + [(2 - (tiers + 1) * g) / d]
    assert linear_optimum(tiers, g, "vip").prices == pytest.approx(wanted)


@given(st.floats(0, 0.5))
def test_nested_prices_of_three_tiers_follow_their_formula(g):
    wanted = np.array([2 - 3 * g, g**2 - 4 * g + 2, 3 * g**2 - 5 * g + 2])
    assert linear_optimum(3, g).prices == pytest.approx(wanted / (g**3 + 2 * g**2 - 8 * g + 4))


@given(st.floats(0, 0.5))
def test_vip_earns_more_than_nested_by_the_corrected_ratio(g):
    wanted = 1.5 * (1 - g) * (g**3 + 2 * g**2 - 8 * g + 4)
    wanted /= (2 - 2 * g - g**2) * (2 * g**2 - 6 * g + 3)
    ratio = linear_optimum(3, g, "vip").objective / linear_optimum(3, g).objective
    assert ratio == pytest.approx(wanted)


@pytest.mark.parametrize(
    ("structure", "influence", "prices", "ordered"),
    [
        ("nested", 0.45, [0.7253, 0.4492, 0.3989], True),
        ("vip", 0.45, [0.8635, 0.8635, 0.1114], True),
        ("nested", 0.3, [0.613, 0.471, 0.523, 0.422], False),
    ],
)
def test_closed_form_and_optimiser_give_the_reference_prices(structure, influence, prices, ordered):
    closed = linear_optimum(len(prices), influence, structure)
    tier = {"customers": 1, "base": 1, "sensitivity": 1, "influence": influence}
    scenario = {
        "tier": [tier | {"name": str(k)} for k in range(len(prices))],
        "structure": structure,
        "demand": "linear",
        "objective": "revenue",
        "list_price": 1,
        "sigma_power": 0,
        "price_range": [0, 2],
        "ordered": False,
    }
    assert closed.prices == pytest.approx(prices, abs=5e-4)
    assert closed.ordered == ordered
    assert best_prices(scenario).prices == pytest.approx(closed.prices, abs=1e-6)


@pytest.mark.parametrize("structure", ["nested", "vip"])
@pytest.mark.parametrize("size", [2, 6, 12])
def test_unequal_tiers_with_costs_match_the_optimiser(structure, size):
    rng = np.random.default_rng(size)
    values = {
        "base": rng.uniform(2.5, 3, size),
        "sensitivity": rng.uniform(0.02, 0.025, size),
        "customers": rng.uniform(500, 1000, size),
        "influence": rng.uniform(0, 0.25, size),
    }
    shared = {"structure": structure, "unit_cost": 30, "sigma_power": 0.5}
    closed = linear_optimum(size, **values, **shared)
    tiers = [{"name": str(k)} | {key: v[k] for key, v in values.items()} for k in range(size)]
    prices = {"list_price": 100, "price_range": [0, 150], "ordered": False}
    found = best_prices({"demand": "linear", "tier": tiers} | shared | prices)
    assert found.prices == pytest.approx(closed.prices, rel=1e-5)
    assert found.objective == pytest.approx(closed.objective, rel=1e-10)


@pytest.mark.parametrize(
    ("structure", "tiers", "limit"),
    [("nested", 2, 0.828), ("nested", 3, 0.631), ("nested", 4, 0.572), ("vip", 9, 0.5)],
)
def test_concavity_ends_at_the_known_influence(structure, tiers, limit):
    with pytest.raises(InputError, match="not concave"):
        linear_optimum(tiers, limit + 0.001, structure)
    with pytest.raises(InputError, match="negative"):
        linear_optimum(tiers, limit - 0.001, structure)


@pytest.mark.parametrize(
    ("arguments", "keywords", "message"),
    [
        ((3, 0.51, "vip"), {}, "tier 3 would have a negative price"),
        ((2, 0), {"base": [1, 3], "unit_cost": 2}, "tier 1 would have negative demand"),
        ((3, [0.1, 0.2]), {}, "one number, or as 3"),
        ((3, 0.1, "star"), {}, '"nested" or "vip"'),
        ((3, float("nan")), {}, "influence from 0 to 1"),
        ((3, 0.1), {"sensitivity": 0}, "above 0"),
        ((3, 0.1), {"unit_cost": float("nan")}, "unit_cost"),
        ((2.5, 0.1), {}, "whole number"),
    ],
)
def test_failed_condition_is_named(arguments, keywords, message):
    with pytest.raises(InputError, match=message):
        linear_optimum(*arguments, **keywords)
