import re
import runpy
from pathlib import Path

import numpy as np
import pytest

EXAMPLE = Path(__file__).parents[2] / "examples/social_influence.py"


def best_share(sigma_power):
    """By trying every share and pair of prices, with logistic demand and an influence of 0.45."""
    share, low, top = np.ogrid[0:1:101j, 1.5:3.5:201j, 0:2:201j]
    felt = low - 0.45 * share**sigma_power * (low - top)
    revenue = (1 - share) * low / (1 + np.exp(felt - 1)) + share * top / (1 + np.exp(top - 1))
    return revenue.max(axis=(1, 2)).argmax() / 100


def test_studies_of_influence_reach_the_known_results(tmp_path, capsys):
    runpy.run_path(str(EXAMPLE))["main"](tmp_path / "page.html")
    found = [float(x) for x in re.findall(r": ([\d.]+)$", capsys.readouterr().out, re.MULTILINE)]
    ratios, shares = found[:3], found[3:]
    assert ratios[0] == 1.25
    assert min(ratios) > 1
    assert shares == pytest.approx([best_share(power) for power in (0.1, 0.5, 0.9)], abs=0.011)
    assert "Best share of influencers" in (tmp_path / "page.html").read_text(encoding="utf-8")
