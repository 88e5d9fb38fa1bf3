"""Runs the benchmarks on Linux or macOS and prints a Markdown table: `python -m benchmarks DATA [CASE...]`."""

import argparse
import pkgutil
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks import cases
from benchmarks.harness import Bench

names = [module.name for module in pkgutil.iter_modules(cases.__path__)]
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="the folder of real data; see docs/performance.md")
parser.add_argument("cases", nargs="*", metavar="CASE", help=f"any of {', '.join(names)}; by default all")
arguments = parser.parse_args()
if unknown := set(arguments.cases).difference(names):
    parser.error(f"there is no case {', '.join(sorted(unknown))}")

print("| Work | Time, peak memory | Baseline | Ratio |\n|---|---|---|---|")
for name in arguments.cases or names:
    with tempfile.TemporaryDirectory() as scratch:
        import_module(f"benchmarks.cases.{name}").run(Bench(arguments.data.resolve(), Path(scratch)))
