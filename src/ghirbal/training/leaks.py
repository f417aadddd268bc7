"""Training on the edits that get past a profile, without asking the model which of them fool it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from random import Random

from ghirbal.attacks import KINDS, Attack, Edit, apply_edits
from ghirbal.disguises.kinds import proposals
from ghirbal.disguises.spelling import LONGEST_WORD
from ghirbal.estimators.examples import Training
from ghirbal.text import Profile, tokenize

_TRIES_A_WORD = 8
_WORDS_A_POST = 3


def with_leaks(training: Training, profile: Profile, attacks: Sequence[Attack], seed: int) -> Training:
    """Misspell a few words of each post, in the attacks' ways. It replaces the posts, so an epoch takes no longer."""
    rng, texts, (rows, _) = Random(seed), list(training.texts), training.split()
    words = {row: [token for token in tokenize(texts[row]) if token.kind == "word"] for row in rows.tolist()}
    leaks = _leaks(dict.fromkeys(word.text for post in words.values() for word in post), _kinds(attacks), profile, rng)
    for row, post in words.items():
        weak = [word for word in post if word.text in leaks]
        chosen = rng.sample(weak, min(_WORDS_A_POST, len(weak), len(post) // 3))
        texts[row] = apply_edits(texts[row], [Edit(one.start, one.end, rng.choice(leaks[one.text])) for one in chosen])
    return replace(training, texts=texts)


def _kinds(attacks: Sequence[Attack]) -> list[str]:
    used = {kind for attack in attacks for kind in getattr(attack, "kinds", [getattr(attack, "kind", None)])}
    return [kind for kind in KINDS if kind in used]


def _leaks(words: Iterable[str], kinds: list[str], profile: Profile, rng: Random) -> dict[str, list[str]]:
    """For each word that has any, some spellings that the profile reads as something else."""
    pairs = [(word, other) for word in words if len(word) <= LONGEST_WORD for other in _spellings(word, kinds, rng)]
    spellings = list(dict.fromkeys(spelling for pair in pairs for spelling in pair))
    reading, leaks = dict(zip(spellings, profile(spellings), strict=True)), defaultdict(list)
    for word, other in pairs:
        if reading[other] != reading[word]:
            leaks[word].append(other)
    return leaks


def _spellings(word: str, kinds: list[str], rng: Random) -> list[str]:
    """Of many kinds a few are drawn, which bounds the work."""
    drawn = rng.sample(kinds, min(3, len(kinds)))
    edits = [edit for kind in drawn for edit in proposals(word, kind)[:_TRIES_A_WORD]]
    return [word[:start] + new + word[end:] for start, end, new in edits]
