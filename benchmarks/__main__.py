"""Run every benchmark, one process after another. Options are passed on to each."""

import os
import platform
import subprocess
import sys

from benchmarks.measure import arguments

MODULES = ("commands", "inputs", "forecast", "tiers", "response", "rewards")

arguments(__doc__)
print(
    f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}", flush=True
)
for module in MODULES:
    subprocess.run([sys.executable, "-m", f"benchmarks.{module}", *sys.argv[1:]], check=True)
