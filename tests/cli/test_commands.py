import json
import os
import subprocess
import sys

import polars as pl
import pytest
from typer.testing import CliRunner

import regulars
from regulars.cli import app
from regulars.cli.commands import COMMANDS

TEXTBOOK = ["--model", "pareto-nbd", "--no-report"]


def invoke(*words):
    return CliRunner().invoke(app, [str(word) for word in words], catch_exceptions=False)


@pytest.fixture
def orders(small_shop, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    small_shop.tables["orders"].write_csv("orders.csv")
    return tmp_path / "orders.csv"


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.name)
def test_help_has_an_example(command):
    assert f"regulars {command.name} {command.example}" in invoke(command.name, "--help").stdout
    assert callable(getattr(regulars, command.function))


def test_help_imports_no_heavy_library():
    code = (
        "import sys; from regulars.cli import app; app(['run', '-h'], standalone_mode=False); "
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()[-1]
    assert not {"numpy", "polars", "scipy", "plotly", "rich", "pydantic"} & set(loaded.split())


def test_a_name_that_the_console_cannot_show_is_spelt_out(tmp_path):
    (tmp_path / "orders.csv").write_text("顧客,date\na,2025-01-01\n", encoding="utf-8")
    code = "from regulars.cli import main; main()"
    command = [sys.executable, "-c", code, "history", "orders.csv", "--customer-column", "顧客"]
    console = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert rb"\u9867\u5ba2" in subprocess.check_output(command, cwd=tmp_path, env=console)


def test_json_prints_the_summary_of_the_python_function(orders):
    printed = invoke("forecast", orders, *TEXTBOOK, "--json")
    assert json.loads(printed.stdout) == regulars.forecast(orders, model="pareto-nbd").summary
    assert printed.stderr == ""
    assert not (orders.parent / "regulars-out/report.html").exists()


def test_recorded_options_repeat_the_command(orders):
    invoke("forecast", "orders.csv", *TEXTBOOK, "--horizon", 90, "--min-gap", 2, "--out", "a")
    invoke("forecast", "--config", "a/options.toml", "--out", "b")
    first, second = ({f.name: f.read_bytes() for f in (orders.parent / x).iterdir()} for x in "ab")
    assert first == second
    assert "customers.csv" in first


def test_parquet_holds_the_same_customers(orders):
    invoke("history", orders, "--format", "parquet")
    written = pl.read_parquet("regulars-out/history.parquet")
    assert written.equals(regulars.build_history(orders).customers)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["run", "missing.csv"], "missing.csv"),
        (["run"], "No orders given"),
        (["run", "orders.csv", "--margin", "35"], "Write 35% as 0.35"),
        (["run", "orders.csv", "--out", "orders.csv"], "a file is in the way"),
        (["run", "orders.csv", "--out", "s3://shop/out"], "Give a local path"),
        (["score", "orders.csv", "orders.csv"], "not a Regulars model"),
        (["simulate", "weather"], "cannot be simulated"),
    ],
)
def test_bad_input_exits_with_2_and_writes_nothing(orders, words, message):
    result = invoke(*words)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
    assert list(orders.parent.iterdir()) == [orders]


def test_an_input_in_the_output_folder_is_not_replaced(orders, small_shop):
    small_shop.tables["customers"].write_csv("customers.csv")
    before = (orders.parent / "customers.csv").read_bytes()
    result = invoke("forecast", orders, *TEXTBOOK, "--customers", "customers.csv", "--out", ".")
    assert result.exit_code == 2
    assert (orders.parent / "customers.csv").read_bytes() == before


def test_markup_and_control_codes_stay_text_in_the_terminal(orders):
    orders.write_text("[bold]who[/]\x1b[2J,date\na,2025-01-01\n")
    result = invoke("history", orders, "--customer-column", "[bold]who[/]\x1b[2J")
    assert "[bold]who[/]" in result.stdout
    assert "\x1b" not in result.stdout


@pytest.mark.parametrize("kind", ["shop", "tiers", "response", "pareto-nbd", "ggompertz-nbd"])
def test_simulate_writes_the_truth_beside_the_data(kind, tmp_path):
    assert "simulated" in invoke("simulate", kind, "--size", 200, "--out", tmp_path).stdout
    summary = json.loads((tmp_path / "summary.json").read_bytes())
    assert json.loads((tmp_path / "truth.json").read_bytes()) == summary["simulated"]["truth"]
    if (tmp_path / "orders.csv").exists():
        assert pl.read_csv(tmp_path / "orders.csv")["customer_id"].n_unique() == 200
    else:
        assert pl.read_csv(tmp_path / "table.csv").height == 200


def test_a_switch_in_the_file_can_be_turned_off(orders):
    (orders.parent / "shop.toml").write_text("equal_halves = true\n")
    invoke("forecast", orders, *TEXTBOOK, "--config", "shop.toml", "--no-equal-halves")
    assert "equal_halves = false" in (orders.parent / "regulars-out/options.toml").read_text()
