"""`ghirbal vectors train` beside gensim's `corpus_file` mode, on Wikipedia: time and quality."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks._vector_runs import WIKIPEDIA, train_gensim, train_ours, unpack
from benchmarks.harness import SHARED, Figure
from ghirbal.vectors import Vectors, import_vectors, quality, word_lists
from ghirbal.vectors.settings import Settings

# Both sides use gensim's default learning rate.
CASES = tuple(
    Settings(mode, dim, epochs=1, learning_rate=0.025) for mode in ("sgns", "cbow", "sg") for dim in (100, 300)
)


def run(cases: Sequence[Settings] = CASES) -> Iterator[Figure]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        corpus = unpack([WIKIPEDIA], folder / "corpus.txt")
        # Numba compiles once for each installation.
        (folder / "warm.txt").write_text("a b " * 10)
        train_ours(folder / "warm.txt", folder / "ours", cases[0], "--profile=none")
        for settings in cases:
            yield from _side_by_side(corpus, settings)


def _side_by_side(corpus: Path, settings: Settings) -> Iterator[Figure]:
    folder, file = corpus.with_name("ours"), corpus.with_name(f"gensim-{settings.mode}-{settings.dim}")
    ours, peer = train_ours(corpus, folder, settings, "--profile=none"), train_gensim(corpus, file, settings)
    name = f"{settings.mode}, {settings.dim} dimensions, epochs {settings.epochs}"
    yield Figure(
        f"{name}: seconds (processor seconds)",
        f"{ours.seconds:.1f} ({ours.processor_seconds:.1f}): {peer.seconds / ours.seconds:.1f}x",
        f"{peer.seconds:.1f} ({peer.processor_seconds:.1f})",
        "4x" if settings.mode == "sgns" else "2x",
    )
    sets = Vectors.load(folder), import_vectors(file, "none")
    yield Figure(f"{name}: word similarity, analogies", *map(_quality, sets), "similarity at most 0.02 lower")


def _quality(vectors: Vectors) -> str:
    lists = SHARED / "data" / "linguistic"
    similarity = quality.word_similarity(vectors, word_lists.similarity_pairs(lists / "word-similarity.tsv"))
    analogies = quality.analogy_accuracy(vectors, word_lists.analogies(lists / "analogies.txt"))
    return f"{similarity.value:.3f}, {analogies.value:.1%}"
