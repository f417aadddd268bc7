"""Reading for a moderation model: an uncommon word counts as the most harmful word that it could be a disguise of.

Restoration must guess right, so it leaves doubtful words alone, and an attacker hides in that doubt. Here a disguise can
only raise a post's score. The result is a model's input, never a guess to show.
"""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from ghirbal.text.restoration.lexicon import COMMON, Lexicon, Nats, as_costs
from ghirbal.text.restoration.prices import ARABIC_WORDS, NAT, Prices
from ghirbal.text.restoration.step import Restore
from ghirbal.text.restoration.trie import Costs, build_trie

W = dict(rare=3.0, be=5, al=0.4, tau=0.4, rad=6, gap=2.0, sgap=0.5, jn=12, lone=5.0, bn=1.0, k=1.6, top=11, knee=7, steep=2, vgap=0.0)
_REBATE = 24


@dataclass(frozen=True, eq=False)
class Wary(Restore):
    file: ClassVar[str] = "wary.safetensors"

    @classmethod
    def of(cls, words: list[str], nats: Nats, standing: Costs, evidence: Nats, trigrams: Costs) -> Self:
        """`evidence` is what each word adds to a typical post's log-odds of harm."""
        common = standing == COMMON
        kept = np.flatnonzero(common | (evidence > W["tau"]))
        costs = _REBATE + W["al"] * (nats - 11) - np.interp(evidence, [-2, 0, W["k"], 4], [-2 * W["bn"], 0, W["k"] * W["be"], W["top"]])
        trie = build_trie([words[row] for row in kept.tolist()], as_costs(costs[kept]), common[kept])
        return cls(learned=Lexicon(*trie, trigrams))

    @property
    def prices(self) -> Prices:
        n = lambda k: int(W[k] * NAT)
        return Prices(
            scope=ARABIC_WORDS, rare=n("rare"), lone=n("lone"), space_gap=n("gap"), symbol_gap=n("sgap"), letter_gap=NAT // 2,
            valid_gap=n("vgap"), joined=n("jn"), knee=n("knee"), steepness=W["steep"], rebate=_REBATE * NAT, unread=n("rad"),
        )
