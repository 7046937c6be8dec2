"""stored/format-N.json is the simulated demo's model in that format. It is never made again.

Beside each is what it scored on the orders and activity below when it was stored.
"""

import json
from datetime import date, timedelta
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import regulars
from regulars.pipeline.output.model_file import FORMAT_VERSION, opened, plain
from regulars.pipeline.saved import SavedModel

STORED = Path(__file__).parent / "stored"
LATEST = STORED / f"format-{FORMAT_VERSION}.json"


def day(ago):
    return date(2026, 10, 31) - timedelta(ago)


ORDERS = pl.DataFrame(
    [(f"c{c}", day(c * 7 + n * (20 + c)), 20.0 + 3 * c) for c in range(12) for n in range(1 + c)],
    ["customer_id", "date", "amount"],
    orient="row",
)
ACTIVITY = pl.DataFrame(
    [
        (f"c{c}", day(5 * c + 9 * n), action, f"friend {n}" if action == "friend" else None)
        for c in range(12)
        for n in range(c % 7)
        for action in ("login", "review", "friend")
    ],
    ["customer_id", "date", "action", "other_id"],
    orient="row",
)


def holds(whole, part):
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_stored_model_of_each_format_scores_as_it_did(version):
    scored = regulars.score(STORED / f"format-{version}.json", ORDERS, activity=ACTIVITY).customers
    then = pl.read_csv(STORED / f"format-{version}.csv")
    assert_frame_equal(scored[then.columns], then, check_dtypes=False, rel_tol=1e-5)


def test_a_stored_model_opens_whole():
    stored = json.loads(LATEST.read_bytes())
    stages = {name: stored[name] for name in ("forecast", "tiers", "response", "rewards")}
    assert holds(plain(opened(LATEST, SavedModel)), stages)


def test_spacing_and_key_order_do_not_matter(tmp_path):
    tidied = json.dumps(json.loads(LATEST.read_bytes()), sort_keys=True, indent=4)
    (tmp_path / "model.json").write_text(tidied.replace("\n", "\r\n"), encoding="utf-8-sig")
    assert plain(opened(tmp_path, SavedModel)) == plain(opened(LATEST, SavedModel))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[: len(text) // 2], "damaged"),
        (lambda text: "", "damaged"),
        (lambda text: "[1, 2]", "not a Regulars model"),
        (lambda text: "[" * 100_000, "not a Regulars model"),
        (lambda text: "cos\nsystem\n(S'true'\ntR.", "not a Regulars model"),
        (lambda text: text.replace('"horizon": 365', '"horizon": 366'), "checksum"),
        (lambda text: text.replace('"format_version": 1', '"format_version": 99'), "Upgrade"),
    ],
)
def test_a_damaged_or_newer_model_is_refused_with_the_reason(tmp_path, spoil, message):
    (tmp_path / "model.json").write_text(spoil(LATEST.read_text()))
    with pytest.raises(regulars.InputError, match=message):
        regulars.score(tmp_path / "model.json", ORDERS)
