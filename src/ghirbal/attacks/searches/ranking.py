"""Which words hold a post's label in place."""

from collections.abc import Sequence
from itertools import pairwise

from ghirbal.attacks.attack import Post, Steps
from ghirbal.disguises.edits import Draft
from ghirbal.disguises.spelling import letter_places

# More words than this are ranked by passages first, so that queries do not grow with a post's length.
_MOST_RANKED = 64
_PASSAGES = 16
_PASSAGES_KEPT = 4


def word_effects(post: Post, draft: Draft, margin: float, words: Sequence[int]) -> Steps[dict[int, float]]:
    """How much nearer the goal the draft is without each word, largest first. Long posts give only their best words."""
    while len(words) > _MOST_RANKED:
        cuts = [len(words) * part // _PASSAGES for part in range(_PASSAGES + 1)]
        passages = [words[start:end] for start, end in pairwise(cuts)]
        margins = yield from post.score(post.editor.without(draft, part[0], part[-1]) for part in passages)
        best = sorted(range(_PASSAGES), key=margins.__getitem__, reverse=True)[:_PASSAGES_KEPT]
        words = [word for part in sorted(best) for word in passages[part]]
    margins = yield from post.score(post.editor.without(draft, word, word) for word in words)
    effects = [(word, without - margin) for word, without in zip(words, margins, strict=True)]
    return dict(sorted(effects, key=lambda pair: -pair[1]))


def long_word_effects(post: Post) -> Steps[dict[int, float]]:
    """`word_effects` in the unedited post, for the words of two letters or more."""
    words = [at for at, word in enumerate(post.editor.words) if len(letter_places(word.text)) > 1]
    return word_effects(post, Draft(post.text), post.margin, words)
