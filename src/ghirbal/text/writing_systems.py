"""Which script a post is written in, so that a model can say when it meets one that it never learned."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

import numpy as np
import regex
from numpy.typing import NDArray

from ghirbal.text.characters import LETTER, kinds
from ghirbal.text.normalizer import LINK, MENTION, Normalize
from ghirbal.text.packed import Packed, chunks, decode, pack

SCRIPTS = (
    "Arabic", "Latin", "Cyrillic", "Greek", "Hebrew", "Syriac", "Tifinagh", "Ethiopic", "Armenian", "Georgian",
    "Devanagari", "Bengali", "Tamil", "Thai", "Han", "Hiragana", "Katakana", "Hangul", "Other",
)  # fmt: skip
_NAMES = (None, *SCRIPTS)
# A model has learned a script that at least this share of its training posts are in.
LEAST_SHARE = 0.05
_SAMPLE = 20_000


@cache
def _script_numbers() -> NDArray[np.uint8]:
    """Each letter's place in `_NAMES`; 0 for anything else."""
    table = np.full(0x110000, _NAMES.index("Other"), np.uint8)
    characters = decode(np.arange(0x10000, dtype=np.uint32))
    for number, name in enumerate(SCRIPTS[:-1], 1):
        for run in regex.finditer(rf"\p{{Script={name}}}+", characters):
            table[run.start() : run.end()] = number
    table[kinds() < LETTER] = 0
    return table


def main_scripts(texts: Sequence[str]) -> list[str | None]:
    """The script of most of each text's letters, outside links and mentions; None for a text with no letters."""
    return [script for chunk in chunks(texts) for script in _main_scripts(chunk)]


def _main_scripts(texts: Sequence[str]) -> list[str | None]:
    normalised = Normalize().apply(pack(texts)).texts()
    counts = letter_counts(pack([text.replace(MENTION, "").replace(LINK, "") for text in normalised]))
    return [_NAMES[number] for number in np.where(counts.any(axis=1), counts.argmax(axis=1) + 1, 0).tolist()]


def letter_counts(texts: Packed) -> NDArray[np.intp]:
    """One row a text, one column for each of `SCRIPTS`."""
    return count_by_class(texts, _script_numbers(), len(_NAMES))[:, 1:]


def count_by_class(texts: Packed, table: NDArray[np.uint8], classes: int) -> NDArray[np.intp]:
    """How many characters of each text are in each class of a table of code points."""
    posts = len(texts.offsets) - 1
    cells = np.repeat(np.arange(posts) * classes, np.diff(texts.offsets)) + table[texts.characters]
    return np.bincount(cells, minlength=posts * classes).reshape(posts, classes)


def sample_of(texts: Sequence[str]) -> Sequence[str]:
    return texts[:: len(texts) // _SAMPLE + 1]


def usual_scripts(texts: Sequence[str]) -> list[str]:
    """The scripts that a model trained on these texts has learned, commonest first."""
    counts = Counter(filter(None, main_scripts(sample_of(texts))))
    return [script for script, count in counts.most_common() if count >= LEAST_SHARE * counts.total()]
