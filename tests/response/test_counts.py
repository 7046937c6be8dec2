import numpy as np
import pytest

from regulars.numerics.hump import hump
from regulars.response.counts import Counted, count_response, inflation

SIZES = np.array([0, 0.1, 0.2])


def counted(size=40_000, seed=0, lift=lambda offer: np.exp(4 * offer), lasting=1.0, followed=True):
    """Poisson buyers of very unequal rates, whose added purchases come partly from later."""
    rng = np.random.default_rng(seed)
    peer, offer = rng.integers(0, 5, size), rng.choice(SIZES, size)
    rate = 0.2 * (peer + 1) * rng.gamma(1, 1, size)
    first = rng.poisson(rate * lift(offer))
    later = rng.poisson(rate * (2 - (1 - lasting) * (lift(offer) - 1)))
    zeros = np.zeros(size, int)
    rows = Counted(
        offer, zeros, zeros, peer, np.arange(size), first, later, np.full(size, followed)
    )
    return count_response(rows, 1, rng)


def holds(draws, truth):
    low, high = np.quantile(draws, [0.025, 0.975])
    return low <= truth <= high


@pytest.mark.parametrize("lasting", [0.0, 0.5, 1.0])
def test_the_lift_and_the_share_that_lasts_are_recovered(lasting):
    found = counted(lasting=lasting)
    assert found.slopes.common == pytest.approx(4, abs=0.25)
    assert found.lasting.share == pytest.approx(lasting, abs=0.08)


def test_intervals_of_the_lift_and_of_the_lasting_share_cover_95_in_100():
    fits = [counted(4_000, seed, lasting=0.5) for seed in range(250)]
    assert 0.92 <= np.mean([holds(fit.slopes.draws, 4) for fit in fits]) <= 0.98
    assert 0.92 <= np.mean([holds(fit.lasting.draws, 0.5) for fit in fits]) <= 0.98


def test_the_lasting_share_is_unknown_until_the_offers_have_been_followed():
    assert counted(followed=False).lasting is None


def test_the_lasting_share_of_no_lift_is_anything_from_none_to_all():
    draws = counted(lift=np.ones_like).lasting.draws
    assert np.quantile(draws, [0.1, 0.9]).tolist() == [0, 1]


def test_a_response_to_the_largest_offer_alone_is_far_less_sure_than_a_steady_one():
    steady, sudden = counted(), counted(lift=lambda offer: np.where(offer == 0.2, 2.2, 1))
    assert steady.misfit == 1
    assert sudden.slopes.draws.std() > 5 * steady.slopes.draws.std()


def test_rows_given_four_times_over_have_four_times_the_variance():
    scores = np.random.default_rng(0).normal(size=100)
    assert inflation(np.repeat(scores, 4), np.repeat(np.arange(100), 4)) == pytest.approx(4)


def test_small_offers_that_do_most_of_the_work_bend_the_curve():
    def lifts(found):
        felt = SIZES + found.bend.values[0] * hump(SIZES, *found.offer_range)
        return np.exp(found.slopes.common * found.bend.scale[0] * felt)

    assert lifts(counted()) == pytest.approx(np.exp(4 * SIZES), rel=0.05)
    bent = counted(lift=lambda offer: np.interp(offer, SIZES, [1, 1.75, 2.2]))
    assert lifts(bent) == pytest.approx([1, 1.75, 2.2], rel=0.05)
