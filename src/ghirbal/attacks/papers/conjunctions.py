"""Replacing Arabic conjunctions with ones of like meaning."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from ghirbal.attacks.attack import Attack, Post, Search
from ghirbal.attacks.papers.conjunction_rules import Place, choices
from ghirbal.attacks.papers.replacing import Site, by_shap, replace_in_turn
from ghirbal.disguises.edits import Edit
from ghirbal.text import Token


@dataclass(frozen=True, kw_only=True)
class Conjunctions(Attack):
    name: str = "conjunctions"
    family: str = "replaced-word"
    guard: bool = False

    def search(self, post: Post) -> Search:
        ranked = yield from by_shap(post, list(conjunctions_in(post.text, post.editor.words)))
        # A replacement that did not help alone may help beside the later ones.
        yield from replace_in_turn(post, ranked * min(2, len(ranked)))


def conjunctions_in(text: str, words: list[Token]) -> Iterator[Site]:
    done = 0
    for at, word in enumerate(words):
        # Those in a hashtag are part of a name.
        if word.start >= done and text[word.start - 1 : word.start] not in ("#", "_"):
            end, others = choices(Place(text, words, at))
            if others:
                edits = [Edit(word.start, end, other, "conjunction") for other in others]
                yield Site(Token(text[word.start : end].rstrip(), word.start, end, "word"), partial(list, edits))
                done = end
