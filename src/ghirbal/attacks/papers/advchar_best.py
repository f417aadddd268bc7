"""AdvChar with a choice: many positions and look-alikes for each edit, and the stealthiest of those that work."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice, zip_longest

import numpy as np

from ghirbal.attacks.attack import Post, Search
from ghirbal.attacks.papers.advchar import Guided, by_importance
from ghirbal.disguises.editor import Move, drafted
from ghirbal.disguises.edits import Draft
from ghirbal.explainers import Explanation
from ghirbal.explainers.agreement import iou, order_of

# Look-alikes in one word do much the same, so a shortlist holds only a few of them.
_SHORTLISTED_A_WORD = 4


@dataclass(frozen=True, kw_only=True)
class AdvCharBest(Guided):
    """Unlike `advchar`, it reads the classifier's scores."""

    name: str = "advchar-best"
    # Look-alikes tried for the first edit, and the best of those, tried for each later edit.
    breadth: int = 250
    shortlist: int = 48
    # Successes are explained until this many have been, and the explainer has scored this many texts for the post.
    finalists: int = 3
    explainer_queries: int = 500

    def search(self, post: Post) -> Search:
        benign, draft = self.explain(post, post.text), Draft(post.text)
        moves = ranked = self._first_moves(post, benign)
        while moves and len(draft.edits) < post.edits:
            margins = yield from post.score(drafted(draft, move).text for move in moves)
            tried = sorted(zip(margins, moves, strict=True), key=lambda pair: -pair[0])
            post.closest = tried[0][0], drafted(draft, tried[0][1])
            winners = _word_by_word([move for margin, move in tried if margin > 0])
            yield from self._stealthiest_first(post, benign, [drafted(draft, move) for move in winners])
            draft = post.closest[1]
            ranked = post.editor.allowed(draft, dict.fromkeys([*(move for _, move in tried), *ranked]))
            moves = _varied(ranked, self.shortlist)

    def _first_moves(self, post: Post, benign: Explanation) -> list[Move]:
        """The most important words take turns, so each gets several look-alikes."""
        ranked = by_importance(post, benign)[: self.breadth // _SHORTLISTED_A_WORD + 1]
        return _in_turns(self.moves(post, Draft(post.text), words) for words in ranked)[: self.breadth]

    def _stealthiest_first(self, post: Post, benign: Explanation, drafts: list[Draft]) -> list[Draft]:
        if len(drafts) < 2:
            return drafts
        overlaps: list[float] = []
        for draft in drafts:
            overlaps.append(iou(benign, self.explain(post, draft.text, benign)))
            spent = len(overlaps) >= self.finalists and post.extra["explainer_queries"] >= self.explainer_queries
            if spent or overlaps[-1] == 1:
                break
        return [drafts[at] for at in order_of(np.array(overlaps))]


def _word_by_word(moves: list[Move]) -> list[Move]:
    """Each word's first move, then each word's second, and so on."""
    of_word = defaultdict[int, list[Move]](list)
    for move in moves:
        of_word[move[0]].append(move)
    return _in_turns(of_word.values())


def _in_turns(moves: Iterable[list[Move]]) -> list[Move]:
    return [move for turn in zip_longest(*moves) for move in turn if move]


def _varied(moves: Iterable[Move], count: int) -> list[Move]:
    """The first `count` moves, with only a few in any word."""
    taken = Counter[int]()

    def has_room(move: Move) -> bool:
        taken[move[0]] += 1
        return taken[move[0]] <= _SHORTLISTED_A_WORD

    return list(islice(filter(has_room, moves), count))
