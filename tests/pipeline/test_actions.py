import numpy as np
import polars as pl
import pytest

from regulars.pipeline.actions import habits, suggest_actions
from regulars.tables import Purchases

TODAY = 2000


@pytest.mark.parametrize(
    ("days_ago", "p_active", "progress", "action"),
    [
        ([10], 0.9, 0.9, "welcome"),
        ([60], 0.9, 0.0, "leave alone"),
        ([400], 0.2, 0.0, "leave alone"),
        ([200, 170, 140], 0.9, 0.0, "win back"),
        ([80, 70, 60], 0.3, 0.0, "win back"),
        ([500, 300, 100], 0.9, 0.0, "leave alone"),
        ([60, 30, 5], 0.9, 0.8, "nudge to the next tier"),
        ([60, 30, 5], 0.9, None, "leave alone"),
        ([900, 800], 0.1, 0.0, "leave alone"),
    ],
)
def test_each_kind_of_customer_gets_its_action(days_ago, p_active, progress, action):
    days = TODAY - np.array(days_ago)
    purchases = Purchases(np.zeros_like(days), days, None, None, None)
    habit = habits(purchases, TODAY, pl.Series([p_active]), 1)
    assert suggest_actions(habit, pl.Series([progress], dtype=float))["action"].item() == action
