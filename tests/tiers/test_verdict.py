import numpy as np

from regulars.tiers.verdict import simplest_unbeaten


def test_a_simpler_model_stands_unless_it_is_beaten_by_much_and_beyond_luck():
    base, noise = np.zeros(1000), np.resize([0.5, -0.5], 1000)
    assert simplest_unbeaten([base, base + 0.002]) == 0
    assert simplest_unbeaten([base, base + 0.01 + noise]) == 0
    assert simplest_unbeaten([base, base + 0.01, base + 0.011]) == 1
