"""The edits that one post allows."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from random import Random

from ghirbal.disguises.edits import Draft, Edit, apply_edits
from ghirbal.disguises.guard import keeps_meaning
from ghirbal.disguises.kinds import COSMETIC, JOIN, LOSSY, proposals
from ghirbal.disguises.spelling import LONGEST_WORD
from ghirbal.text import Token, tokenize

# A word's number, and one or more edits to it.
Move = tuple[int, tuple[Edit, ...]]


class Editor:
    """Proposes edits to words, never to links or mentions, and keeps out those that clash or change the meaning."""

    def __init__(self, text: str, guard: bool = True, seed: int = 0) -> None:
        self.text, self.guard, self.seed = text, guard, seed
        # Whether the guard has refused anything. If not, a search without it would have run the same way.
        self.refused = False

    @cached_property
    def words(self) -> list[Token]:
        return [token for token in tokenize(self.text) if token.kind == "word"]

    def options(self, word: int, kinds: Sequence[str]) -> Iterator[Edit]:
        """The word's edits, before the guard. The kinds take turns, so any first few are varied."""
        seen: set[tuple[int, int, str]] = set()
        turns = deque(self._of_kind(word, kind) for kind in kinds)
        while turns:
            if edit := next(turn := turns.popleft(), None):
                turns.append(turn)
                if edit[:3] not in seen:
                    seen.add(edit[:3])
                    yield edit

    def random_edit(self, word: int, kinds: Sequence[str], rng: Random) -> Edit | None:
        """One of the word's edits, before the guard. Each kind that fits the word is as likely as another."""
        left = list(kinds)
        while left:
            kind = left.pop(rng.randrange(len(left)))
            if edit := next(self._of_kind(word, kind, rng.getrandbits(16)), None):
                return edit
        return None

    def can_edit(self, kinds: Sequence[str]) -> bool:
        return any(next(self.options(word, kinds), None) for word in range(len(self.words)))

    def without(self, draft: Draft, first: int, last: int) -> str:
        """The draft with the words from `first` to `last` cut out."""
        return draft.text[: draft.place(self.words[first].start)] + draft.text[draft.place(self.words[last].end) :]

    def allowed(self, base: Draft, moves: Iterable[Move]) -> list[Move]:
        """The moves that can be added to this draft, each on its own."""
        fitting = [move for move in moves if (not base.edits and len(move[1]) == 1) or self._fits(base, move)]
        doubtful = [move for move in fitting if len(move[1]) > 1 or move[1][0].kind not in COSMETIC]
        if not (self.guard and doubtful):
            return fitting
        verdicts = keeps_meaning([self._spellings(base, move) for move in doubtful])
        if all(verdicts):
            return fitting
        self.refused = True
        refused = {move for move, kept in zip(doubtful, verdicts, strict=True) if not kept}
        return [move for move in fitting if move not in refused]

    def _of_kind(self, word: int, kind: str, skipped: int = 0) -> Iterator[Edit]:
        text, offset, end, _ = self.words[word]
        if kind == JOIN and self._joins_next(word):
            yield Edit(end, end + 1, "", JOIN)
        # Only the start of an endless word is edited, and the cache need not hold the rest.
        if found := proposals(text[: LONGEST_WORD + 1], kind):
            first = (self.seed + skipped) % len(found)
            for start, end, replacement in found[first:] + found[:first]:
                yield Edit(offset + start, offset + end, replacement, kind)

    def _joins_next(self, word: int) -> bool:
        end = self.words[word].end
        return word + 1 < len(self.words) and self.words[word + 1].start == end + 1 and self.text[end] == " "

    def _fits(self, base: Draft, move: Move) -> bool:
        _, start, end, _ = self.words[move[0]]
        made = [edit for edit in base.edits if start <= edit.start <= end]
        for edit in move[1]:
            for other in made:
                if edit.overlaps(other) or (edit.kind in LOSSY and other.kind in LOSSY and other.start < end):
                    return False
            made.append(edit)
        return True

    def _spellings(self, base: Draft, move: Move) -> tuple[str, str]:
        """The word, with any that are joined to it, before and after all their edits."""
        text, start, end, _ = self.words[move[0]]
        edits = [edit for edit in base.edits if start - 1 <= edit.start <= end]
        if not edits and len(move[1]) == 1 and (edit := move[1][0]).kind != JOIN:
            return text, text[: edit.start - start] + edit.replacement + text[edit.end - start :]
        edits = [*base.edits, *move[1]]
        start, end = self._joined_span(move[0], edits)
        inside = [edit for edit in edits if start <= edit.start and edit.end <= end]
        return self.text[start:end], apply_edits(self.text, inside, start, end)

    def _joined_span(self, word: int, edits: Sequence[Edit]) -> tuple[int, int]:
        joins = {edit.start for edit in edits if edit.kind == JOIN}
        first = last = word
        while first and self.words[first - 1].end in joins:
            first -= 1
        while self.words[last].end in joins:
            last += 1
        return self.words[first].start, self.words[last].end


def drafted(base: Draft, move: Move) -> Draft:
    for edit in move[1]:
        base = base.plus(edit)
    return base
