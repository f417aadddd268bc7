"""A search for posts that a model is so sure of that no one edit moves its score.

A neural model's score levels off in a post with several insults, which gives a greedy search nothing to climb. A word
shown alone still gets a score of its own, and costs a fraction of a post to run.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import reduce
from heapq import nlargest, nsmallest
from math import inf
from statistics import fmean
from typing import NamedTuple

from ghirbal.attacks.attack import Post, Search, Steps
from ghirbal.attacks.searches.ranking import word_effects
from ghirbal.disguises.editor import Move, drafted
from ghirbal.disguises.edits import Draft, apply_edits
from ghirbal.disguises.kinds import JOIN

_MOST_SCORED, _WORST_WORDS = 128, 8
# For each word: edits of the sorts least tried, then edits of the sorts that did best; and how many of both are kept.
_EXPLORED, _EXPLOITED, _KEPT = 16, 14, 5
_WIDENED_WORDS = 3
# Enough to rank a post's words and to try new edits in the best.
_STEP_QUERIES = 160
# With a smaller budget, too little is left once the words have been tried alone.
LEAST_QUERIES = 600


class _Trial(NamedTuple):
    margin: float
    moves: list[Move]


class WordByWord:
    """Disguises the worst words one by one, makes all those edits at once, then drops or exchanges the weakest."""

    def __init__(self, post: Post, kinds: Sequence[str]) -> None:
        self.post, self.kinds = post, [kind for kind in kinds if kind != JOIN]
        self.alone: dict[Move, float] = {}
        # How far each sort of edit did better than the others in its word. A mark that hides one word hides most.
        self.leads: dict[str, list[float]] = defaultdict(list)
        self.pool: list[Move] = []

    def run(self) -> Search:
        margins = yield from self.post.score(word.text for word in self.post.editor.words[:_MOST_SCORED])
        words = nsmallest(_WORST_WORDS, range(len(margins)), key=margins.__getitem__)
        for word in words:
            yield from self._try_alone(nsmallest(_EXPLORED, self._untried(word), key=self._times_tried))
        chosen = []
        for word in words:
            yield from self._try_alone(self._promising(word))
            best = nlargest(_KEPT, (move for move in self.alone if move[0] == word), key=self.alone.__getitem__)
            self.pool += best
            chosen += best[:1]
        if chosen:
            trial = yield from self._best([chosen[: self.post.edits]])
            trial = yield from self._strengthened(trial)
            trial = yield from self._shortened(trial)
            yield from self.post.attempt([self._draft(trial.moves)])

    def _untried(self, word: int) -> list[Move]:
        moves = ((word, (edit,)) for edit in self.post.editor.options(word, self.kinds))
        fresh = (move for move in moves if move not in self.alone and move not in self.pool)
        return self.post.editor.allowed(Draft(self.post.text), fresh)

    def _times_tried(self, move: Move) -> int:
        return len(self.leads[_sort(move)])

    def _promising(self, word: int) -> list[Move]:
        return nlargest(_EXPLOITED, self._untried(word), key=lambda move: fmean([0, *self.leads[_sort(move)]]))

    def _try_alone(self, moves: list[Move]) -> Steps[None]:
        """The moves are all in one word."""
        if not moves:
            return
        _, start, end, _ = self.post.editor.words[word := moves[0][0]]
        margins = yield from self.post.score(apply_edits(self.post.text, edits, start, end) for _, edits in moves)
        self.alone.update(zip(moves, margins, strict=True))
        usual = fmean(margin for move, margin in self.alone.items() if move[0] == word)
        for move in moves:
            self.leads[_sort(move)].append(self.alone[move] - usual)

    def _strengthened(self, trial: _Trial) -> Steps[_Trial]:
        """Exchange the weakest edit for a better one, until the model is fooled or no edit can be bettered."""
        settled: list[Move] = []
        while trial.margin < 0 and self._can_afford_a_step():
            if not (loose := [move for move in trial.moves if move not in settled]):
                break
            rest = yield from self._without_weakest(trial.moves, loose)
            found = yield from self._with_one_more(rest, trial.margin)
            if found.margin > trial.margin:
                trial, settled = found, found.moves[-1:]
            else:
                settled += [move for move in loose if move not in rest.moves]
        return trial

    def _shortened(self, trial: _Trial) -> Steps[_Trial]:
        """Drop an edit, or put one in the place of two, for as long as the model stays fooled."""
        while trial.margin > 0 and len(trial.moves) > 1 and self.post.queries_left > len(trial.moves):
            found = yield from self._without_weakest(trial.moves, trial.moves)
            if found.margin <= 0 and self._can_afford_a_step():
                rest = yield from self._without_weakest(found.moves, found.moves)
                found = yield from self._with_one_more(rest, 0)
            if found.margin <= 0:
                break
            trial = found
        return trial

    def _can_afford_a_step(self) -> bool:
        return self.post.queries_left > len(self.pool) + _STEP_QUERIES

    def _without_weakest(self, moves: list[Move], loose: list[Move]) -> Steps[_Trial]:
        return self._best([[other for other in moves if other != move] for move in loose])

    def _with_one_more(self, base: _Trial, enough: float) -> Steps[_Trial]:
        """If no known edit passes `enough`, new ones are tried in the words that matter most now."""
        found = yield from self._best(self._extensions(base.moves, self.pool))
        if found.margin > enough:
            return found
        words = range(len(self.post.editor.words))
        effects = yield from word_effects(self.post, self._draft(base.moves), base.margin, words)
        fresh = [move for word in list(effects)[:_WIDENED_WORDS] for move in self._promising(word)]
        wider = yield from self._best(self._extensions(base.moves, fresh))
        self.pool += wider.moves[-1:]
        return max(found, wider)

    def _extensions(self, base: list[Move], moves: list[Move]) -> list[list[Move]]:
        # The guard has passed each edit alone. With two at most in a word, dropping one is therefore always allowed.
        edited = Counter(word for word, _ in base)
        fitting = (move for move in moves if move not in base and edited[move[0]] < 2)
        return [[*base, move] for move in self.post.editor.allowed(self._draft(base), fitting)]

    def _best(self, choices: list[list[Move]]) -> Steps[_Trial]:
        margins = yield from self.post.score(self._draft(moves).text for moves in choices)
        return max(map(_Trial, margins, choices, strict=False), default=_Trial(-inf, []))

    def _draft(self, moves: Iterable[Move]) -> Draft:
        return reduce(drafted, moves, Draft(self.post.text))


def _sort(move: Move) -> str:
    """A model may strip some marks and trip over others, so each inserted mark is a sort of its own."""
    edit = move[1][0]
    return edit.replacement if edit.start == edit.end and not edit.replacement.isalpha() else edit.kind
