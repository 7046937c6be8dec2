"""Timing calls and whole processes, and printing the results as Markdown."""

import argparse
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path


def arguments(description):
    """The options that every benchmark takes."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "--data", type=Path, default=Path("benchmark-data"), help="public data sets"
    )
    parser.add_argument("--work", type=Path, default=Path(".benchmark-work"), help="scratch folder")
    parser.add_argument("--quick", action="store_true", help="small sizes only")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="run just these parts")
    return parser.parse_args()


def run_parts(description, *parts):
    """Call each part, or those that --only names, with the options."""
    given = arguments(description)
    for part in parts:
        if not given.only or part.__name__ in given.only:
            part(given)


def has_data(given, part):
    if not given.data.exists():
        print(f"\nNo folder {given.data}, so {part} is skipped. See --data.")
    return given.data.exists()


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


# A child's peak memory starts from its parent's, so a small, fresh Python starts the command.
_STARTER = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[1:], stderr=subprocess.STDOUT)
seconds = time.perf_counter() - start
print(seconds, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)
sys.exit(status)
"""


def _once(command):
    words = [str(word) for word in command]
    done = subprocess.run([sys.executable, "-Sc", _STARTER, *words], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{' '.join(words)} failed:\n{done.stdout}{done.stderr}")
    seconds, kibibytes = map(float, done.stderr.split())
    return Process(seconds, kibibytes * 1024 / 1e9, done.stdout)


def table(title, header, rows):
    """Print a Markdown table. Floats get three significant digits."""
    print(f"\n### {title}\n")
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(_cell(value) for value in row) + " |", flush=True)


def _cell(value):
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
    return f"{value:,}" if isinstance(value, int) else str(value)
