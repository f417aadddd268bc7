"""The segmenter's accuracy by word, and its speed on running text."""

import gzip
from collections.abc import Iterator
from dataclasses import replace

import ghirbal
from benchmarks.harness import SHARED, Figure, timed
from ghirbal.text import Profile
from ghirbal.text.morphology.segmenter import Segment, shipped_knowledge

LINGUISTIC = SHARED / "data" / "linguistic"
# These first words of each dialect file were read while the segmenter was made.
SEEN_WORDS = 1000


def run() -> Iterator[Figure]:
    news = (LINGUISTIC / "segmented-news-test.txt").read_text(encoding="utf-8").split()
    yield accuracy("news", [(word.replace("ل+ال+", "لل").replace("+", ""), word) for word in news], "96%")
    for dialect in ("egyptian", "levantine"):
        lines = (LINGUISTIC / f"segmented-{dialect}.tsv").read_text(encoding="utf-8").splitlines()[1:]
        pairs = [line.split("\t") for line in lines]
        yield accuracy(f"{dialect}, after the first {SEEN_WORDS:,}", pairs[SEEN_WORDS:], "85%")
    for corpus in ("posts-other", "wikipedia"):
        lines = gzip.decompress((SHARED / "data" / "corpus" / f"{corpus}.txt.gz").read_bytes()).decode().split("\n")
        for share in (100, 1):
            yield speed(corpus, lines[: len(lines) // share])


def accuracy(name: str, pairs: list, target: str) -> Figure:
    words, answers = zip(*pairs, strict=True)
    ours, whole = (
        sum(map(str.__eq__, given, answers, strict=True)) / len(pairs) for given in (ghirbal.segment(words), words)
    )
    return Figure(f"{name}: {len(pairs):,} words", f"{ours:.1%}", f"leaving words whole {whole:.1%}", target)


def speed(corpus: str, lines: list[str]) -> Figure:
    """Strings in and strings out on one core, starting with no word remembered."""
    knowledge, words = replace(shipped_knowledge()), sum(len(line.split()) for line in lines)
    profile = Profile("segment", (Segment(learned=knowledge),))
    profile(["بكتاب"])
    seconds = timed(lambda: profile(lines))[1]
    return Figure(
        f"words a second, {words:,} of {corpus}", f"{words / seconds:,.0f}", "Farasa's paper 55,000", "500,000"
    )
