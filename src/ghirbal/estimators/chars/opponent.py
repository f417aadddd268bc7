"""Disguised copies of posts for the network to learn from: random ones, and the worst that a search finds."""

import string
from collections.abc import Callable, Sequence
from itertools import islice, pairwise
from random import Random

import numpy as np

from ghirbal.disguises import rewrites
from ghirbal.disguises.editor import Editor, drafted
from ghirbal.disguises.edits import Draft
from ghirbal.disguises.kinds import COSMETIC, READABLE
from ghirbal.disguises.random_disguises import STYLES, disguise
from ghirbal.estimators.scores import Scores
from ghirbal.text import script

# How sure the network is of each post's right class.
Margins = Callable[[list[str], Sequence[int]], Scores]

# Normalising undoes the cosmetic kinds before the network reads.
_KINDS = tuple(kind for kind in READABLE if kind not in COSMETIC)
_SLIPS = ("keyboard", "drop", "swap", "misspelling")
_EDITS, _CANDIDATES, _WORDS_AROUND, _MOST_WORDS = 3, 40, 2, 40


def _dots_moved(word: str, rng: Random) -> str:
    share = rng.choice((0.5, 1, 1))
    tables = [script.SHAPE_SWAPS_INSIDE] * (len(word) - 1) + [script.SHAPE_SWAPS_FINAL]
    return "".join(
        rng.choice(table.get(letter, letter)) if rng.random() < share else letter
        for letter, table in zip(word, tables, strict=True)
    )


def _starred(word: str, rng: Random) -> str:
    at = rng.randrange(1, max(2, len(word) - 2))
    return word[:at] + "**" + word[at + 2 :] if len(word) > 3 else word


def _stuck(word: str, rng: Random) -> str:
    stuck = "".join(rng.choices(rng.choice((string.digits, string.ascii_lowercase, "x")), k=rng.randint(1, 3)))
    return rng.choice((word + stuck, word + stuck, stuck + word, stuck + word + stuck))


_WORD_STYLES = (STYLES["spaced"], STYLES["stretched"], STYLES["digits"], rewrites.arabizi_word, _starred, _stuck)


def at_random(text: str, rng: Random) -> str:
    """Posts of every class get the same disguises, so that odd spelling alone is evidence of none."""
    draw = rng.random()
    if draw < 0.2:
        return disguise(text, rng, _KINDS, rng.choice((0.1, 0.2, 0.4)), guard=False)
    if draw < 0.6:
        return disguise(text, rng, _SLIPS, rng.choice((0.1, 0.2, 0.3)), guard=False)
    if draw < 0.72:
        style = rng.choice(_WORD_STYLES)
        return rewrites.rewrite_words(text, lambda word: style(word, rng) if rng.random() < 0.25 else word)
    whole = rng.choice((rewrites.arabizi_word, rewrites.arabizi_word, rewrites.dotless_word, _dots_moved))
    return rewrites.rewrite_words(text, lambda word: whole(word, rng))


def by_search(texts: Sequence[str], labels: Sequence[int], margins: Margins, rng: Random) -> list[list[str]]:
    """Each post after each of three greedy edits. Edits go to the word that matters most, among its neighbours."""
    editors = [Editor(text, seed=rng.getrandbits(16)) for text in texts]
    drafts, found = [Draft(text) for text in texts], [list[str]() for _ in texts]
    for _ in range(_EDITS):
        cuts = [
            [editor.without(draft, word, word) for word in range(min(len(editor.words), _MOST_WORDS))]
            for editor, draft in zip(editors, drafts, strict=True)
        ]
        candidates, crops = [], []
        for editor, draft, left in zip(editors, drafts, _grouped(cuts, labels, margins), strict=True):
            # A word that is disguised already may be worth another edit more than the next word is worth its first.
            word = int(np.argsort(left)[rng.choice((0, 0, 0, 1)) % len(left)]) if len(left) else None
            candidates.append([] if word is None else _edited(editor, draft, word, rng))
            crops.append([_crop(editor, one, word or 0) for one in candidates[-1]])
        for at, scores in enumerate(_grouped(crops, labels, margins)):
            if len(scores):
                drafts[at] = candidates[at][scores.argmin()]
            found[at].append(drafts[at].text)
    return found


def _edited(editor: Editor, draft: Draft, word: int, rng: Random) -> list[Draft]:
    edits = list(islice(editor.options(word, _KINDS), 4 * _CANDIDATES))
    moves = [(word, (edit,)) for edit in rng.sample(edits, min(len(edits), _CANDIDATES))]
    return [drafted(draft, move) for move in editor.allowed(draft, moves)]


def _crop(editor: Editor, draft: Draft, word: int) -> str:
    first, last = max(word - _WORDS_AROUND, 0), min(word + _WORDS_AROUND, len(editor.words) - 1)
    return draft.text[draft.place(editor.words[first].start) : draft.place(editor.words[last].end)]


def _grouped(groups: list[list[str]], labels: Sequence[int], margins: Margins) -> list[Scores]:
    sizes = list(map(len, groups))
    scores = margins([text for group in groups for text in group], np.repeat(labels, sizes).tolist())
    return [scores[start:end] for start, end in pairwise(np.cumsum([0, *sizes]))]
