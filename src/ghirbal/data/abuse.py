"""The model-written lexicon of abuse, and the innocent names and idioms that collide with it."""

import csv
from functools import cache
from importlib.resources import files
from typing import NamedTuple

CATEGORIES = ("insult", "hate", "obscene", "threat")


class Entry(NamedTuple):
    text: str
    category: str
    # 3 is nearly always abusive, 2 has a harmless sense too, and 1 is mild.
    severity: int


@cache
def bundled_rows(name: str) -> list[dict[str, str]]:
    table = files("ghirbal.data").joinpath("bundled", f"{name}.csv").read_text(encoding="utf-8")
    return list(csv.DictReader(table.splitlines()))


def abusive_entries() -> list[Entry]:
    return [Entry(row["entry"], row["category"], int(row["severity"])) for row in bundled_rows("abuse")]


def innocent_entries() -> list[str]:
    return [row["entry"] for row in bundled_rows("innocent")]
