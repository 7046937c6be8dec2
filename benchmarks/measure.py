"""Timing calls and whole processes, and printing the results as Markdown."""

import argparse
import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path


def arguments(description):
    """The options that every benchmark takes."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "--data", type=Path, default=Path("../shared/data"), help="public data sets"
    )
    parser.add_argument("--work", type=Path, default=Path(".benchmark-work"), help="scratch folder")
    parser.add_argument("--quick", action="store_true", help="small sizes only")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="run just these parts")
    return parser.parse_args()


def timed(call, repeats=1):
    """The result of `call()` and its least wall time in seconds."""
    best = float("inf")
    for _ in range(repeats):
        start = time.perf_counter()
        result = call()
        best = min(best, time.perf_counter() - start)
    return result, best


@dataclass(frozen=True)
class Process:
    seconds: float
    gigabytes: float
    output: str


def process(*command, repeats=1):
    """Wall time and peak resident memory of a whole process: the quickest of `repeats`."""
    return min((_once(command) for _ in range(repeats)), key=lambda run: run.seconds)


def _once(command):
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        child = subprocess.Popen([str(word) for word in command], stdout=output, stderr=output)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        text = output.read()
    if child.returncode:
        raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{text}")
    return Process(seconds, usage.ru_maxrss * 1024 / 1e9, text)


def table(title, header, rows):
    """Print a Markdown table. Floats get three significant digits."""
    print(f"\n### {title}\n")
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(_cell(value) for value in row) + " |", flush=True)


def _cell(value):
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
    return f"{value:,}" if isinstance(value, int) else str(value)
