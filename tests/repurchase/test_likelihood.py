"""The likelihood of each extension against its formula, and its derivatives against differences."""

import math
from dataclasses import replace

import numpy as np
import pytest
from scipy import integrate

from regulars.repurchase.histories import Clock
from regulars.repurchase.likelihood import RowByRow, Sweep, still_here
from regulars.repurchase.process import Coin, Process, Rates
from regulars.repurchase.record import Log, Record, Schedule
from tests.repurchase.shops import simulated

BUYING, LEAVING, ACTIVITY = Rates(0.8, 40), Rates(0.6, 120), Rates(1.5, 30)
PLAIN = Process(BUYING, LEAVING)
# One customer, who first bought on day 1000 and again at the ages 60 and 150. They are now 400.
ONE = Record(1400, np.zeros(3, dtype=int), np.array([1000, 1060, 1150]), None)


def nb(events, time, rates):
    shape, scale = rates.shape, rates.scale
    rising = math.exp(math.lgamma(shape + events) - math.lgamma(shape))
    return rising * scale**shape / (scale + time) ** (shape + events)


def check(process, histories, seen, last_seen=150, exposure=lambda age: age, pace=lambda _: 1):
    """`seen(age)` is the chance of all that was seen, given a life of that length."""
    here = seen(400) * nb(0, exposure(400), LEAVING)
    gone, _ = integrate.quad(
        lambda age: seen(age) * nb(1, exposure(age), LEAVING) * pace(age),
        *(last_seen, 400),
        points=[200, 250, 300],
        epsabs=0,
    )
    likelihood = RowByRow(histories, 1)
    likelihood.prepare(process)
    assert likelihood(process)[0] == pytest.approx(math.log(here + gone), abs=1e-5)
    assert still_here(process, histories).sum() == pytest.approx(here / (here + gone), rel=1e-5)


def test_a_regular_buyer_is_at_one_of_k_phases():
    def seen(age):
        return sum(nb(6 + j, age, BUYING) * (age - 150) ** j / math.factorial(j) for j in range(3))

    check(Process(BUYING, LEAVING, regularity=3), ONE.histories(), seen)
    assert ONE.log_timing(None, 3) == pytest.approx(math.log(60**2 / 2 * 90**2 / 2))


def test_the_clock_stops_for_the_gap_after_each_purchase():
    histories = replace(ONE, pause=50).histories()
    check(PLAIN, histories, lambda age: nb(2, 10 + 40 + max(age - 200, 0), BUYING))


def test_a_busy_season_counts_as_more_time():
    pace = np.where(np.arange(401) < 100, 3.0, 1.0)
    check(PLAIN, ONE.histories(Clock(-400, pace)), lambda age: nb(2, age + 200, BUYING))
    assert ONE.log_timing(Clock(-400, pace), 1) == pytest.approx(math.log(3))


def test_a_log_counts_from_its_own_start_and_not_on_purchase_days():
    log = Log(np.zeros(3, dtype=int), np.array([1120, 1150, 1250]), 1101, 1400)
    check(
        Process(BUYING, LEAVING, activity=ACTIVITY),
        replace(ONE, log=log).histories(),
        lambda age: nb(2, age, BUYING) * nb(2, age - 100, ACTIVITY),
        last_seen=250,
    )


@pytest.mark.parametrize(
    ("day", "events", "since"), [(1250, 1, 250), (1150, 0, 150), (np.nan, 0, 0)]
)
def test_a_last_active_date_counts_the_silence_since(day, events, since):
    check(
        Process(BUYING, LEAVING, activity=ACTIVITY),
        replace(ONE, last_active=np.array([day])).histories(),
        lambda age: nb(2, age, BUYING) * nb(events, age - since, ACTIVITY),
        last_seen=max(since, 150),
    )


def test_a_changing_covariate_speeds_both_clocks_while_it_holds():
    schedule = Schedule(
        np.zeros(3, dtype=int), np.array([900, 1101, 1301]), np.array([[0.0, 1, 0]])
    )
    process = Process(Rates(0.8, 40, (math.log(2),)), Rates(0.6, 120, (math.log(3),)))

    def held(age):
        return np.clip(age, 100, 300) - 100

    check(
        process,
        replace(ONE, schedule=schedule).histories(),
        lambda age: 2 * nb(2, age + held(age), BUYING),
        exposure=lambda age: age + 2 * held(age),
        pace=lambda age: 3 if age < 300 else 1,
    )


@pytest.fixture(scope="module")
def record():
    return simulated(size=60)[1]


def test_the_sweep_equals_the_sum_over_rows(record):
    histories = record.histories()
    results = []
    for likelihood in (Sweep(histories), RowByRow(histories, 1)):
        likelihood.prepare(PLAIN)
        results.append(likelihood(PLAIN))
    for swept, summed in zip(*results, strict=True):
        assert swept == pytest.approx(summed, rel=1e-5, abs=1e-5)


@pytest.mark.parametrize(
    "process",
    [
        PLAIN,
        Process(BUYING, Coin(0.8, 2.4, after_first=False)),
        Process(BUYING, Coin(0.8, 2.4, after_first=True)),
        Process(BUYING, Rates(0.6, 120, ageing=0.003)),
        Process(BUYING, LEAVING, regularity=3, activity=ACTIVITY),
        Process(Rates(0.8, 40, (0.3, -0.2)), Rates(0.6, 120, (-0.4, 0.1))),
    ],
)
def test_derivatives_equal_differences(record, process):
    rng, size = np.random.default_rng(0), len(record)
    if process.activity:
        record = replace(record, last_active=rng.integers(record.last, record.today + 1) * 1.0)
    if process.buying.effects:
        days = np.tile(record.today - np.array([900, 400, 100]), size)
        values = rng.normal(size=(2, 3 * size))
        record = replace(record, schedule=Schedule(np.arange(size).repeat(3), days, values))
    likelihood, point = RowByRow(record.histories(), 1), process.vector()
    likelihood.prepare(process)
    _, gradient, hessian = likelihood(process)
    for axis, step in enumerate(1e-5 * np.eye(len(point))):
        up, down = likelihood(process.at(point + step)), likelihood(process.at(point - step))
        assert gradient[axis] == pytest.approx((up[0] - down[0]) / 2e-5, abs=1e-5)
        assert hessian[axis] == pytest.approx((up[1] - down[1]) / 2e-5, abs=1e-5)
