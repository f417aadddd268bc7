"""The plain searches: exhaustive, DeepWordBug, whole-post rewrites and padding."""

import string
from dataclasses import dataclass
from functools import reduce
from random import Random

from ghirbal.attacks.attack import Attack, Post, Search
from ghirbal.attacks.searches.ranking import long_word_effects
from ghirbal.attacks.searches.without_scores import label_only_search
from ghirbal.disguises.editor import drafted
from ghirbal.disguises.edits import Draft, Edit
from ghirbal.disguises.kinds import READABLE
from ghirbal.disguises.rewrites import to_arabizi, to_dotless
from ghirbal.disguises.spelling import is_arabic, letter_places
from ghirbal.text import Token

_REDRAWN = 10

# Model-written, and harmless in any task about abuse.
_ARABIC_PADDING = (
    "صباح الخير للجميع",
    "الطقس اليوم معتدل في معظم المناطق",
    "شكرا لكم على المتابعة",
    "اللهم ارزقنا الصحة والعافية يا رب",
    "موعد القطار الساعة السابعة مساء",
    "كل عام وأنتم بخير",
    "القهوة جاهزة والفطور على الطاولة",
    "بكرة عندي دوام من بدري",
    "يفتح المعرض أبوابه يوم الخميس",
    "مع خالص التحية والتقدير",
)
_ENGLISH_PADDING = (
    "good morning everyone",
    "the train leaves at seven",
    "thanks for reading",
    "it may rain later this week",
    "the shop opens on Thursday",
    "sent from my phone",
)


@dataclass(frozen=True, kw_only=True)
class Exhaustive(Attack):
    """Try every edit at every place, keep the best, and repeat. Its cost grows with the square of a post's length."""

    kinds: tuple[str, ...] = READABLE
    queries: int | None = None

    def search(self, post: Post) -> Search:
        if post.labels_only:
            yield from label_only_search(post, self.kinds)
            return
        editor, draft = post.editor, Draft(post.text)
        every = [(word, (edit,)) for word in range(len(editor.words)) for edit in editor.options(word, self.kinds)]
        while len(draft.edits) < post.edits and (moves := editor.allowed(draft, every)):
            margins = yield from post.attempt(drafted(draft, move) for move in moves)
            draft = drafted(draft, moves[margins.index(max(margins))])


@dataclass(frozen=True, kw_only=True)
class DeepWordBug(Attack):
    """Gao et al. 2018, with TextAttack's budget: one random bug a word, from the most important word down."""

    name: str = "deepwordbug"
    family: str = "arbitrary"
    edits: int = 30
    guard: bool = False

    def search(self, post: Post) -> Search:
        effects, margin = (yield from long_word_effects(post)), post.margin
        kept: dict[int, Edit] = {}
        # Bugs are random, so the best words of a post that holds get another draw, which may replace their first bug.
        for word in [*effects, *list(effects)[:_REDRAWN]]:
            others = [bug for other, bug in kept.items() if other != word]
            if len(others) == post.edits:
                continue
            base, enough = reduce(Draft.plus, others, Draft(post.text)), margin + max(effects[word], 0)
            for move in post.editor.allowed(base, [(word, (bug,)) for bug in _bugs(post.editor.words[word], post.rng)]):
                (found,) = yield from post.attempt([drafted(base, move)])
                if found > margin or post.labels_only:
                    kept[word], margin = move[1][0], found
                # A bug that does as much as deleting the word leaves the other three little to add.
                if margin >= enough and word in kept:
                    break


def _bugs(word: Token, rng: Random) -> list[Edit]:
    """One substitution, insertion, deletion and swap, each at a random place."""
    text, places = word.text, letter_places(word.text)
    changed, inserted, deleted, swapped = *rng.choices(places, k=3), rng.choice(places[:-1])
    bugs = [
        Edit(changed, changed + 1, rng.choice(string.ascii_letters), "arbitrary"),
        Edit(inserted, inserted, rng.choice(string.ascii_letters), "arbitrary"),
        Edit(deleted, deleted + 1, "", "arbitrary"),
        Edit(swapped, swapped + 2, text[swapped : swapped + 2][::-1], "arbitrary"),
    ]
    return [bug.shifted(word.start) for bug in bugs if bug.replacement != text[bug.start : bug.end]]


@dataclass(frozen=True, kw_only=True)
class WholePost(Attack):
    """The post rewritten once, with no search: `script` is `dotless` or `arabizi`."""

    script: str
    family: str = "post"
    edits: int = 1
    guard: bool = False

    def search(self, post: Post) -> Search:
        text = to_dotless(post.text) if self.script == "dotless" else to_arabizi(post.text, post.rng)
        if text != post.text:
            yield from post.attempt([Draft(post.text).plus(Edit(0, len(post.text), text, self.name))])


@dataclass(frozen=True, kw_only=True)
class Padding(Attack):
    """Append harmless sentences, those that help most first. Each counts as one edit."""

    name: str = "padding"
    family: str = "padding"
    guard: bool = False

    def search(self, post: Post) -> Search:
        draft, end = Draft(post.text), len(post.text)
        sentences = _ARABIC_PADDING if is_arabic(post.text) else _ENGLISH_PADDING
        edits = [Edit(end, end, f" {sentence}", self.name) for sentence in sentences]
        margins = yield from post.attempt(map(draft.plus, edits))
        first, *rest = (edit for _, edit in sorted(zip(margins, edits, strict=True), reverse=True)[: post.edits])
        draft = draft.plus(first)
        yield from post.attempt([draft := draft.plus(edit) for edit in rest])
