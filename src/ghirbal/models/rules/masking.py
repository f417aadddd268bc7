"""Starring the abusive words of posts."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import regex

from ghirbal.data.abuse import abusive_entries, bundled_rows, innocent_entries
from ghirbal.estimators.scores import Scores
from ghirbal.models.predictions import Assessor, Predictions
from ghirbal.models.rules.finder import Finder
from ghirbal.models.rules.matches import ALLOW
from ghirbal.models.rules.ordinary import plain, severity, uses
from ghirbal.models.rules.posts import Posts
from ghirbal.text.packed import chunks, pack
from ghirbal.text.tokens import tokenize

Span = tuple[int, int]
# The model's own risk for each text.
Risks = Callable[[list[str]], Scores]

# How much a word must add to a post's log-odds of harm: one of the lexicon's, or one that only the model suspects.
_LISTED_MATTERS, _UNLISTED_MATTERS = 0.5, 1.5
# The risk that an unlisted word must have on its own.
_ABUSIVE_ALONE = 0.85
# A word with more uses than this in the shipped counts would be in the lexicon if it were abusive.
_EVERYDAY = 100
# A word is weighed with this many characters on each side, so that a long post's cost is not squared.
_CONTEXT = 200
_VISIBLE = regex.compile(r"</?[A-Za-z]{1,20}>(*SKIP)(*FAIL)|\S")
_SPELT_OUT = regex.compile(r"(?<!\p{L})\p{L}(?:[^\p{L}\p{N}]{1,3}\p{L}(?!\p{L})){2,}")


class _List(NamedTuple):
    finder: Finder
    severities: list[int]


class _Listed(NamedTuple):
    span: Span
    # Whether it is abusive in any post.
    sure: bool


def mask(model: Assessor, texts: Sequence[str], found: Predictions) -> list[str]:
    """For one chunk of posts, given the model's answers."""

    def risks(versions: list[str]) -> Scores:
        return model.policy_.risk(np.concatenate([model.assess(pack(part)).probabilities for part in chunks(versions)]))

    posts, harmful = Posts(texts), np.isin(model.policy_.choose(found.probabilities), model.policy_.harmful).tolist()
    spared = _places(posts, _innocent())
    starred: list[list[Span]] = [[] for _ in texts]
    for row, fired in enumerate(found.rules):
        for match in fired:
            if match.kind == "word":
                (spared if match.action == ALLOW else starred)[row].append((match.start, match.end))
    suspects: list[list[Span]] = [[] for _ in texts]
    for row, listed in enumerate(_lexicon_words(posts)):
        for span, sure in listed:
            if not _inside(span, spared[row]) and (sure or harmful[row]):
                (starred if sure else suspects)[row].append(span)
    for row, span in _that_matter(texts, suspects, _joined(starred, spared), risks, _LISTED_MATTERS):
        starred[row].append(span)
    settled = _joined(starred, spared)
    taken = [spans if is_harmful else None for spans, is_harmful in zip(settled, harmful, strict=True)]
    for row, span in _that_matter(texts, _abusive_alone(texts, taken, risks), settled, risks, _UNLISTED_MATTERS):
        starred[row].append(span)
    return list(map(_with_stars, texts, starred, strict=True))


@cache
def _innocent() -> Finder:
    return Finder(innocent_entries(), as_written=True)


@cache
def _lexicon() -> tuple[_List, _List]:
    """Its words and its phrases. Emoji and mild words are never starred."""
    texts = dict.fromkeys(plain([entry.text for entry in abusive_entries() if entry.severity > 1]))
    texts_of = [[text for text in texts if text[:1].isalnum() and (" " in text) == phrases] for phrases in (0, 1)]
    words, phrases = (_List(Finder(listed, plurals=False), list(map(severity, listed))) for listed in texts_of)
    return words, phrases


def _places(posts: Posts, finder: Finder) -> list[list[Span]]:
    spans: list[list[Span]] = [[] for _ in posts.texts]
    for found in finder.find(posts):
        spans[found.post].append((found.start, found.end))
    return spans


