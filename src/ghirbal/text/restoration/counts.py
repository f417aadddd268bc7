"""Word counts: the shipped list, and counting the user's own texts."""

import gzip
from collections import Counter
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import regex

from ghirbal.text import script
from ghirbal.text.normalizer import LINK, MENTION
from ghirbal.text.restoration.alphabet import ARABIC, LATIN
from ghirbal.text.restoration.trie import LONGEST_WORD

_WORD = regex.compile(rf"[{ARABIC}{''.join(script.FOLDS)}]{{1,{LONGEST_WORD}}}|[{LATIN}]{{1,{LONGEST_WORD}}}")
_RUN = regex.compile(r"[\p{L}\p{Nd}]+")


class WordList(NamedTuple):
    # The usual spelling of each word, on a line of its own.
    spellings: str
    counts: list[int]


def count_words(texts: Iterable[str]) -> Counter[str]:
    """The words of normalised texts that the lexicon's alphabet can spell, in lower case."""
    chunks = Counter(chunk for text in texts for chunk in text.split())
    words: Counter[str] = Counter()
    for chunk, count in chunks.items():
        for run in _RUN.findall(chunk.replace(MENTION, " ").replace(LINK, " ").lower()):
            if _WORD.fullmatch(run):
                words[run] += count
    return words


@cache
def shipped_words() -> WordList:
    """Each line of the file is a count, then the words that have it."""
    spellings, counts = [], []
    for line in gzip.decompress(files(__package__).joinpath("words.txt.gz").read_bytes()).decode().splitlines():
        count, *words = line.split()
        spellings += words
        counts += [int(count)] * len(words)
    return WordList("\n".join(spellings), counts)


def shipped_counts() -> dict[str, int]:
    spellings, counts = shipped_words()
    return dict(zip(fold(spellings).split(), counts, strict=True))


def fold(text: str) -> str:
    for variant, letter in script.FOLDS.items():
        text = text.replace(variant, letter)
    return text
