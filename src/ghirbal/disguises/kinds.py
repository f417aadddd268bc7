"""The kinds of disguise, by name."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from random import Random
from zlib import crc32

from ghirbal.disguises import decorations, held_out, rewrites, spelling
from ghirbal.disguises.spelling import LONGEST_WORD, Proposal, Proposer, inserting, merged, replacing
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
    "decorated": Kind(replacing(decorations.DECORATED_LETTERS)),
    "emoji": Kind(inserting(decorations.ORNAMENTS)),
    # It needs the next word too, so the editor proposes it.
    JOIN: Kind(lambda _: ()),
    "diacritics": Kind(spelling.diacritics, cosmetic=True),
    "lookalikes": Kind(replacing(script.LOOKALIKES), cosmetic=True),
    "tatweel": Kind(spelling.tatweel, cosmetic=True),
    "invisible": Kind(inserting(script.INVISIBLE), cosmetic=True),
    "presentation": Kind(spelling.presentation, cosmetic=True),
    "similar": Kind(replacing(held_out.SIMILAR_LETTERS), "unseen"),
    "accent": Kind(replacing(held_out.NEAR_SOUNDS), "unseen"),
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

# Most words share most proposals, so the cache below holds references rather than copies.
_shared = lru_cache(maxsize=50_000)(lambda proposal: proposal)


@lru_cache(maxsize=200_000)
def proposals(word: str, kind: str) -> tuple[Proposal, ...]:
    """Every edit of one kind, with its place inside the word, in an order that favours no place."""
    found = map(_shared, dict.fromkeys(KINDS[kind].propose(word)))
    salt = crc32(word.encode(errors="surrogatepass"))
    return tuple(proposal for _, proposal in sorted((hash((salt, at)), proposal) for at, proposal in enumerate(found)))