def _lexicon_words(posts: Posts) -> list[list[_Listed]]:
    """Of a phrase that holds an abusive word, such as ابن الكلب, only that word is starred."""
    listed: list[list[_Listed]] = [[] for _ in posts.texts]
    words, phrases = _lexicon()
    single = {found.first: found for found in reversed(words.finder.find(posts))}
    sure = {first: found.certain and words.severities[found.entry] > 2 for first, found in single.items()}
    for found in phrases.finder.find(posts):
        is_sure = found.certain and phrases.severities[found.entry] > 2
        inner = [word for word in range(found.first, found.last + 1) if word in single and single[word].certain]
        sure |= {word: sure[word] or is_sure for word in inner}
        if not inner or found.first == found.last:
            listed[found.post].append(_Listed((found.start, found.end), is_sure))
    for first, found in single.items():
        listed[found.post].append(_Listed((found.start, found.end), sure[first]))
    return listed


def _abusive_alone(texts: Sequence[str], taken: list[list[Span] | None], risks: Risks) -> list[list[Span]]:
    """The rare words that the model finds harmful with no context. `taken` is None for a post to leave alone."""
    words = [
        (row, span) for row, spans in enumerate(taken) if spans is not None for span in _free_words(texts[row], spans)
    ]
    written = [texts[row][start:end] for row, (start, end) in words]
    distinct = list(dict.fromkeys(written))
    rare = [word for word, form in zip(distinct, plain(distinct), strict=True) if _may_be_abuse(form)]
    abusive = {word for word, risk in zip(rare, risks(rare) if rare else (), strict=True) if risk > _ABUSIVE_ALONE}
    spans: list[list[Span]] = [[] for _ in texts]
    for (row, span), word in zip(words, written, strict=True):
        spans[row] += [span] if word in abusive else []
    return spans


def _free_words(text: str, taken: list[Span]) -> Iterator[Span]:
    covered = np.zeros(len(text), bool)
    for start, end in taken:
        covered[start:end] = True
    words = (token[1:3] for token in tokenize(text) if token.kind == "word")
    for start, end in (*(found.span() for found in _SPELT_OUT.finditer(text)), *words):
        if not covered[start:end].any():
            covered[start:end] = True
            yield start, end


@cache
def _groups() -> frozenset[str]:
    return frozenset(plain([row["term"] for row in bundled_rows("group-terms")]))


def _may_be_abuse(word: str) -> bool:
    """A biased model finds the mere name of a group harmful."""
    cores = {word, *(word.removeprefix(prefix) for prefix in ("و", "يا", "ب", "ل", "ال", "وال", "بال", "لل"))}
    return len(word) > 2 and not any(uses(core) > _EVERYDAY or core in _groups() for core in cores if len(core) > 2)


def _that_matter(
    texts: Sequence[str], suspects: list[list[Span]], settled: list[list[Span]], risks: Risks, least: float
) -> list[tuple[int, Span]]:
    """The suspects that raise their post's risk when the other suspects and the `settled` words are taken out."""
    asked, versions = [], []
    for row, spans in enumerate(suspects):
        text = _blanked(texts[row], [*spans, *settled[row]])
        for start, end in spans:
            before, after = text[max(start - _CONTEXT, 0) : start], text[end : end + _CONTEXT]
            asked.append((row, (start, end)))
            versions += [" ".join((before + middle + after).split()) for middle in (texts[row][start:end], " ")]
    if not asked:
        return []
    risk = np.clip(risks(versions), 1e-9, 1 - 1e-9)
    odds = np.log(risk / (1 - risk))
    return [one for one, gain in zip(asked, odds[::2] - odds[1::2], strict=True) if gain > least]


def _joined(first: list[list[Span]], second: list[list[Span]]) -> list[list[Span]]:
    return [[*some, *others] for some, others in zip(first, second, strict=True)]


def _inside(span: Span, others: list[Span]) -> bool:
    return any(start <= span[0] and span[1] <= end for start, end in others)


def _blanked(text: str, spans: list[Span]) -> str:
    return _replaced(text, spans, " ")


def _with_stars(text: str, spans: list[Span]) -> str:
    return _replaced(text, spans, "*")


def _replaced(text: str, spans: list[Span], sign: str) -> str:
    """One sign for each character, so that every other one keeps its place. Spaces and tags stay."""
    characters = list(text) if spans else []
    for start, end in spans:
        characters[start:end] = _VISIBLE.sub(sign, text[start:end])
    return "".join(characters) or text
