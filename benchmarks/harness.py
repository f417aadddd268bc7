"""What every benchmark shares: the data, a clock and the row that it prints."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import ghirbal

SHARED = Path(__file__).parents[2] / "shared"
ARABIC_TASKS = ("osact4", "lhsab", "mpold", "extremism", "astd", "arsas", "covid")


@dataclass(frozen=True)
class Figure:
    measure: str
    ours: str
    peer: str = ""
    target: str = ""


def task(name: str, part: str) -> ghirbal.Dataset:
    return ghirbal.read(SHARED / "data" / "tasks" / name / f"{part}.csv", text="text", label="label")


def timed[Result](work: Callable[[], Result]) -> tuple[Result, float]:
    start = time.perf_counter()
    result = work()
    return result, time.perf_counter() - start


def command(*arguments: object, **environment: str) -> float:
    """The seconds that a command takes in a new process."""
    line = [sys.executable, "-m", "ghirbal", *map(str, arguments)]
    return timed(lambda: subprocess.run(line, env=os.environ | environment, check=True, capture_output=True))[1]
