"""Print the figures of the named topics, or of all, as Markdown tables."""

import argparse
import pkgutil
from dataclasses import astuple
from importlib import import_module
from pathlib import Path

from benchmarks.harness import SHARED

modules = (module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)]))
topics = [name for name in modules if name != "harness" and not name.startswith("_")]

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("topic", nargs="*", help=", ".join(topics))
chosen = parser.parse_args().topic or topics
if unknown := set(chosen) - set(topics):
    parser.error(f"unknown topic {', '.join(sorted(unknown))}; choose from {', '.join(topics)}")
if not SHARED.is_dir():
    parser.error(f"the benchmarks read public data from {SHARED}, which is absent")

for topic in chosen:
    print(f"\n## {topic}\n\n| measure | Ghirbal | peer | target |\n| --- | --- | --- | --- |")
    for figure in import_module(f"benchmarks.{topic}").run():
        print("|", " | ".join(astuple(figure)), "|", flush=True)
