"""One or several vector sets judged on the same lists, as plain data for a report."""

from collections.abc import Sequence
from dataclasses import dataclass

from ghirbal.data import stream_texts
from ghirbal.files import StrPath
from ghirbal.vectors import quality, word_lists
from ghirbal.vectors.quality import Coverage, Score, WordMap
from ghirbal.vectors.vectors import Vectors

NEIGHBOURS = 6


@dataclass(frozen=True)
class Questions:
    """What to ask of each set. Whatever is left out comes from Ghirbal's own lists."""

    words: Sequence[str] | None = None
    groups: word_lists.Groups | None = None
    similarity: StrPath | None = None
    analogies: StrPath | None = None
    data: StrPath | None = None
    text: str | int | None = None
    encoding: str | None = None

    def maps(self, vectors: Vectors) -> dict[str, WordMap]:
        lists = {"Your words": self.groups} if self.groups else word_lists.bundled()["groups"]
        return {title: quality.word_map(vectors, groups) for title, groups in lists.items()}


@dataclass(frozen=True)
class Findings:
    name: str
    words: int
    emoji: int
    dim: int
    profile: str
    coverage: Coverage | None
    similarity: Score
    analogies: Score
    # Each word's neighbours with their cosines; none for an unknown word.
    neighbours: dict[str, dict[str, float]]
    maps: dict[str, WordMap]


def compare_vectors(folders: Sequence[StrPath], questions: Questions) -> list[Findings]:
    sets = {str(folder): Vectors.load(folder) for folder in folders}
    pairs, analogies = word_lists.similarity_pairs(questions.similarity), word_lists.analogies(questions.analogies)
    probes = questions.words or word_lists.bundled()["probes"]
    return [
        Findings(
            name,
            words=len(vectors),
            emoji=quality.emoji_count(vectors),
            dim=vectors.dim,
            profile=vectors.profile.name,
            coverage=quality.coverage(vectors, stream_texts(questions.data, questions.text, questions.encoding))
            if questions.data
            else None,
            similarity=quality.word_similarity(vectors, pairs),
            analogies=quality.analogy_accuracy(vectors, analogies),
            neighbours={word: dict(vectors.similar(word, NEIGHBOURS) if word in vectors else ()) for word in probes},
            maps=questions.maps(vectors),
        )
        for name, vectors in sets.items()
    ]
