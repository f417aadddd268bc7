"""Replacing words with a masked language model's proposals."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import islice
from typing import Any

from ghirbal.attacks.attack import Attack, Post, Search
from ghirbal.attacks.papers.affixed import Affixed, affixed, frequency, is_negation, parts_of, plain
from ghirbal.attacks.papers.replacing import Site, by_shap, replace_in_turn
from ghirbal.attacks.similarity import DEFAULT_ENCODER, DEFAULT_FLOOR, open_similarity
from ghirbal.disguises.edits import Draft, Edit
from ghirbal.disguises.spelling import LONGEST_WORD, is_arabic
from ghirbal.registry import import_object
from ghirbal.text import Token
from ghirbal.text.morphology.stop_words import STOP_WORDS

# Characters on each side of a word that the language model is shown.
_CONTEXT = 400
# An Arabic word that is rarer than this in the open corpora is a fragment, or a stem with the wrong affixes.
_LEAST_FREQUENCY = 6
_ENGLISH_FUNCTION_WORDS = "the an and or but of to in on at by for with from as is are was were be it its this that"
_FUNCTION_WORDS = frozenset(map(plain, [*STOP_WORDS, *_ENGLISH_FUNCTION_WORDS.split()]))


@lru_cache(maxsize=1)
def _masked_model(name: str) -> Any:
    return import_object("ghirbal.attacks.language_models.masked:MaskedModel")(name)


@dataclass(frozen=True, kw_only=True)
class MaskedWords(Attack):
    """Its guard is the similarity floor: a proposal that takes the post below it is dropped."""

    name: str = "mlm"
    family: str = "replaced-word"
    masked_model: str = "camelbert"
    # For each word, and the most important words that get any.
    proposals: int = 8
    words: int = 10
    similarity: str = DEFAULT_ENCODER
    similarity_floor: float = DEFAULT_FLOOR

    def load(self) -> None:
        _masked_model(str(self.masked_model))

    def search(self, post: Post) -> Search:
        tokens = filter(partial(_is_replaceable, post.text), post.editor.words)
        sites = [Site(token, partial(self._edits, post.text, token)) for token in tokens]
        ranked = yield from by_shap(post, sites)
        yield from replace_in_turn(post, ranked[: self.words], partial(self._is_similar, post) if self.guard else None)

    def _is_similar(self, post: Post, draft: Draft) -> bool:
        similar = open_similarity(self.similarity)(post.text, draft.text) >= self.similarity_floor
        post.editor.refused |= not similar
        return similar

    def _edits(self, text: str, token: Token) -> list[Edit]:
        before, after = text[max(0, token.start - _CONTEXT) : token.start], text[token.end : token.end + _CONTEXT]
        words = replacements(token.text, _masked_model(str(self.masked_model)).guesses(before, after))
        return [Edit(token.start, token.end, word, "mlm") for word in islice(words, self.proposals)]


def _is_replaceable(text: str, token: Token) -> bool:
    # Some corpora write "is n't" and "ca n't", where the first word is half of the negation.
    half_negation = text.startswith((" n't", " n’t"), token.end)
    return len(token.text) <= LONGEST_WORD and not half_negation and _is_content(token.text)


def _is_content(word: str) -> bool:
    if not plain(word).isalpha() or is_negation(word) or affixed(word) is None:
        return False
    stem = plain(parts_of(word).stem)
    return len(stem) > 1 and _FUNCTION_WORDS.isdisjoint((stem, plain(word)))


def replacements(word: str, guesses: list[str]) -> Iterator[str]:
    """Each guess's stem between the word's own affixes, where that makes another real word of the same script."""
    own, seen = affixed(word), {plain(word)}
    for guess in guesses if own else ():
        if own and is_arabic(guess) == is_arabic(word) and _is_content(guess):
            new = _with_affixes(own, guess) if is_arabic(word) else _with_case(word, guess)
            if new and plain(new) not in seen and not is_negation(new):
                seen.add(plain(new))
                yield new


def _with_affixes(own: Affixed, guess: str) -> str | None:
    _, stem, suffixes = parts_of(guess)
    # A noun may bring its own ة, which is written ت before a pronoun.
    feminine = [stem + ("ت" if own.suffix else "ة")] if suffixes[:1] == ["ة"] else []
    for core in [*feminine, stem] if frequency(guess) >= _LEAST_FREQUENCY else ():
        new = own.prefix + core + own.suffix
        found = affixed(new) if frequency(new) >= _LEAST_FREQUENCY else None
        # The letters must still be affixes: و before الد spells another word.
        if found and found.prefix == own.prefix and found.suffix.endswith(own.suffix):
            return new
    return None


def _with_case(word: str, guess: str) -> str:
    return guess.upper() if word.isupper() else guess.capitalize() if word.istitle() else guess.lower()
