"""AdvChar with a choice: many positions and look-alikes for each edit, and the stealthiest of those that work."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice, zip_longest

from ghirbal.attacks.attack import Post, Search
from ghirbal.attacks.papers.advchar import Guided, by_importance
from ghirbal.disguises.editor import Move, drafted
from ghirbal.disguises.edits import Draft
from ghirbal.explainers import Explanation
from ghirbal.explainers.agreement import iou

# Look-alikes in one word do much the same, so a shortlist holds only a few of them.
_SHORTLISTED_A_WORD = 4


@dataclass(frozen=True, kw_only=True)
class AdvCharBest(Guided):
    """Unlike `advchar`, it reads the classifier's scores."""

    name: str = "advchar-best"
    # Look-alikes tried for the first edit; the best of those, tried for each later edit; and successes explained.
    breadth: int = 250
    shortlist: int = 48
    finalists: int = 3

    def search(self, post: Post) -> Search:
        benign, draft = self.explain(post, post.text), Draft(post.text)
        moves = ranked = self._first_moves(post, benign)
        while moves and len(draft.edits) < post.edits:
            margins = yield from post.score(drafted(draft, move).text for move in moves)
            tried = sorted(zip(margins, moves, strict=True), key=lambda pair: -pair[0])
            post.closest = tried[0][0], drafted(draft, tried[0][1])
            winners = _varied((move for margin, move in tried if margin > 0), 1, self.finalists)
            yield from self._stealthiest_first(post, benign, [drafted(draft, move) for move in winners])
            draft = post.closest[1]
            ranked = post.editor.allowed(draft, dict.fromkeys([*(move for _, move in tried), *ranked]))
            moves = _varied(ranked, _SHORTLISTED_A_WORD, self.shortlist)

    def _first_moves(self, post: Post, benign: Explanation) -> list[Move]:
        """The most important words take turns, so each gets several look-alikes."""
        ranked = by_importance(post, benign)[: self.breadth // _SHORTLISTED_A_WORD + 1]
        turns = zip_longest(*(self.moves(post, Draft(post.text), words) for words in ranked))
        return [move for turn in turns for move in turn if move][: self.breadth]

    def _stealthiest_first(self, post: Post, benign: Explanation, drafts: list[Draft]) -> list[Draft]:
        if len(drafts) < 2:
            return drafts
        return sorted(drafts, key=lambda draft: -iou(benign, self.explain(post, draft.text)))


def _varied(moves: Iterable[Move], a_word: int, count: int) -> list[Move]:
    """The first `count` moves, with no more than `a_word` in any word."""
    taken = Counter[int]()

    def has_room(move: Move) -> bool:
        taken[move[0]] += 1
        return taken[move[0]] <= a_word

    return list(islice(filter(has_room, moves), count))
