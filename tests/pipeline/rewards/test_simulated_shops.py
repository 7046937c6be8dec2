"""What the advice of `run` truly earns."""

import pytest

import regulars
from benchmarks.rewards import advised, possible_gain, straight_lift, true_gain
from regulars.simulation.shop import ShopDesign, simulate_shop


def shop_of(**planted):
    return simulate_shop(ShopDesign(size=20_000, days=730, yearly_purchases=4, **planted))


def test_plan_earns_nine_tenths_of_the_best_gain_and_its_scenario_repeats_it(tmp_path):
    shop = shop_of(sensitivity=(1.5, 4.5, 6))
    result = advised(shop)
    assert true_gain(shop, result) >= 0.9 * possible_gain(shop)
    assert result.summary["rewards"]["tiers"][0]["reward"] == 0
    result.save(tmp_path)
    again = regulars.plan_rewards(tmp_path / "scenario.toml").summary["rewards"]
    assert again["tiers"] == result.summary["rewards"]["tiers"]


def test_lift_that_flattens_is_seen_as_a_bend_and_not_overpaid():
    with straight_lift():
        shop = shop_of(sensitivity=9.0)
        result = advised(shop)
        assert result.summary["rewards"]["bend"] > 0.25
        assert true_gain(shop, result) >= 0.95 * possible_gain(shop)


@pytest.mark.parametrize("planted", [{"sensitivity": 2.0}, {"brought_forward": 1.0}], ids=str)
def test_no_reward_is_advised_where_none_pays(planted):
    result = advised(shop_of(**planted))
    assert result.summary["rewards"]["evidence"] == "measured"
    assert result.summary["rewards"]["recommendation"] == "keep"
    assert result.customers["reward"].max() == 0
