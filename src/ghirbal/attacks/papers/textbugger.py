"""TextBugger's black-box attack (Li et al. 2019), the baseline of the AdvChar paper."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Self

from ghirbal.attacks.attack import Attack, Post, Search
from ghirbal.attacks.searches.ranking import long_word_effects
from ghirbal.disguises.editor import drafted
from ghirbal.disguises.edits import Draft, Edit
from ghirbal.disguises.spelling import letter_places
from ghirbal.models import Model

_SUBSTITUTIONS = ("homoglyphs", "visual", "keyboard")


@dataclass(frozen=True, kw_only=True)
class TextBugger(Attack):
    """From the most important word down, keep the word's best bug if it helps."""

    name: str = "textbugger"
    family: str = "arbitrary"
    edits: int = 30
    guard: bool = False
    # A folder of word vectors, for the fifth bug: a near word in the word's place.
    vectors: str | None = None
    near_words: Callable[[str], list[str]] | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        # The log holds the options as JSON, which has no paths.
        object.__setattr__(self, "vectors", self.vectors and str(self.vectors))

    def prepared(self, model: Model) -> Self:
        if self.vectors is None:
            return self
        from ghirbal.attacks.papers.word_swaps import nearest_words
        from ghirbal.vectors import Vectors

        return replace(self, near_words=partial(nearest_words, Vectors.load(self.vectors)))

    def search(self, post: Post) -> Search:
        draft, margin = Draft(post.text), post.margin
        for word in (yield from long_word_effects(post)):
            moves = post.editor.allowed(draft, [(word, (bug,)) for bug in self._bugs(post, word)])
            margins = yield from post.attempt(drafted(draft, move) for move in moves)
            if margins and (max(margins) > margin or post.labels_only):
                margin = max(margins)
                draft = drafted(draft, moves[margins.index(margin)])
            if len(draft.edits) == post.edits:
                return

    def _bugs(self, post: Post, word: int) -> list[Edit]:
        text, start, end, _ = post.editor.words[word]
        swaps = [Edit(start, end, near, "near-word") for near in (self.near_words(text) if self.near_words else ())]
        return _character_bugs(post, word) + swaps


def _character_bugs(post: Post, word: int) -> list[Edit]:
    """A space put in, an inner letter deleted, two inner letters swapped, and a look-alike or neighbouring key."""
    text, start, _, _ = post.editor.words[word]
    places = letter_places(text)
    inner = places[1:-1]
    choices = [
        [Edit(at, at, " ", "split") for at in places[1:]],
        [Edit(at, at + 1, "", "drop") for at in inner],
        [
            Edit(at, at + 2, text[at + 1] + text[at], "swap")
            for at in inner
            if at + 1 in inner and text[at] != text[at + 1]
        ],
    ]
    choices.append([edit.shifted(-start) for edit in post.editor.options(word, _SUBSTITUTIONS)])
    return [post.rng.choice(edits).shifted(start) for edits in choices if edits]
