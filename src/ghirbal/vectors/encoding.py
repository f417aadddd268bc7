"""From files of posts to an encoded corpus. Memory follows the number of distinct words."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import compress
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ghirbal.data import stream_texts
from ghirbal.errors import InputError
from ghirbal.files import StrPath
from ghirbal.progress import progress
from ghirbal.text import Profile
from ghirbal.text.characters import ARABIC, LETTER, SPACE, kinds
from ghirbal.text.packed import chunks, decode, pack
from ghirbal.text.vector_profiles import arab2vec
from ghirbal.vectors.corpus import TOKENS, Corpus, Tally, count_words, frequent, renumbering, whole_posts, write_tokens
from ghirbal.vectors.kernels import END, Rows
from ghirbal.vectors.lexicon import Lexicon, Words, split
from ghirbal.vectors.spill import Spill, run_starts
from ghirbal.workers import ALONE, Workers


@dataclass(frozen=True)
class Posts:
    """Which posts to train on, and how to clean them."""

    files: Sequence[StrPath]
    profile: Profile = field(default_factory=arab2vec)
    text: str | int | None = None
    keep_duplicates: bool = False
    arabic_only: bool = False
    encoding: str | None = None

    def __post_init__(self) -> None:
        if isinstance(self.files, str | PathLike):
            raise InputError("Expected a list of files and got one path. Put it in a list: [path].")

    def cleaned(self, tally: Tally, workers: Workers) -> Generator[Words]:
        parts = (
            chunk
            for file in self.files
            for batch in stream_texts(file, self.text, self.encoding)
            for chunk in chunks(batch)
        )
        with workers.running(self._words) as run, progress("Reading posts", None) as advance:
            for texts, (words, not_arabic) in run(parts):
                advance(len(texts))
                tally.not_arabic += not_arabic
                yield words

    def _words(self, texts: Sequence[str]) -> tuple[Words, int]:
        """The cleaned and hashed words, and how many posts were left out for their script."""
        kept = texts
        if self.arabic_only:
            texts = [text for text in texts if text.strip()]
            kept = list(compress(texts, mostly_arabic(texts)))
        return split(self.profile.apply(pack(kept))), len(texts) - len(kept)


def mostly_arabic(texts: Sequence[str]) -> NDArray[np.bool_]:
    """Whether half of a post's words or more are in Arabic script. Mentions and emoji count for neither side."""
    characters, offsets = pack([f" {text}" for text in texts])
    kind = kinds()[characters]
    starts = np.flatnonzero(((kind[:-1] == SPACE) | (characters[:-1] == ord("#"))) & (kind[1:] >= LETTER)) + 1
    post = offsets.searchsorted(starts, "right") - 1
    words, arabic = (np.bincount(part, minlength=len(texts)) for part in (post, post[kind[starts] == ARABIC]))
    return np.logical_and(arabic > 0, 2 * arabic >= words)


def encode_corpus(posts: Posts, min_count: int, folder: Path, workers: Workers = ALONE) -> Corpus:
    tally, lexicon, hashes = Tally(), Lexicon(), Spill(folder)
    every_token, every_word = folder / "every-token", folder / "every-word"
    with (
        every_token.open("wb") as token_file,
        every_word.open("w", encoding="utf-8", errors="surrogatepass") as word_file,
        closing(posts.cleaned(tally, workers)) as cleaned,
    ):
        for words in cleaned:
            numbers, new = lexicon.add(words.hashes)
            word_file.write(decode(words.lines(new)))
            filled = np.flatnonzero(np.diff(words.offsets))
            np.insert(numbers, words.offsets[filled + 1], END).tofile(token_file)
            if not posts.keep_duplicates:
                hashes.add(words.text_hashes[filled], tally.posts + np.arange(len(filled)))
            tally.posts += len(filled)
    duplicates = _mark_duplicates(hashes, tally)
    counts = count_words(_without(duplicates, whole_posts(every_token)), lexicon.size)
    tally.tokens = int(counts.sum())
    kept = frequent(counts, min_count, tally)
    table = renumbering(kept, lexicon.size)
    write_tokens(folder / TOKENS, map(table.take, _without(duplicates, whole_posts(every_token))))
    corpus = Corpus(folder / TOKENS, _chosen_lines(every_word, kept, lexicon.size), counts[kept], tally)
    every_token.unlink()
    every_word.unlink()
    return corpus


def _mark_duplicates(hashes: Spill, tally: Tally) -> NDArray[np.uint8]:
    """One bit for each post, set where the same words came before."""
    bits = np.zeros(tally.posts // 8 + 1, np.uint8)
    for keys, posts in hashes.groups():
        later = posts[~run_starts(keys)]
        np.bitwise_or.at(bits, later >> 3, (1 << (later & 7)).astype(np.uint8))
        tally.duplicates += len(later)
    tally.posts -= tally.duplicates
    return bits


def _without(duplicates: NDArray[np.uint8], parts: Iterable[Rows]) -> Iterator[Rows]:
    first = 0
    for part in parts:
        lengths = np.diff(np.flatnonzero(part == END), prepend=-1)
        posts = np.arange(first, first + len(lengths))
        first += len(lengths)
        yield part[np.repeat((duplicates[posts >> 3] >> (posts & 7)) & 1 == 0, lengths)]


def _chosen_lines(path: Path, chosen: NDArray[np.int64], lines: int) -> list[str]:
    wanted = np.zeros(lines, bool)
    wanted[chosen] = True
    with path.open(encoding="utf-8", errors="surrogatepass") as file:
        in_file_order = [line[:-1] for line in compress(file, wanted.tobytes())]
    return [in_file_order[place] for place in (np.cumsum(wanted)[chosen] - 1).tolist()]
