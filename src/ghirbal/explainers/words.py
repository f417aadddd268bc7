"""The words of a post as a model reads them, and the post with some of them taken out."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from ghirbal.estimators.scores import Scores
from ghirbal.text import Profile, Token, tokenize
from ghirbal.text.packed import Packed, encode

Span = tuple[int, int]
# One row for each version of a post, one column for each word; True keeps the word.
Masks = NDArray[np.bool_]


def find_words(text: str, profile: Profile) -> list[Token]:
    """The text's tokens, with those that the profile reads as one word (غ ب ي) joined."""
    tokens = tokenize(text)
    if not profile.steps:
        return tokens
    aligned = profile.align(text)
    sources = [aligned.source_of(token.start, token.end) for token in tokenize(aligned.text)]
    continues = {word for words in overlaps(spans_of(tokens), sources) for word in words[1:]}
    return joined(text, tokens, continues)


def joined(text: str, tokens: list[Token], continues: set[int]) -> list[Token]:
    """The tokens, with those at these positions made part of the one before."""
    words: list[Token] = []
    for at, token in enumerate(tokens):
        if at in continues:
            start = words.pop().start
            token = Token(text[start : token.end], start, token.end, "word")
        words.append(token)
    return words


def spans_of(words: Iterable[Token]) -> list[Span]:
    return [(word.start, word.end) for word in words]


def overlaps(words: Sequence[Span], pieces: Sequence[Span]) -> list[range]:
    """For each piece of a text, the positions of the words that it touches."""
    starts, ends = np.array(words, np.int64).reshape(-1, 2).T
    piece_starts, piece_ends = np.array(pieces, np.int64).reshape(-1, 2).T
    return list(map(range, ends.searchsorted(piece_starts, "right"), starts.searchsorted(piece_ends), strict=True))


def spread(words: Sequence[Span], pieces: Sequence[Span], weights: Iterable[float]) -> tuple[Scores, list[float]]:
    """Share each piece's weight among the words that it touches. Also gives the weights of those that touch none."""
    totals, strays = np.zeros(len(words)), []
    for touched, weight in zip(overlaps(words, pieces), weights, strict=True):
        if touched:
            totals[touched] += weight / len(touched)
        else:
            strays.append(weight)
    return totals, strays


class Masker:
    """Takes words out of a post, each with the space after it. Punctuation stays."""

    def __init__(self, text: str, words: Sequence[Token]) -> None:
        self.text, self.words = text, len(words)
        # The last column of a padded mask is always True; it owns what belongs to no word.
        owners = np.full(len(text), len(words))
        for at, word in enumerate(words):
            stands_apart = not text[word.start - 1 : word.start].strip()
            owners[word.start : word.end + (stands_apart and text[word.end : word.end + 1] == " ")] = at
        # A space stands in for an emoji between two words, which would otherwise run together.
        wedges = [at for at in range(1, len(words) - 1) if _is_wedge(*words[at - 1 : at + 2])]
        places = np.array([words[at].start for at in wedges], np.int64)
        self._characters = np.insert(encode(text), places, ord(" "))
        self._owners = np.insert(owners, places, wedges)
        self._stands_in = np.insert(np.zeros(len(text), bool), places, True)

    def __call__(self, masks: Masks) -> list[str]:
        kept = np.column_stack([masks, np.ones(len(masks), bool)]).take(self._owners, axis=1) ^ self._stands_in
        characters = np.broadcast_to(self._characters, kept.shape)[kept]
        texts = Packed(characters, np.append(0, np.count_nonzero(kept, axis=1).cumsum())).texts()
        return texts if self.text.endswith(" ") else [text.rstrip(" ") for text in texts]


def _is_wedge(before: Token, word: Token, after: Token) -> bool:
    return before.kind != "emoji" and before.end == word.start and word.end == after.start
