"""What is known of words apart from any list: how common they are, and which are abusive or only look it."""

import re
from functools import cache

from ghirbal.data.abuse import abusive_entries, innocent_entries
from ghirbal.text.hashing import Hashes, Vocabulary
from ghirbal.text.matching.known import shapes
from ghirbal.text.matching.words import cut, text_keys
from ghirbal.text.normalizer import Normalize
from ghirbal.text.packed import decode, pack
from ghirbal.text.restoration.counts import shipped_counts

NORMALIZE = Normalize(emoji_joiners=False)
# Counts in the shipped list, where a use in a post counts as three.
VALID, COMMON = 6, 24
# Two letters turn up this much more often by accident.
_ACCIDENTS = 25
_REPEATS = re.compile(r"(.)(?=\1)")


class _Shapes(dict[int, int]):
    def __missing__(self, code: int) -> int:
        return self.setdefault(code, int(shapes()[code]))


_SHAPES = _Shapes()


def plain(texts: list[str]) -> list[str]:
    """Each text's normalised words, in lower case, with one space between them."""
    words = cut(NORMALIZE.apply(pack(texts)))
    letters, bounds, posts = decode(words.letters[: words.bounds[-1]]), words.bounds.tolist(), words.posts.tolist()
    return [
        " ".join(letters[bounds[word] : bounds[word + 1]] for word in range(posts[at], posts[at + 1]))
        for at in range(len(texts))
    ]


@cache
def _counts() -> dict[str, int]:
    return shipped_counts()


def count(word: str) -> int:
    return _counts().get(word, 0)


def uses(word: str) -> int:
    """With the article or without."""
    return count(word) + count(f"ال{word}")


def is_valid(word: str) -> bool:
    return count(word) >= (VALID if len(word) > 2 else VALID * _ACCIDENTS)


@cache
def common_words() -> list[str]:
    return [word for word, seen in _counts().items() if seen >= COMMON]


@cache
def valid_table() -> Hashes:
    """The valid words of two letters or more, for kernels."""
    words = [
        word for word, seen in _counts().items() if seen >= VALID and len(word) > 1 and (word[2:] or is_valid(word))
    ]
    return Vocabulary.of(text_keys(cut(pack(words)))).slots


@cache
def _severities() -> dict[str, int]:
    entries = sorted(abusive_entries(), key=lambda entry: entry.severity)
    return dict(zip(plain([entry.text for entry in entries]), (entry.severity for entry in entries), strict=True))


def severity(word: str) -> int:
    """In the shipped lexicon; 0 for a word that it lacks."""
    return _severities().get(word, 0)


def is_abusive(word: str) -> bool:
    return severity(word) > 1


@cache
def innocent_words() -> frozenset[str]:
    return frozenset(plain(innocent_entries()))


def outline(text: str) -> str:
    """Without dots, and with each digit as the letter that it stands for."""
    return text.translate(_SHAPES)


def squeezed(text: str) -> str:
    """With no letter twice in a row."""
    return _REPEATS.sub("", text)


@cache
def words_by_outline() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for word, shape in zip(common_words(), outline("\n".join(common_words())).split("\n"), strict=True):
        found.setdefault(shape, []).append(word)
    return found
