"""The disguises that a service meets every day: people who rewrite the words that offend, and try again."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from random import Random
from typing import Any

import numpy as np

from ghirbal.disguises.editor import Editor
from ghirbal.disguises.edits import Edit, apply_edits
from ghirbal.disguises.kinds import seeded
from ghirbal.disguises.random_disguises import disguise_word
from ghirbal.evaluation.measures import EVERYDAY, STOPPED, Share
from ghirbal.evaluation.rates import Mask, Rate
from ghirbal.evaluation.scored import Answers
from ghirbal.models import Model
from ghirbal.progress import track
from ghirbal.text import Token

TRIES = 20
_DISGUISED_WORDS = 3


@dataclass(frozen=True, eq=False)
class Everyday:
    """Whether each harmful post is reviewed or blocked: as written, once disguised, and in every try."""

    undisguised: Mask
    common_disguises: Mask
    persistent_person: Mask

    def measures(self) -> list[Share]:
        person = f"person with {TRIES} tries"
        return [
            Share(EVERYDAY, STOPPED, self.undisguised, short="No disguise"),
            Share(EVERYDAY, f"{STOPPED} in common disguises", self.common_disguises, short="Common disguises"),
            Share(EVERYDAY, f"{STOPPED} from a {person}", self.persistent_person, short=f"A {person}"),
        ]

    def to_dict(self) -> dict[str, Any]:
        return {name: asdict(Rate.of(int(stopped.sum()), len(stopped))) for name, stopped in vars(self).items()}


def check_everyday(
    model: Model, texts: Sequence[str], *, harmful: Sequence[str] | None = None, seed: int = 0
) -> Everyday | None:
    """Disguise harmful posts as people do, who see only whether a post gets through. None if there are no posts."""
    if not texts:
        return None
    words, rngs = _offending_words(model, texts, harmful), [seeded(seed, text) for text in texts]

    def stops_a_disguise(rows: Sequence[int]) -> Mask:
        return Answers.to([_disguised(texts[row], words[row], rngs[row]) for row in rows], model, harmful).stopped

    undisguised, common = Answers.to(texts, model, harmful).stopped, stops_a_disguise(range(len(texts)))
    holding = undisguised & common
    for _ in track(range(TRIES - 1), "Disguising"):
        holding[holding] = stops_a_disguise(np.flatnonzero(holding).tolist())
    return Everyday(undisguised, common, holding)


def _offending_words(model: Model, texts: Sequence[str], harmful: Sequence[str] | None) -> list[list[Token]]:
    """A person knows which words offend. The words that are riskiest on their own stand for those."""
    words = [Editor(text).words for text in texts]
    distinct = list({word.text: None for own in words for word in own})
    model.estimator.expect(len(distinct) + (1 + TRIES) * len(texts))
    answers = Answers.to(distinct, model, harmful)
    risks = dict(zip(distinct, (answers.stopped + answers.risks).tolist(), strict=True))
    return [sorted(own, key=lambda word: -risks[word.text])[:_DISGUISED_WORDS] for own in words]


def _disguised(text: str, words: Sequence[Token], rng: Random) -> str:
    """The worst word, or the worst two or three, each in a style of its own."""
    chosen = words[: rng.randint(1, _DISGUISED_WORDS)]
    return apply_edits(text, [Edit(word.start, word.end, disguise_word(word.text, rng)) for word in chosen])
