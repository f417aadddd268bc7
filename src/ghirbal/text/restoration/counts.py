"""Word counts: the shipped list, and counting the user's own texts."""

import gzip
from collections import Counter
from collections.abc import Container, Iterable
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import regex

from ghirbal.text import script
from ghirbal.text.normalizer import LINK, MENTION
from ghirbal.text.restoration.alphabet import ARABIC, LATIN
from ghirbal.text.restoration.trie import LONGEST_WORD
from ghirbal.text.script import fold

_WORD = regex.compile(rf"[{ARABIC}{''.join(script.FOLDS)}]{{1,{LONGEST_WORD}}}|[{LATIN}]{{1,{LONGEST_WORD}}}")
_RUN = regex.compile(r"[\p{L}\p{Nd}]+")
_ADDRESS = regex.compile(r"(?<![\w.+-])[\w.+-]++@[\w-]+\.[\w.-]+")
_LEAST_POSTS = 3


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


def count_shareable_words(texts: Iterable[str], public: Container[str]) -> Counter[str]:
    """`count_words`, less what a saved model must not give away: addresses, and private words of a post or two."""
    texts = [_ADDRESS.sub(" ", text) if "@" in text else text for text in texts]
    words = count_words(texts)
    private = {word for word in words if word not in public}
    posts = Counter(word for text in set(texts) for word in private.intersection(_RUN.findall(text.lower())))
    return Counter({word: count for word, count in words.items() if word in public or posts[word] >= _LEAST_POSTS})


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
