"""Word vectors at scale: memory at ten times the corpus, the rate on posts, and search among two million words."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks._vector_runs import POSTS, train_ours, unpack
from benchmarks.harness import Figure, timed
from ghirbal.text import get_profile
from ghirbal.vectors import Vectors, Vocabulary
from ghirbal.vectors.settings import PAPER, Settings

PAPER_TWEETS = 186_000_000


def run() -> Iterator[Figure]:
    with TemporaryDirectory() as name:
        yield from memory_and_rate(Path(name))
        yield from search(Path(name))


def memory_and_rate(folder: Path) -> Iterator[Figure]:
    posts = unpack(POSTS, folder / "posts.txt")
    settings = Settings(**PAPER | {"min_count": 5, "epochs": 1})
    train_ours(posts, folder / "set", settings)  # Compiling takes memory too.
    for copies in (1, 10):
        corpus = _distinct_copies(posts, copies)
        cost = train_ours(corpus, folder / "set", replace(settings, min_count=5 * copies))
        vectors = Vectors.load(folder / "set")
        size = f"{vectors.origin['posts']:,} posts, {vectors.origin['tokens']:,} tokens, {len(vectors):,} words"
        yield Figure(size, f"{cost.megabytes:.0f} MB, {cost.seconds:.1f} s", target="memory follows the words")
    # One more run tells an epoch's time from the time of preparation.
    epoch = train_ours(corpus, folder / "set", replace(settings, min_count=50, epochs=2)).seconds - cost.seconds
    hours = (cost.seconds + (PAPER["epochs"] - 1) * epoch) * PAPER_TWEETS / vectors.origin["posts"] / 3600
    yield Figure(
        f"186 million such posts, 7 epochs, from {epoch:.1f} s an epoch", f"{hours:.1f} hours", "paper: 80 hours"
    )


def _distinct_copies(posts: Path, copies: int) -> Path:
    """Each copy's posts end in its number, so none is dropped as a duplicate and the vocabulary stays the same."""
    target = posts.with_name("copies.txt")
    with target.open("wb") as file:
        for copy in range(copies):
            with posts.open("rb") as lines:
                file.writelines(b"%s %d\n" % (line.rstrip(), copy) for line in lines)
    return target


def search(folder: Path, rows: int = 2_000_000, dim: int = 300) -> Iterator[Figure]:
    from gensim.models import KeyedVectors

    words, matrix = [f"w{row}" for row in range(rows)], np.random.default_rng(0).random((rows, dim), np.float32)
    matrix -= 0.5
    Vectors(Vocabulary(words, get_profile("none")), matrix).save(folder / "large")
    ours, peer = Vectors.load(folder / "large"), KeyedVectors(dim)
    peer.vectors, peer.index_to_key, peer.key_to_index = matrix, words, {word: row for row, word in enumerate(words)}
    runs = [[timed(partial(find, word)) for word in words[:21]] for find in (ours.similar, peer.most_similar)]
    same = sum([word for word, _ in a] == [word for word, _ in b] for (a, _), (b, _) in zip(*runs, strict=True))
    medians = [f"{np.median([seconds for _, seconds in found]) * 1000:.0f} ms" for found in runs]
    yield Figure(f"ten nearest of {rows:,} by {dim}, median of 21 (same answer in {same})", *medians, "50 ms")
