import numpy as np

from regulars.response.discounts import discount_levels, rule_behind


def test_discounts_rounded_to_cents_return_to_their_percentages():
    rng = np.random.default_rng(0)
    price, offer = rng.uniform(3, 80, 2_000).round(2), rng.choice([0, 0.1, 0.15, 0.25], 2_000)
    assert discount_levels((price * offer).round(2) / price).tolist() == offer.tolist()


def test_discounts_of_every_size_become_four_levels_beside_none():
    rates = np.r_[np.zeros(100), np.linspace(0.01, 0.41, 4_001)]
    np.testing.assert_allclose(
        np.unique(discount_levels(rates)), [0, 0.06, 0.16, 0.26, 0.36], atol=0.011
    )


def test_a_discount_over_a_basket_size_is_a_rule_and_a_random_one_is_not():
    rng = np.random.default_rng(0)
    measures = {"age": rng.random(500), "basket": rng.lognormal(4, 1, 500)}
    assert rule_behind(0.1 * (measures["basket"] > 100), measures) == "basket"
    assert rule_behind(0.1 * (rng.random(500) < 0.3), measures) is None
