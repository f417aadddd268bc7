"""Reading for a moderation model: an uncommon word counts as the most harmful word that it could be a disguise of.

Restoration must guess right, so it leaves doubtful words alone, and an attacker hides in that doubt. Here a disguise
gains the attacker next to nothing. The result is a model's input, and is shown only where it decided a post.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import ClassVar, Self

import numpy as np

from ghirbal.text.packed import Packed, gather
from ghirbal.text.profile import Profile
from ghirbal.text.restoration.changes import Changes
from ghirbal.text.restoration.glued import with_glued_words
from ghirbal.text.restoration.lexicon import COMMON, Entries, Lexicon, Nats
from ghirbal.text.restoration.prices import ARABIC_WORDS, NAT, Prices
from ghirbal.text.restoration.respell import Respell, Unspell
from ghirbal.text.restoration.step import Restore, Restoring
from ghirbal.text.restoration.trie import Costs

# What each word adds to a typical post's log-odds of harm.
Evidence = Callable[[Packed], Nats]

# All chosen on training posts, to keep the most catches under attack for under 2 points of false positives.
_PRICES = Prices(
    scope=ARABIC_WORDS,
    rare=3 * NAT,
    lone=10 * NAT,
    space_gap=1 * NAT,
    symbol_gap=NAT // 2,
    letter_gap=NAT // 2,
    valid_gap=0,
    joined=12 * NAT,
    knee=29 * NAT // 4,
    rebate=18 * NAT,
    unread=5 * NAT,
)
# The nats that a word is favoured by, at these amounts of evidence.
_EVIDENCE, _FAVOUR = (-2, 0, 0.4, 1.6, 4), (-10, 0, 3.5, 8, 11)
# Frequency counts for less than in restoration, and a word of this cost is neither helped nor hindered by it.
_FREQUENCY_WEIGHT, _USUAL_NATS = 0.6, 11
# An uncommon word with less evidence than this, in the lexicon or outside it, is only noise that an attacker can use.
_LEAST_LISTED, _LEAST_UNLISTED = 0.25, 0.6


def can_be_wary(profile: Profile) -> bool:
    """Whether the profile restores Arabic, and does nothing afterwards that cannot be undone."""
    steps = [step for step in profile.steps if not isinstance(step, Respell)]
    return bool(steps) and isinstance(steps[-1], Restore) and steps[-1].arabic


@dataclass(frozen=True, eq=False)
class Wary(Restore):
    file: ClassVar[str] = "wary.safetensors"
    evidence: Evidence | None = field(default=None, repr=False)

    @classmethod
    def of(cls, entries: Entries, entry_evidence: Nats, trigrams: Costs, evidence: Evidence) -> Self:
        words, nats, standing = entries
        common, arabic = standing == COMMON, words.characters[words.offsets[:-1]] >= ord("ء")
        kept = np.flatnonzero(arabic & (common | (entry_evidence > _LEAST_LISTED)))
        costs = _FREQUENCY_WEIGHT * (nats[kept] - _USUAL_NATS) - np.interp(entry_evidence[kept], _EVIDENCE, _FAVOUR)
        words = gather(words.characters, words.offsets[kept], words.offsets[kept + 1])
        listed = Entries(words, costs + _PRICES.rebate / NAT, common[kept].astype(np.uint8))
        return cls(prices=_PRICES, learned=Lexicon.holding(listed, trigrams), evidence=evidence)

    def following(self, profile: Profile) -> Profile:
        """The steps that give this reading of what a profile has prepared."""
        respell, step = profile.find(Respell), Restoring(self, (profile.find(Restore) or self).lexicon)
        return Profile("wary", (Unspell(), step, respell) if respell else (step,))

    def _reconsidered(self, texts: Packed, changes: Changes, lexicon: Lexicon) -> Changes:
        changes = with_glued_words(texts, changes, self.lexicon.nodes, lexicon)
        left_out = np.flatnonzero(np.diff(changes.words.offsets) == 0)
        if self.evidence is None or len(left_out) == 0:
            return changes
        # An unknown word is kept after all if its own letters are evidence.
        telling = self.evidence(gather(texts.characters, *changes.places[left_out, :2].T)) > _LEAST_UNLISTED
        return changes.amended(left_out[telling].tolist(), [])
