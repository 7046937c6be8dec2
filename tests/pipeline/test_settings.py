from datetime import date

import pytest

from regulars import InputError
from regulars.options.forecast import ForecastOptions
from regulars.pipeline.settings import Settings


def gather(orders=None, **options):
    return Settings.gather("run", options, orders=orders)


def test_keywords_win_over_the_file_and_its_paths_count_from_its_folder(tmp_path):
    config = tmp_path / "shop.toml"
    config.write_text('orders = "o.csv"\nmargin = 0.3\nhorizon = 90\nmin-gap = 5\n')
    values = gather(config=config, horizon=30).values
    assert values == {"orders": str(tmp_path / "o.csv"), "margin": 0.3, "horizon": 30, "min_gap": 5}


def test_a_record_repeats_every_option(tmp_path):
    first = gather(
        [str(tmp_path / "a.csv"), "s3a://shop/b.csv"],
        until=date(2025, 1, 2),
        covariates="age,region",
        offer_shares={0: 0.5, 0.1: 0.5},
        report=False,
        tiers="auto",
    )
    (tmp_path / "options.toml").write_text(first.record())
    again = gather(config=tmp_path / "options.toml")
    assert first.values.items() <= again.values.items()
    assert again[ForecastOptions] == first[ForecastOptions]
    assert again.record() == first.record()


def test_one_file_serves_several_commands(tmp_path):
    (tmp_path / "shop.toml").write_text('orders = "o.csv"\nmargin = 0.3\nmin_gap = 5\n')
    settings = Settings.gather("history", {"config": tmp_path / "shop.toml"}, orders=None)
    assert settings.values == {"orders": str(tmp_path / "o.csv"), "min_gap": 5}


def test_the_orders_of_a_file_are_the_input_of_score(tmp_path):
    (tmp_path / "shop.toml").write_text('orders = "o.csv"\n')
    settings = Settings.gather("score", {"config": tmp_path / "shop.toml"}, input=None)
    assert settings.values == {"input": str(tmp_path / "o.csv")}


def test_all_problems_are_reported_together():
    with pytest.raises(InputError) as raised:
        gather(margn=0.3, horizon=-1)
    assert len(raised.value.problems) == 3
    assert "Did you mean margin?" in str(raised.value)


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (b"horizn = 3", "Did you mean horizon"),
        (b"margin = 0,35", "line 1"),
        (b"out = 'june'", "give --out"),
        (b"orders = 3", "a path in quotes"),
        ("margin = 0.3".encode("utf-16"), "Save it again as UTF-8"),
    ],
)
def test_a_bad_file_names_its_fault(tmp_path, contents, message):
    (tmp_path / "shop.toml").write_bytes(contents)
    with pytest.raises(InputError, match=message):
        gather("o.csv", config=tmp_path / "shop.toml")
