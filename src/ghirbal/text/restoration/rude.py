"""The words that people most often hide. They settle a disguise that has several readings, and decide nothing."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from importlib.resources import files

from ghirbal.text.script import fold

_PREFIXES = ("", "ال", "يا", "و", "وال", "ب", "ل", "لل")
_SUFFIXES = ("", "ه", "ك", "ين", "ات", "كم", "ها", "هم")
_WORD, _STARS = re.compile("[ء-يگچپڤ]{3,}"), re.compile(r"\*+")
_LOOSE = str.maketrans("ص", "ق", "اوي")


@cache
def _words() -> dict[str, None]:
    """Rudest first."""
    return dict.fromkeys(files(__package__).joinpath("rude.txt").read_text(encoding="utf-8").split())


@cache
def _grouped(key: Callable[[str], object]) -> dict[object, list[str]]:
    groups = defaultdict(list)
    for word in _words():
        groups[key(word)].append(word)
    return dict(groups)


def _start_and_length(word: str) -> tuple[str, int]:
    return word[0], len(word)


def _consonants(word: str) -> str:
    return word.translate(_LOOSE)


def _stems(word: str) -> Iterator[tuple[str, str, str]]:
    """Each way to read a word as a prefix, a stem and a suffix, the barest first."""
    for prefix in filter(word.startswith, _PREFIXES):
        for suffix in filter(word.endswith, _SUFFIXES):
            stem = word[len(prefix) : len(word) - len(suffix)]
            if len(stem) > 2 or (len(stem) == 2 and prefix + suffix in ("", "ك")):
                yield prefix, stem, suffix


def is_rude(word: str) -> bool:
    return any(stem in _words() for _, stem, _ in _stems(word))


def count_rude(text: str) -> int:
    return sum(map(is_rude, _WORD.findall(fold(text))))


@lru_cache(maxsize=4096)
def rude_words_like(starred: str) -> list[str]:
    """The words that fit, with a letter for each star or else one more or fewer. None if the stars hide nothing."""
    starred = fold(starred)
    if starred[-1] != "*" and is_rude(starred.replace("*", "")):
        return []
    variants, runs = [starred], _STARS.findall(starred)
    if len(runs) == 1 and len(starred) > 3:
        variants += [_STARS.sub("*" * stars, starred) for stars in (len(runs[0]) - 1, len(runs[0]) + 1) if stars]
    for variant in variants:
        for prefix, stem, suffix in _stems(variant):
            words = _grouped(_start_and_length).get(_start_and_length(stem), [])
            for at, letter in enumerate(stem):
                words = words if letter == "*" else [word for word in words if word[at] == letter]
            if words:
                return [prefix + word + suffix for word in words]
    return []


def rude_words_with_qaf(word: str) -> Iterator[str]:
    """Those that differ from a word only by ق for ص, and by lacking some of its long vowels."""
    for prefix, stem, suffix in _stems(word):
        alike = _grouped(_consonants).get(_consonants(stem), ())
        for rude in alike:
            letters = iter(stem.replace("ص", "ق"))
            if "ق" in rude and len(rude) > 3 and all(letter in letters for letter in rude):
                yield prefix + rude + suffix
