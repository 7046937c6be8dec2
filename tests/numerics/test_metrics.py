import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as theirs

from regulars.numerics import metrics


@given(st.integers(0, 10_000), st.integers(1, 4))
def test_metrics_match_scikit_learn_with_ties(seed, decimals):
    rng = np.random.default_rng(seed)
    chance = rng.uniform(0.1, 0.9, 300).round(decimals)
    y = rng.random(300) < chance
    assert metrics.auc(y, chance) == pytest.approx(theirs.roc_auc_score(y, chance))
    assert metrics.brier(y, chance) == pytest.approx(theirs.brier_score_loss(y, chance))
    tn, fp, fn, tp = theirs.confusion_matrix(y, chance >= 0.4).ravel()
    assert metrics.confusion(y, chance, 0.4) == metrics.Confusion(tp, fp, fn, tn)
    curve = set(zip(*theirs.roc_curve(y, chance, drop_intermediate=False)[:2], strict=True))
    assert {(0, 0), (1, 1)} <= set(zip(*metrics.roc(y, chance), strict=True)) <= curve


def test_one_outcome_has_no_auc():
    assert metrics.auc(np.ones(5, bool), np.linspace(0, 1, 5)) is None


def test_equal_chances_share_a_calibration_bin():
    bins = metrics.calibration(np.array([0, 0, 0, 1, 1, 1], bool), np.repeat([0.2, 0.9], [4, 2]))
    assert bins.rows.tolist() == [4, 2]
    assert bins.predicted == pytest.approx([0.2, 0.9])
    assert bins.observed == pytest.approx([0.25, 1])
