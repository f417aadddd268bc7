"""Joining words that keep standing together, in two rounds: pairs, then a pair and a third word."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import regex
from numpy.typing import NDArray

from ghirbal.text.normalizer import LINK as PLAIN_LINK
from ghirbal.text.vector_profiles import LINK, MENTION
from ghirbal.vectors.corpus import TOKENS, Corpus, count_words, whole_posts, write_tokens
from ghirbal.vectors.kernels import Rows
from ghirbal.vectors.lexicon import Hashes
from ghirbal.vectors.spill import Spill, run_starts
from ghirbal.vectors.vocabulary import JOINER, LONGEST_PHRASE

# Normalised pointwise mutual information runs from -1 to 1 whatever the size of the corpus.
MIN_ASSOCIATION = 0.5
MIN_PHRASE_COUNT = 5

_ONLY_LETTERS = regex.compile(rf"[\p{{L}}\p{{M}}]+(?:{JOINER}[\p{{L}}\p{{M}}]+)*")


def join_phrases(corpus: Corpus, min_count: int, folder: Path) -> Corpus:
    """Punctuation, numbers, emoji and placeholders are never part of a phrase, so none reaches across them."""
    min_count = max(min_count, MIN_PHRASE_COUNT)
    pairs = _join_once(corpus, min_count, folder / "pairs")
    triples = _join_once(pairs, min_count, folder / TOKENS)
    pairs.path.unlink()
    return triples


def _join_once(corpus: Corpus, min_count: int, path: Path) -> Corpus:
    sizes = np.array([*map(_size, corpus.words), LONGEST_PHRASE, LONGEST_PHRASE], np.int16)
    keys = np.sort(np.concatenate(list(_strong_pairs(corpus, sizes, min_count, Spill(path.parent)))))
    # A hashtag may already spell the phrase.
    number_of = {word: number for number, word in enumerate(corpus.words)}
    phrases = (corpus.words[key >> 32] + JOINER + corpus.words[key & 0xFFFFFFFF] for key in keys.tolist())
    numbers = np.array([number_of.setdefault(phrase, len(number_of)) for phrase in phrases], np.int32)
    write_tokens(path, (_joined(part, sizes, keys, numbers) for part in whole_posts(corpus.path)))
    return replace(corpus, path=path, words=list(number_of), counts=count_words(whole_posts(path), len(number_of)))


def _size(word: str) -> int:
    """How much of a phrase's room the word takes: all of it, if it may not be joined."""
    joinable = _ONLY_LETTERS.fullmatch(word) and word not in (LINK, MENTION, PLAIN_LINK)
    return min(word.count(JOINER) + 1, LONGEST_PHRASE) if joinable else LONGEST_PHRASE


def _pairs(part: Rows, sizes: NDArray[np.int16]) -> tuple[NDArray[np.int64], Hashes]:
    """Where two neighbours may be joined, and each such pair as one number."""
    size = sizes[part]
    places = np.flatnonzero((size[:-1] + size[1:] <= LONGEST_PHRASE) & (part[:-1] != part[1:]))
    return places, part[places].astype(np.uint64) << np.uint64(32) | part[places + 1].astype(np.uint64)


def _strong_pairs(corpus: Corpus, sizes: NDArray[np.int16], min_count: int, spill: Spill) -> Iterator[Hashes]:
    for part in whole_posts(corpus.path):
        spill.add(*np.unique(_pairs(part, sizes)[1], return_counts=True))
    for keys, counts in spill.groups():
        starts = np.flatnonzero(run_starts(keys))
        counts = np.add.reduceat(counts, starts)
        keys, share = keys[starts][counts >= min_count], counts[counts >= min_count] / len(corpus)
        first, second = (corpus.counts[half.astype(np.uint32)] / len(corpus) for half in (keys >> np.uint64(32), keys))
        yield keys[np.log(share / (first * second)) >= MIN_ASSOCIATION * -np.log(share)]


def _joined(part: Rows, sizes: NDArray[np.int16], keys: Hashes, numbers: Rows) -> Rows:
    places, pairs = _pairs(part, sizes)
    found = keys.searchsorted(pairs)
    is_phrase = np.append(keys, np.uint64(0))[found] == pairs
    places, found = places[is_phrase], found[is_phrase]
    # Of overlapping pairs, take every other one from the left.
    chain_start = np.maximum.accumulate(np.where(np.diff(places, prepend=-2) > 1, places, 0))
    taken = (places - chain_start) % 2 == 0
    part[places[taken]] = numbers[found[taken]]
    return np.delete(part, places[taken] + 1)
