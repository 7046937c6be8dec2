import polars as pl
import pytest

from regulars.errors import InputError
from regulars.options.tiers import TierShopOptions
from regulars.pipeline.tiers import read_present
from regulars.pipeline.tiers.standing import standing

PLUS = '[[tier]]\nname = "Plus"\nreward = 0.03\nrequires = { purchases = 3 }\n'
VIP = '[[tier]]\nname = "VIP"\nreward = 0.05\nrequires = { purchases = 6, spend = 500 }\n'


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "ladder.toml").write_bytes(text.encode(encoding))
        return read_present(TierShopOptions(current_ladder=tmp_path / "ladder.toml"))

    return read


def test_customers_below_the_first_tier_have_no_tier_and_no_reward(read):
    present = read(PLUS + VIP)
    assert (present.rule.names, present.rewards) == (("No tier", "Plus", "VIP"), (0, 0.03, 0.05))


def test_a_file_from_windows_reads_the_same(read):
    assert read((PLUS + VIP).replace("\n", "\r\n"), "utf-8-sig") == read(PLUS + VIP)


def test_standing_gives_the_gap_and_the_least_met_share(read):
    table = pl.DataFrame({"purchases": [2, 5, 7, 6], "spend": [900.0, 125, 499.99, 500]})
    assert standing(read(PLUS + VIP).rule, table).rows() == [
        ("No tier", "Plus", "1 more purchase", 0.666),
        ("Plus", "VIP", "1 more purchase and 375 more in spend", 0.25),
        ("Plus", "VIP", "0.10 more in spend", 0.999),
        ("VIP", None, None, None),
    ]


def test_a_ladder_may_count_points(read):
    rule = read(
        "points = { purchases = 10, spend = 1 }\n" + PLUS.replace("purchases = 3", "points = 100")
    ).rule
    assert rule.tier_of(pl.DataFrame({"purchases": [2, 2], "spend": [79.0, 80.0]})).tolist() == [
        0,
        1,
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (VIP + PLUS, "from the lowest to the highest"),
        (PLUS + VIP.replace("VIP", "Plus"), 'two tiers are named "Plus"'),
        (PLUS.replace("0.03", "3"), "write 0.05 for 5%"),
        (PLUS.replace("requires", "require"), "Did you mean requires"),
        ("points = { spend = 1 }\n" + PLUS, "each tier asks for a total"),
        ("", "lists no tiers"),
    ],
)
def test_a_mistake_gets_its_remedy(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)
