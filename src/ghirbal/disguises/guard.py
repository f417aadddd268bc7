"""The meaning guard: an edit that spells a different common word has evaded nothing."""

import gzip
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import regex

from ghirbal.text import get_profile

COMMON_WORDS = Path(__file__).with_name("common-words.txt.gz")
_WORDS = regex.compile(r"[\p{L}\p{N}]+")


@cache
def common_words() -> frozenset[str]:
    """Spelled as the default profile leaves them."""
    return frozenset(gzip.decompress(COMMON_WORDS.read_bytes()).decode().split())


def keeps_meaning(pairs: Sequence[tuple[str, str]]) -> list[bool]:
    """For each pair of some words and their disguise: whether the disguise spells nothing else."""
    spellings = list({spelling for pair in pairs for spelling in pair})
    plain = get_profile("default")(spellings) if spellings else []
    words = {
        raw: [text] if text.isalpha() else _WORDS.findall(text) for raw, text in zip(spellings, plain, strict=True)
    }
    return [not _spells_another(words[original], words[disguise]) for original, disguise in pairs]


def _spells_another(original: list[str], disguise: list[str]) -> bool:
    common = common_words()
    if common.issuperset(disguise):
        return disguise != original
    # Readers join fragments up, so `خ مار` is as much another word as `خمار`.
    return len(disguise) > 1 and (joined := "".join(disguise)) in common and joined != "".join(original)
