from dataclasses import fields
from datetime import date, datetime

import numpy as np
import pytest

from regulars import InputError
from regulars.options.commands import GROUPS
from regulars.options.values import read_value

DECLARED = {field.name: field for group in GROUPS["run"] for field in fields(group)}


@pytest.mark.parametrize(
    ("name", "given", "value"),
    [
        ("margin", "0.35", 0.35),
        ("margin", "35%", 0.35),
        ("margin", np.float32(0.5), 0.5),
        ("horizon", "90", 90),
        ("horizon", 90.0, 90),
        ("horizon", np.int64(90), 90),
        ("tiers", "4", 4),
        ("tiers", "Auto", "auto"),
        ("until", "2025-03-04", date(2025, 3, 4)),
        ("until", datetime(2025, 3, 4, 23, 30), date(2025, 3, 4)),
        ("covariates", "age, sales channel", ("age", "sales channel")),
        ("covariates", ["age"], ("age",)),
        ("offer_shares", "0=0.5,10%=50%", {0: 0.5, 0.1: 0.5}),
        ("offer_shares", {0: 0.5, 0.1: 0.5}, {0: 0.5, 0.1: 0.5}),
    ],
)
def test_a_value_reads_the_same_from_text_and_from_python(name, given, value):
    assert read_value(DECLARED[name], given) == value


@pytest.mark.parametrize(
    ("name", "given", "message"),
    [
        ("margin", "35", "Write 35% as 0.35"),
        ("margin", "0,35", "a point for decimals"),
        ("margin", "nan", "--margin is 'nan'"),
        ("margin", True, "--margin is True"),
        ("horizon", 1.5, "a whole number"),
        ("horizon", float("inf"), "a whole number"),
        ("horizon", 0, "at least 1"),
        ("tiers", "many", "a whole number or auto"),
        ("until", "03/04/2025", "2025-12-31"),
        ("report", "no", "true or false"),
        ("offer_shares", "0.5,0.5", "0=0.5,0.1=0.5"),
    ],
)
def test_a_bad_value_is_refused_with_the_remedy(name, given, message):
    with pytest.raises(InputError, match=message):
        read_value(DECLARED[name], given)


@pytest.mark.parametrize("command", GROUPS)
def test_no_command_has_two_options_of_one_name(command):
    names = [field.name for group in GROUPS[command] for field in fields(group)]
    assert len(names) == len(set(names))
