"""A word as its attached prefixes, its stem and its suffixes, as they are written."""

from functools import cache, lru_cache
from typing import NamedTuple

import regex

from ghirbal.text.morphology.segmenter import segment
from ghirbal.text.morphology.words import Word
from ghirbal.text.restoration.counts import shipped_counts
from ghirbal.text.script import fold

_MARKS = regex.compile(r"[\p{M}\p{Cf}\u0640]")
# ما…ش negates too, and so does English n't.
_NEGATION = regex.compile(
    r"[وف]?(?:لا|لم|لن|ما|مش|مو|مب|موش|مهو|ماهو|ماهي|مافي|مافيه|ماكو|كلا|ابدا|قط|ب?(?:غير|دون|لا)|[بل]?(?:ال)?(?:عدم|غير)"
    r"|الا|بلاش|ليس(?:ت|ا|تا|وا)?|لس(?:ت|نا|تم|تن|تما)|م\w{2,}ش)"
    r"|no|not|never|none|nor|neither|nothing|nobody|nowhere|without|cannot|hardly|barely|n['’]?t|\w+n['’]t"
    r"|(?:do|does|did|is|was|are|were|ca|wo|could|would|should|has|have|ai)nt"
)


class Affixed(NamedTuple):
    prefix: str
    stem: str
    suffix: str


def bare(word: str) -> str:
    return _MARKS.sub("", word)


def plain(word: str) -> str:
    """Without marks, spelling variants or case."""
    return fold(bare(word)).lower()


@cache
def _counts() -> dict[str, int]:
    return shipped_counts()


def frequency(word: str) -> int:
    """In the open corpora."""
    return _counts().get(plain(word), 0)


@lru_cache(maxsize=100_000)
def parts_of(word: str) -> Word:
    return Word.parse(segment(bare(word), spaced=True))


def affixed(word: str) -> Affixed | None:
    """None where an affix has merged with the stem, as in لله."""
    prefixes, stem, suffixes = parts_of(word)
    found = Affixed("".join(prefixes).replace("لال", "لل"), stem, "".join(suffixes))
    return found if "".join(found) == bare(word) else None


def is_negation(word: str) -> bool:
    if _NEGATION.fullmatch(plain(word)):
        return True
    prefixes, stem, suffixes = parts_of(word)
    return "ما" in prefixes or "ش" in suffixes or plain(stem) in ("ليس", "عدم", "غير", "دون")
