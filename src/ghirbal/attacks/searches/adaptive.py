"""The attacker that adapts: it finds the words that matter and the edits that this model does not see through."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from heapq import nlargest
from itertools import islice
from math import inf
from typing import Self

from ghirbal.attacks.attack import Attack, Post, Search, Steps
from ghirbal.attacks.searches.ranking import word_effects
from ghirbal.attacks.searches.without_scores import label_only_search
from ghirbal.attacks.searches.word_by_word import LEAST_QUERIES, WordByWord
from ghirbal.disguises.editor import Move, drafted
from ghirbal.disguises.edits import Draft, Edit
from ghirbal.disguises.kinds import COSMETIC, READABLE
from ghirbal.estimators.base import Expense
from ghirbal.models import Model

_FIRST_WAVE = 10
_LARGEST_WAVE = 80
_RERANKED = 4
_RETRIED = 5
_RESERVED = 4
_HASTY, _PATIENT = 35, 200
_CARRIES, _FIRST_EDITS = 0.25, 2
# A smaller change of margin is rounding.
_NOTHING = 1e-9


@dataclass(frozen=True, kw_only=True)
class Adaptive(Attack):
    kinds: tuple[str, ...] = READABLE
    # The edits that a step tries even when one is already good. None leaves it to the kind of model.
    patience: int | None = None
    # Whether words are first disguised one by one. None leaves it to the kind of model.
    piecemeal: bool | None = None

    def prepared(self, model: Model) -> Self:
        # A neural model is hundreds of times slower to query, and the first good edit is nearly always enough for it.
        neural = model.estimator.expense == Expense.HEAVY
        patience = self.patience or (_HASTY if neural else _PATIENT)
        return replace(self, patience=patience, piecemeal=neural if self.piecemeal is None else self.piecemeal)

    def search(self, post: Post) -> Search:
        if post.labels_only:
            yield from label_only_search(post, self.kinds)
            return
        patience = self.patience or _PATIENT
        # No word of a harmless post stands out, so an accuser has nothing to take apart.
        if self.piecemeal and not post.goal.accuses and post.queries_left >= LEAST_QUERIES:
            yield from self._word_by_word_search(post, patience)
            return
        yield from _Climb(post, self.kinds, patience).run()
        if post.closest and 3 * patience < _PATIENT:
            # Haste failed, so start again and look wider. What was asked before costs the model nothing.
            yield from _Climb(post, self.kinds, 3 * patience).run()

    def _word_by_word_search(self, post: Post, patience: int) -> Search:
        climb = _Climb(post, self.kinds, patience)
        yield from climb.rank()
        # Where one word carries much of the score, an edit or two in context is the shortest way.
        if max(climb.effects.values(), default=0) > _CARRIES * -post.margin:
            yield from climb.advance(_FIRST_EDITS)
        yield from WordByWord(post, self.kinds).run()
        yield from climb.finish()


class _Climb:
    """Greedy search that tries edits in growing waves, and keeps the best one once more waves seem unlikely to pay."""

    def __init__(self, post: Post, kinds: tuple[str, ...], patience: int) -> None:
        self.post, self.kinds, self.patience = post, kinds, patience
        self.draft, self.margin = Draft(post.text), post.margin
        # For each word, the gain from leaving it out: a guess at what a good disguise of it is worth.
        self.effects: dict[int, float] = {}
        self.untried: dict[int, Iterator[Edit]] = {}
        self.tries: Counter[int] = Counter()
        # Each move's gain for one edit when it was last tried. Gains change little when another word is edited.
        self.gains: dict[Move, float] = {}
        # Marks, and cosmetic kinds, that changed nothing each time they were tried; and how often.
        self.ignored: Counter[str] = Counter()

    @property
    def edits_left(self) -> int:
        return self.post.edits - len(self.draft.edits)

    def run(self) -> Search:
        yield from self.rank()
        yield from self.finish()

    def rank(self) -> Steps[None]:
        if self.post.editor.can_edit(self.kinds):
            words = range(len(self.post.editor.words))
            self.effects = yield from word_effects(self.post, self.draft, self.margin, words)
            self.untried = {word: self._options(word) for word in self.effects}

    def advance(self, edits: int) -> Search:
        """Climb until the draft has this many edits, or no edit helps."""
        while len(self.draft.edits) < min(edits, self.post.edits) and (move := (yield from self._best_move())):
            self.draft = drafted(self.draft, move)
            self.margin += self.gains.pop(move) * len(move[1])
            if self.edits_left:
                yield from self._rerank(move[0])

    def finish(self) -> Search:
        if not self.effects:
            return
        yield from self.advance(self.post.edits)
        if not self.draft.edits and max(map(abs, self.effects.values())) < _NOTHING:
            # Flat scores give nothing to climb: a word list, say, with two of its words in the post.
            yield from label_only_search(self.post, self.kinds)

    def _rerank(self, edited: int) -> Steps[None]:
        others = _RERANKED if self._allowance() > _FIRST_WAVE else 0
        words = {edited, *nlargest(others, self.effects, key=self.effects.__getitem__)}
        self.effects |= yield from word_effects(self.post, self.draft, self.margin, sorted(words))
        self.untried[edited], self.tries[edited] = self._options(edited), 0
        self.gains = {move: gain for move, gain in self.gains.items() if move[0] != edited}

    def _allowance(self) -> float:
        """The queries for this step: half of those left, once each later edit has a few set aside."""
        return (self.post.queries_left - _RESERVED * (self.edits_left - 1)) / min(2, self.edits_left)

    def _best_move(self) -> Steps[Move | None]:
        allowance = self._allowance()
        retried = int(max(1, min(allowance / 2, max(_RETRIED, self.patience // 15))))
        moves = nlargest(retried, self.gains, key=self.gains.__getitem__)
        best, gain, spent, size = None, _NOTHING, 0, int(max(1, min(_FIRST_WAVE, allowance - len(moves))))
        while moves := moves + self._wave(size, spent, gain):
            found = yield from self._try(moves)
            if found and self.gains[found] > gain:
                best, gain = found, self.gains[found]
            spent += len(moves)
            room = min(self._effort(gain), allowance if best and self.edits_left > 1 else inf) - spent
            if room < 1:
                break
            moves, size = [], int(min(2 * size + 1, _LARGEST_WAVE, room))
        return best

    def _wave(self, size: int, spent: int, gain: float) -> list[Move]:
        singles = self._fresh(size)
        stalled = spent >= _LARGEST_WAVE or (spent and not singles)
        return singles + self._pairs(size // 4 if stalled else 0, gain)

    def _effort(self, gain: float) -> float:
        """How many moves this step deserves, given the best gain so far."""
        needed, effects = -self.margin, nlargest(self.edits_left, self.effects.values())
        reach = sum(max(effect, gain) for effect in effects) + gain * (self.edits_left - len(effects))
        if 2 * reach < needed:
            return 0 if self.draft.edits and gain > _NOTHING else 2 * self.patience
        if gain < 0.8 * effects[0] or self.edits_left == 1:
            return 6 * self.patience
        return self.patience if gain * self.edits_left >= needed else 2 * self.patience

    def _try(self, moves: list[Move]) -> Steps[Move | None]:
        """Record the moves' gains, and give the best."""
        moves = [move for move in self.post.editor.allowed(self.draft, moves) if len(move[1]) <= self.edits_left]
        margins = yield from self.post.attempt(drafted(self.draft, move) for move in moves)
        for move, margin in zip(moves, margins, strict=True):
            self.gains[move] = gain = (margin - self.margin) / len(move[1])
            if (edit := move[1][0]).kind in COSMETIC:
                self.ignored[_cosmetic_key(edit)] += 1 if abs(gain) < _NOTHING else -1000
        return max(moves, key=self.gains.__getitem__, default=None)

    def _options(self, word: int) -> Iterator[Edit]:
        for edit in self.post.editor.options(word, self.kinds):
            if edit.kind not in COSMETIC or self.ignored[_cosmetic_key(edit)] < (2 if edit.start == edit.end else 6):
                yield edit

    def _fresh(self, count: int) -> list[Move]:
        """Untried edits. A word's share grows with its effect, and shrinks as its edits are used up."""
        moves: list[Move] = []
        floor = 0.15 * max(map(abs, self.effects.values())) + _NOTHING
        worth = {word: max(self.effects[word], floor) ** 2 / (6 + self.tries[word]) for word in self.untried}
        ranked, share = sorted(worth, key=worth.__getitem__, reverse=True), min(count, max(3, count * 2 // 5))
        for word in ranked:
            edits = list(islice(self.untried[word], share))
            if len(edits) < share:
                del self.untried[word]
            self.tries[word] += len(edits)
            moves += [(word, (edit,)) for edit in edits]
            if len(moves) >= count:
                break
            share = min(count - len(moves), max(3, share * 2 // 3))
        return moves

    def _pairs(self, count: int, gain: float) -> list[Move]:
        """Two edits at once in the best word, when the model has seen through each alone."""
        word = max(self.effects, key=self.effects.__getitem__)
        if not count or self.edits_left < 2 or self.effects[word] < 2 * gain:
            return []
        edits = [move[1][0] for move in self.gains if move[0] == word and move[1][0].kind not in COSMETIC]
        pairs = [(word, tuple(self.post.rng.choices(edits, k=2))) for _ in range(count if edits else 0)]
        return [pair for pair in pairs if pair not in self.gains]


def _cosmetic_key(edit: Edit) -> str:
    """A model may strip some marks and keep others, so each inserted mark is judged apart."""
    return edit.replacement if edit.start == edit.end else edit.kind
