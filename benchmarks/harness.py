"""What every benchmark shares: the data, a clock and the row that it prints."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import ghirbal

SHARED = Path(__file__).parents[2] / "shared"
ARABIC_TASKS = ("osact4", "lhsab", "mpold", "extremism", "astd", "arsas", "covid")
GHIRBAL = "from ghirbal.cli.app import start; start()"

# The process reports on itself, since its parent's figures would count Ray's other processes.
_MEASURED = """
import atexit, json, re, time
peak = lambda: int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1024
atexit.register(lambda: print(json.dumps([time.process_time(), peak()])))
"""


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.processor_seconds:.1f} s of processor, {self.megabytes:.0f} MB"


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


def python(code: str, *arguments: object, **environment: str) -> Cost:
    """What a program costs in a new process."""
    line = [sys.executable, "-c", _MEASURED + code, *map(str, arguments)]
    out, seconds = timed(lambda: subprocess.check_output(line, env=os.environ | environment))
    return Cost(seconds, *json.loads(out.splitlines()[-1]))


def command(*arguments: object, **environment: str) -> float:
    """The seconds that a command takes in a new process."""
    return python(GHIRBAL, *arguments, **environment).seconds
