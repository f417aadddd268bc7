"""How alike the explanations of a post and of its edited form are."""

from math import ceil

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from ghirbal.estimators.scores import Scores
from ghirbal.explainers.explanation import Explanation
from ghirbal.explainers.words import Span, joined, overlaps, spans_of, spread
from ghirbal.text import Token

_TOP_SHARE = 0.25


def order_of(importance: Scores) -> NDArray[np.intp]:
    """Positions from the most important down. Ties keep the order of the text."""
    return np.argsort(-importance, kind="stable")


def top_words(weights: Scores) -> set[int]:
    """The quarter of the words, rounded up, that weigh most in either direction: those that a reader sees darkest."""
    return set(order_of(np.abs(weights))[: ceil(_TOP_SHARE * len(weights))].tolist())


def carried_back(original: Explanation, edited: Explanation) -> Scores:
    """`edited`'s weights on `original`'s words, then on any added words. A word that was split gets its parts' sum."""
    sources = _sources(original.text, edited.text, edited.spans)
    weights, strays = spread(original.spans, sources, edited.weights)
    return np.append(weights, strays)


def regrouped(original: str, spans: list[Span], edited: str, words: list[Token]) -> list[Token]:
    """The edited text's words, with the parts of each word that an edit split made one again."""
    owners = overlaps(spans, _sources(original, edited, spans_of(words)))
    continues = {at for at in range(1, len(words)) if owners[at] and owners[at][0] in owners[at - 1]}
    return joined(edited, words, continues)


def iou(original: Explanation, edited: Explanation) -> float:
    """Intersection over union of the two explanations' top words."""
    before, after = top_words(original.weights), top_words(carried_back(original, edited))
    return len(before & after) / len(before | after) if before or after else 1.0


def order_shift(before: Scores, after: Scores) -> float:
    """The Euclidean norm of the difference of two argsorts, over the largest that it can be: from 0 to 1."""
    count = len(before)
    largest = (count * (count**2 - 1) / 3) ** 0.5
    return float(np.linalg.norm(order_of(before) - order_of(after)) / largest) if largest else 0.0


def _sources(original: str, edited: str, spans: list[Span]) -> list[Span]:
    """Where spans of the edited text stood in the original, by the shortest script of character edits."""
    starts, ends = np.zeros((2, len(edited)), np.int64)
    for step in Levenshtein.opcodes(original, edited, score_hint=32):
        inserted, places = step.tag == "insert", slice(step.dest_start, step.dest_end)
        starts[places] = step.src_start + np.arange(step.dest_end - step.dest_start) * (not inserted)
        ends[places] = starts[places] + (not inserted)
    return [(int(starts[start]), int(ends[end - 1])) for start, end in spans]
