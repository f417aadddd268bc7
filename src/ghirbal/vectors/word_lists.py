"""The words that vector sets are judged on: Ghirbal's short lists, or the user's files."""

import json
import math
import unicodedata
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from itertools import islice, permutations
from typing import Any

from ghirbal.data.cells import cell_text, shown
from ghirbal.data.formats.opening import open_table
from ghirbal.data.formats.streams import open_file
from ghirbal.errors import InputError
from ghirbal.files import StrPath

Pair = tuple[str, str, float]
Analogy = tuple[str, ...]
Groups = dict[str, list[str]]

MAX_ENTRIES = 100_000


@cache
def bundled() -> dict[str, Any]:
    lists: dict[str, Any] = json.loads(files(__package__).joinpath("word_lists.json").read_bytes())
    return lists


def similarity_pairs(file: StrPath | None = None) -> list[Pair]:
    """Rows of two words and a score, in any table."""
    if file is None:
        return [tuple(pair) for pair in bundled()["similarity"]]
    with open_table(file, ["score"], labelled=True) as table:
        rows = [[text for cell in row if (text := cell_text(cell).strip())] for row in _limited(file, table.rows())]
    pairs = [(row, _pair(row)) for row in rows if row]
    # The first row may be a header with unfamiliar names.
    wrong = next((row for row, pair in pairs[1:] if pair is None), None)
    found = [pair for _, pair in pairs if pair]
    if wrong or not found:
        example = f", and one is {shown(' '.join(wrong))}" if wrong else ""
        raise InputError(f"Each row of {file} needs two words and a score{example}.")
    return found


def _pair(cells: list[str]) -> Pair | None:
    words = [cell for cell in cells if _number(cell) is None]
    scores = [score for score in map(_number, cells) if score is not None]
    return (words[0], words[1], scores[-1]) if len(words) >= 2 and scores else None


def analogies(file: StrPath | None = None) -> list[Analogy]:
    """Lines of four words, `a b c d`: a is to b as c is to d. A line that starts with a colon names a section."""
    if file is None:
        return [(*one, *other) for pairs in bundled()["analogies"].values() for one, other in permutations(pairs, 2)]
    with open_file(file) as opened, opened.lines() as lines:
        rows = [tuple(line.replace(",", " ").split()) for line in _limited(file, lines)]
    for number, row in enumerate(rows, 1):
        if len(row) not in (0, 4) and not row[0].startswith(":"):
            raise InputError(
                f"Line {number:,} of {file} has {len(row)} words. An analogy has four; join a phrase by _."
            )
    return [row for row in rows if row and not row[0].startswith(":")]


def _limited[Item](file: StrPath, rows: Iterable[Item]) -> list[Item]:
    taken = list(islice(rows, MAX_ENTRIES + 1))
    if len(taken) > MAX_ENTRIES:
        raise InputError(f"{file} has over {MAX_ENTRIES:,} rows, which is the limit. Use a part of it.")
    return taken


def _number(cell: str) -> float | None:
    try:
        number = float(unicodedata.normalize("NFKC", cell).replace(",", ".").replace("\u066b", "."))
    except ValueError:
        return None
    return number if math.isfinite(number) else None
