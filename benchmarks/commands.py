"""Every command from file to answer, as a whole process, beside the peers that do the same job."""

import json
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import polars as pl

from benchmarks import datasets, shapes
from benchmarks.measure import process, run_parts, table
from regulars.cli.commands import COMMANDS
from regulars.options.values import flag

PEERS = Path(__file__).parent / "peers"
FUNCTIONS = {command.name: command.function for command in COMMANDS}
TEXTBOOK = {"model": "pareto-nbd", "report": False}
MARGIN = {"margin": 0.35}


def command(work, name, *given, repeats=1, **options):
    words = []
    for key, value in options.items():
        is_switch = isinstance(value, bool)
        words += [flag(key if value else f"no_{key}")] if is_switch else [flag(key), value]
    executable = Path(sys.executable).with_name("regulars")
    return process(executable, name, *given, *words, "--out", work / "out" / name, repeats=repeats)


def function(name, *given, **options):
    """Seconds that the Python function takes on its first call, writing nothing."""
    call = json.dumps([given, options], default=str)
    return float(process(sys.executable, "-m", "benchmarks.call", FUNCTIONS[name], call).output)


@cache
def lifetimes(work, orders, repeats=1):
    script = PEERS / "with_lifetimes.py"
    return _peer(sys.executable, script, orders, work / "peer.csv", repeats=repeats)


def pymc_marketing(work, orders):
    """It needs Python 3.12, so it has an environment of its own. Its first run compiles."""
    python = work / "pymc/bin/python"
    if not python.exists():
        uv = shutil.which("uv") or ".uv/bin/uv"
        if subprocess.run([uv, "venv", "--quiet", "--python", "3.12", work / "pymc"]).returncode:
            return "no Python 3.12"
        subprocess.run([uv, "pip", "install", "--quiet", "--python", python, "pymc-marketing"])
    return _peer(python, PEERS / "with_pymc_marketing.py", orders, work / "peer.csv")


def _peer(*words, repeats=1):
    try:
        return process(*words, repeats=repeats)
    except RuntimeError:
        return "fails"


def cell(run):
    return run if isinstance(run, str) else f"{run.seconds:.3g} s, {run.gigabytes:.2f} GB"


def targets(given):
    """Against lifetimes, on the sizes that the project sets itself targets for."""
    work, large = given.work, 100_000 if given.quick else 1_000_000
    rows = []
    for label, size, name, options in [
        ("forecast --model pareto-nbd --no-report", 10_000, "forecast", TEXTBOOK),
        ("forecast --model pareto-nbd --no-report", large, "forecast", TEXTBOOK),
        ("forecast --no-report", large, "forecast", {"report": False}),
        ("run --margin 0.35", large, "run", MARGIN),
    ]:
        orders = shapes.plain(work, size)
        ours = command(work, name, orders, repeats=3, **options)
        peer = lifetimes(work, orders, 3 if size <= 10_000 else 1)
        rows.append([f"`{label}`", size, cell(ours), cell(peer), peer.seconds / ours.seconds])
    tenfold = command(work, "run", shapes.plain(work, 10 * large), **MARGIN)
    growth = f"{tenfold.seconds / ours.seconds:.1f} times the row above"
    rows.append(["`run --margin 0.35`", 10 * large, cell(tenfold), "", growth])
    table("Targets", ["Command", "Customers", "Regulars", "lifetimes", "Times faster"], rows)


def sizes(given):
    """Each command and its function at each size."""
    work, rows = given.work, {}
    counts = (1_000, 100_000) if given.quick else (1_000, 100_000, 1_000_000)
    for size in counts:
        orders, made = shapes.plain(work, size), work / "out"

        def simulated(kind, size=size):
            command(work / kind, "simulate", kind, size=size)
            return work / kind / "out/simulate/table.csv"

        by = {"outcome": "bought", "by": "reviews,friends"}
        for label, name, inputs, options in [
            ("history", "history", [orders], {}),
            ("forecast --model pareto-nbd --no-report", "forecast", [orders], TEXTBOOK),
            ("forecast", "forecast", [orders], {}),
            ("run", "run", [orders], MARGIN),
            ("score", "score", [made / "run/model.json", orders], {}),
            ("rewards", "rewards", [made / "run/scenario.toml"], {}),
            ("experiment", "experiment", [orders], MARGIN),
            ("tiers", "tiers", [simulated("tiers")], by),
            ("response", "response", [simulated("response")], RESPONSE),
            ("simulate pareto-nbd", "simulate", ["pareto-nbd"], {"size": size}),
            ("demo", "demo", [], {"size": size}),
        ]:
            whole = command(work, name, *inputs, repeats=1 if size > 100_000 else 3, **options)
            alone = function(name, *inputs, **options)
            rows.setdefault(f"`{label}`", []).append(f"{cell(whole)} ({alone:.2g} s)")
        rows.setdefault("lifetimes, as the second row", []).append(cell(lifetimes(work, orders)))
        peer = cell(pymc_marketing(work, orders))
        rows.setdefault("pymc-marketing, as the second row", []).append(peer)
    header = ["Command (its Python function)", *(f"{size:,} customers" for size in counts)]
    table("Every command", header, [[label, *cells] for label, cells in rows.items()])


RESPONSE = {
    "outcome": "bought",
    "offer": "offer",
    "features": "days_since_purchase",
    "offer_depends_on": "band",
}


def kinds(given):
    """Real logs, and simulated shops of awkward shapes."""
    makers = {} if given.quick else dict(shapes.SHAPES)
    if given.data.exists():
        real = datasets.REAL_LOGS.items()
        makers = {
            name: lambda read=read: {"orders": read(given.data)} for name, read in real
        } | makers
    rows = []
    for name, make in makers.items():
        inputs = shapes.files(given.work, name, make)
        orders = inputs.pop("orders")
        grouped = {"group_by": "market"} if "groups" in name else {}
        random = {"randomised": True} if "offers" in inputs else {}
        textbook = command(given.work, "forecast", orders, repeats=2, **TEXTBOOK)
        peer = lifetimes(given.work, orders)
        ratio = "" if isinstance(peer, str) else peer.seconds / textbook.seconds
        whole = command(given.work, "run", orders, **MARGIN, **inputs, **grouped, **random)
        rows.append([name, cell(textbook), cell(peer), ratio, cell(whole)])
    header = ["Customers", "`forecast --model pareto-nbd --no-report`", "lifetimes", "Times faster"]
    table("Real logs and other shapes", [*header, "`run`, all inputs"], rows)


def spark(given):
    """Spark on this machine's cores, from Parquet. Its memory is spread over several processes."""
    rows = []
    for size in (100_000,) if given.quick else (1_000_000, 10_000_000):
        orders = given.work / f"orders-{size}.parquet"
        pl.scan_csv(shapes.plain(given.work, size)).sink_parquet(orders)
        options = MARGIN | {"format": "parquet"}
        local = command(given.work, "run", orders, **options)
        on_spark = command(given.work / "spark", "run", orders, **options, engine="spark")
        rows.append([size, cell(local), f"{on_spark.seconds:.3g} s"])
    table("Spark", ["Customers", "`run`", "`run --engine spark`"], rows)


if __name__ == "__main__":
    run_parts(__doc__, targets, sizes, kinds, spark)
