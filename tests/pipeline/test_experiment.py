from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

from regulars.errors import InputError, NotEnoughData
from regulars.options.experiment import ExperimentOptions
from regulars.pipeline.experiment import plan_shop_experiment
from regulars.pipeline.handover import Tiering
from regulars.tables import Purchases, Shop, day_of

LAST_DAY = date(2026, 6, 30)


def steady_shop(size):
    """Each customer spends 45 after a discount of 5 every 150 days, so a fifth buy in 30."""
    customer = np.repeat(np.arange(size), 4)
    day = day_of(LAST_DAY) - customer % 150 - np.tile([450, 300, 150, 0], size)
    money = np.ones(len(day))
    ids = pl.Series([f"c{number:06}" for number in range(size)])
    return Shop(ids, day_of(LAST_DAY), Purchases(customer, day, 45 * money, 5 * money, None))


def plan(size=30_000, margin=0.4, seed=0, **options):
    tiering = Tiering(("Member", "Gold"), lambda _: 1 * (np.arange(size) % 7 == 0))
    return plan_shop_experiment(
        steady_shop(size), tiering, ExperimentOptions(**options), margin, seed
    )


def test_the_plan_gives_arms_size_duration_and_cost():
    section, offers = plan(60_000, arms=(0.1,), lift=0.05)
    assert section["buying_rate"] == pytest.approx(0.2)
    assert (section["needed_per_arm"], section["too_small"]) == (25_580, False)
    assert offers["offer"].value_counts(sort=True)["count"].to_list() == [25_580, 25_580]
    assert section["expected_cost"] == pytest.approx(25_580 * 0.2 * 50 * 0.1)
    assert section["arms"][1]["break_even_lift"] == pytest.approx(1 / 3)
    assert (section["start"], section["duration"]) == ("2026-07-01", 90)


@pytest.mark.parametrize(
    ("margin", "arms"),
    [(0.4, [0.1, 0.2]), (0.1, [0.02, 0.05]), (0.02, [0.01]), (None, [0.05, 0.1])],
)
def test_default_arms_reach_half_the_margin(margin, arms):
    assert [arm["offer"] for arm in plan(300, margin)[0]["arms"]] == [0, *arms]


@pytest.mark.parametrize(("size", "worthwhile"), [(3_000, True), (150, False)])
def test_a_small_shop_hears_that_it_is_too_small_and_whether_to_test_at_all(size, worthwhile):
    section, offers = plan(size)
    assert section["answer"].startswith("The shop is too small to tell 20.0% buying from 22.0%")
    assert section["worthwhile"] == worthwhile
    assert len(offers) == size


def test_the_assignment_is_seeded_and_even_in_every_tier():
    _, offers = plan()
    assert offers.equals(plan()[1])
    assert not offers.equals(plan(seed=1)[1])
    sizes = offers.group_by("tier", "offer").len().group_by("tier").agg(pl.col("len"))
    assert all(len(arms) == 3 and max(arms) - min(arms) <= 1 for arms in sizes["len"].to_list())


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"arms": (10.0,)}, InputError, "between 0 and 1"),
        ({"start": LAST_DAY - timedelta(1)}, InputError, "must be after 2026-06-30"),
        ({"size": 5}, NotEnoughData, "too few to split into 3 groups"),
    ],
)
def test_a_test_that_cannot_be_run_is_refused(options, error, message):
    with pytest.raises(error, match=message):
        plan(**{"size": 300} | options)


def test_an_arm_beyond_the_margin_is_said_never_to_pay():
    section, _ = plan(300, margin=0.4, arms=(0.5,))
    assert "50% off takes the whole margin, so no rise in sales can pay for it." in section["notes"]
