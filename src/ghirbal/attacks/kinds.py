"""The kinds of disguise, by name."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import zip_longest
from random import Random

from ghirbal.attacks import held_out, rewrites, spelling
from ghirbal.attacks.edits import Edit
from ghirbal.attacks.spelling import LONGEST_WORD, Proposal, Proposer, inserting, merged, replacing
from ghirbal.text import script

JOIN = "join"


@dataclass(frozen=True)
class Kind:
    propose: Proposer
    # The group of results that it belongs to: see `attack.FAMILIES`. The family `unseen` is held out from the defence.
    family: str = "readable"
    # The letters stay the same, so the word does too.
    cosmetic: bool = False
    # A letter is lost or moved. A word stays readable after one such edit, and takes no second.
    lossy: bool = False


def seeded(*parts: object) -> Random:
    """A generator that depends on these values alone."""
    return Random(ascii(parts))


def _rewriting(rewrite: rewrites.Rewriter, tries: int = 4) -> Proposer:
    def propose(word: str) -> Iterator[Proposal]:
        rng = seeded(word)
        for other in [rewrite(word, rng) for _ in range(tries if len(word) <= LONGEST_WORD else 0)]:
            if other != word:
                yield 0, len(word), other

    return propose


_LATIN_LETTERS = {
    letter: [one for one in usual[:1] if one.isalpha() and len(one) == 1] for letter, usual in script.ARABIZI.items()
}

# A search tries kinds in this order, so those that most often work come first.
KINDS = {
    "split": Kind(inserting(script.SEPARATORS)),
    "visual": Kind(replacing(script.SHAPE_SWAPS_INSIDE, script.SHAPE_SWAPS_FINAL)),
    "keyboard": Kind(spelling.keyboard, lossy=True),
    "digits": Kind(replacing(merged(script.DIGIT_LETTERS, _LATIN_LETTERS))),
    "drop": Kind(spelling.drop, lossy=True),
    "phonetic": Kind(replacing(script.SAME_SOUND, merged(script.SAME_SOUND, script.SAME_SOUND_FINAL))),
    "homoglyphs": Kind(replacing(merged(script.HOMOGLYPHS, script.LEET))),
    "swap": Kind(spelling.swap, lossy=True),
    "dotless": Kind(replacing(script.DOTLESS, script.DOTLESS_FINAL)),
    "elongation": Kind(spelling.elongation),
    "misspelling": Kind(
        replacing(script.HAMZA_MISSPELLINGS, merged(script.HAMZA_MISSPELLINGS, script.ENDING_MISSPELLINGS))
    ),
    # It needs the next word too, so the editor proposes it.
    JOIN: Kind(lambda _: ()),
    "diacritics": Kind(spelling.diacritics, cosmetic=True),
    "lookalikes": Kind(replacing(script.LOOKALIKES), cosmetic=True),
    "tatweel": Kind(spelling.tatweel, cosmetic=True),
    "invisible": Kind(inserting(script.INVISIBLE), cosmetic=True),
    "presentation": Kind(spelling.presentation, cosmetic=True),
    "similar": Kind(replacing(held_out.SIMILAR_LETTERS), "unseen"),
    "decorated": Kind(replacing(held_out.DECORATED_LETTERS), "unseen"),
    "emoji": Kind(inserting(held_out.ORNAMENTS), "unseen"),
    "scrambled": Kind(held_out.scrambled, "unseen-word"),
    "arbitrary": Kind(spelling.arbitrary, "arbitrary"),
    "spaced": Kind(_rewriting(rewrites.spaced), "word"),
    "stretched": Kind(_rewriting(rewrites.stretched, 2), "word"),
    "numbered": Kind(_rewriting(rewrites.with_digits), "word"),
    "dotless-words": Kind(_rewriting(rewrites.dotless_word, 1), "word"),
    "arabizi": Kind(_rewriting(rewrites.arabizi_word), "word"),
}


def kinds_of(family: str) -> tuple[str, ...]:
    return tuple(name for name, kind in KINDS.items() if kind.family == family)


READABLE = kinds_of("readable")
COSMETIC = frozenset(name for name, kind in KINDS.items() if kind.cosmetic)
LOSSY = frozenset(name for name, kind in KINDS.items() if kind.lossy)

# Most words share most edits, so the cache below holds references rather than copies.
_shared_edit = lru_cache(maxsize=50_000)(Edit)


@lru_cache(maxsize=40_000)
def word_edits(word: str, kinds: tuple[str, ...], seed: int = 0) -> tuple[Edit, ...]:
    """Every edit of these kinds, with places inside the word. The kinds take turns, so any first few are varied."""
    chance = seeded(seed, word).random
    columns = [
        sorted([_shared_edit(*proposal, name) for proposal in KINDS[name].propose(word)], key=lambda _: chance())
        for name in kinds
    ]
    return tuple({edit[:3]: edit for row in zip_longest(*columns) for edit in row if edit}.values())
