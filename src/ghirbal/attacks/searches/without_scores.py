"""Searches that use no scores: one that sees only labels, and the random control."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from ghirbal.attacks.attack import DEFAULT_QUERIES, Attack, Post, Search, Steps
from ghirbal.disguises.editor import drafted
from ghirbal.disguises.edits import Draft, Edit, apply_edits
from ghirbal.disguises.kinds import READABLE

_MOST_PROBES = 60
_WAVE = 12


@dataclass(frozen=True, kw_only=True)
class RandomEdits(Attack):
    """Edits at random places. A search that does no better than this is broken."""

    kinds: tuple[str, ...] = READABLE
    tries: int = 2

    def search(self, post: Post) -> Search:
        sampler = _Sampler(post, self.kinds, [1.0] * len(post.editor.words))
        chains = [list(sampler.chain(post.edits)) for _ in range(self.tries)]
        yield from post.attempt(
            sorted((draft for chain in chains for draft in chain), key=lambda draft: len(draft.edits))
        )


def label_only_search(post: Post, kinds: tuple[str, ...]) -> Search:
    """Find the words whose absence changes the label, then edit those at random: once, then twice, and so on."""
    if not post.editor.can_edit(kinds):
        return
    sampler = _Sampler(post, kinds, (yield from _word_weights(post)))
    seen: set[tuple[Edit, ...]] = set()
    budget = min(post.queries_left, DEFAULT_QUERIES)
    drafts = [Draft(post.text)]
    for _ in range(post.edits):
        bases, drafts = drafts, []
        for _ in range(max(1, int(budget / post.edits / _WAVE))):
            wave = {
                draft.edits: draft
                for base in post.rng.choices(bases, k=_WAVE // 3)
                for draft in sampler.extended(base, 3)
            }
            fresh = [draft for edits, draft in wave.items() if edits not in seen]
            seen.update(wave)
            yield from post.attempt(fresh)
            # A few drafts of a long post stand for all, to bound memory.
            drafts = (fresh + drafts)[: max(_WAVE, 1_000_000 // len(post.text))]
        if not drafts:
            return


def _word_weights(post: Post) -> Steps[list[float]]:
    """Leave out random sets of words, and weigh each word by how much likelier its absence makes success."""
    words, probes = post.editor.words, int(min(_MOST_PROBES, post.queries_left // 4))
    chance = np.random.default_rng(post.rng.getrandbits(32))
    absent = chance.random((probes, len(words)), np.float32) < np.linspace(0.1, 0.7, probes)[:, None]
    cuts = ([Edit(words[at].start, words[at].end, "") for at in np.flatnonzero(row)] for row in absent)
    flipped = np.array((yield from post.score(apply_edits(post.text, cut) for cut in cuts))) >= 0
    if flipped.all() or not flipped.any():
        return [1.0] * len(words)
    lift = np.maximum(absent[flipped].mean(axis=0) - absent[~flipped].mean(axis=0), 0.02)
    weights: list[float] = (lift**4).tolist()
    return weights


class _Sampler:
    def __init__(self, post: Post, kinds: tuple[str, ...], weights: Sequence[float]) -> None:
        self.post, self.kinds, self.totals = post, kinds, list(accumulate(weights))

    def chain(self, length: int) -> Iterator[Draft]:
        """Drafts that each add one random edit to the one before."""
        draft = Draft(self.post.text)
        for _ in range(length):
            for longer in self.extended(draft, 2)[:1]:
                yield (draft := longer)

    def extended(self, draft: Draft, count: int) -> list[Draft]:
        """Up to `count` drafts, each with one more random edit."""
        editor, rng = self.post.editor, self.post.rng
        words = rng.choices(range(len(self.totals)), cum_weights=self.totals, k=count) if self.totals else []
        moves = [(word, (edit,)) for word in words if (edit := editor.random_edit(word, self.kinds, rng))]
        return [drafted(draft, move) for move in editor.allowed(draft, moves)]
