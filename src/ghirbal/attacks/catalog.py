"""Attacks and suites, by name."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from typing import Any

from ghirbal.attacks.attack import NO_CAP, Attack
from ghirbal.attacks.papers.advchar import AdvChar
from ghirbal.attacks.papers.advchar_best import AdvCharBest
from ghirbal.attacks.papers.conjunctions import Conjunctions
from ghirbal.attacks.papers.mlm import MaskedWords
from ghirbal.attacks.papers.paraphrase import Paraphrase
from ghirbal.attacks.papers.textbugger import TextBugger
from ghirbal.attacks.papers.uncapped import Uncapped
from ghirbal.attacks.searches.adaptive import Adaptive
from ghirbal.attacks.searches.plain import DeepWordBug, Exhaustive, Padding, WholePost
from ghirbal.attacks.searches.without_scores import RandomEdits
from ghirbal.disguises.kinds import KINDS, kinds_of
from ghirbal.errors import InputError
from ghirbal.registry import choose

_PAPERS = (
    *(Uncapped(name=f"paper-{kind}", kind=kind) for kind in ("diacritics", "visual", "phonetic")),
    MaskedWords(name="paper-mlm", edits=NO_CAP, words=NO_CAP),
    Conjunctions(name="paper-conjunctions", edits=NO_CAP),
    Paraphrase(),
)
_ATTACKS = (
    Adaptive(name="adaptive"),
    Exhaustive(name="exhaustive"),
    RandomEdits(name="random", unguarded=False),
    DeepWordBug(),
    TextBugger(),
    AdvChar(),
    AdvCharBest(),
    *(Adaptive(name=name, kinds=(name,), family=kind.family) for name, kind in KINDS.items()),
    Adaptive(name="unseen", kinds=kinds_of("unseen"), family="unseen"),
    Adaptive(name="rewrites", kinds=kinds_of("word"), family="word"),
    WholePost(name="dotless-post", script="dotless"),
    WholePost(name="arabizi-post", script="arabizi"),
    Padding(),
    MaskedWords(),
    Conjunctions(),
    *_PAPERS,
)
ATTACKS: dict[str, Attack] = {attack.name: attack for attack in _ATTACKS}

# A published suite never changes, so that its figures stay comparable. A change makes the next version.
DEFAULT_SUITE = "standard-1"
_QUICK: dict[str, Any] = {"queries": 150, "accusing_queries": 50, "unguarded": False}
_LONGER: dict[str, Any] = _QUICK | {"queries": 400}
SUITES = {
    DEFAULT_SUITE: (
        *(replace(ATTACKS[name], **_QUICK) for name in ("diacritics", "visual", "phonetic")),
        replace(ATTACKS["adaptive"], accusing_queries=100),
        ATTACKS["random"],
        *(replace(ATTACKS[name], **_LONGER) for name in ("unseen", "arbitrary")),
        *(replace(ATTACKS[name], **_QUICK) for name in ("rewrites", "scrambled")),
        ATTACKS["dotless-post"],
        ATTACKS["arabizi-post"],
        ATTACKS["padding"],
    ),
    "paper": _PAPERS,
}

Attacks = str | Attack | Iterable[str | Attack] | None


def chosen_attacks(attacks: Attacks, options: Mapping[str, Any]) -> list[Attack]:
    """Attacks from names, suites and objects. Each takes those options that it has, unless they are None."""
    listed = [attacks] if isinstance(attacks, str | Attack) else list(attacks or [DEFAULT_SUITE])
    choices = {name: (attack,) for name, attack in ATTACKS.items()} | SUITES
    groups = [(attack,) if isinstance(attack, Attack) else choose("attack", attack, choices) for attack in listed]
    chosen = {attack.name: attack for group in groups for attack in group}.values()
    given = {name: value for name, value in options.items() if value is not None}
    for name, value in given.items():
        if not any(name in asdict(attack) for attack in chosen):
            raise InputError(f"None of the chosen attacks has the option {name!r}.")
        if name in ("edits", "queries") and value < 1:
            raise InputError(f"The budget of {name} must be at least 1, not {value}.")
    if "queries" in given:
        given.setdefault("accusing_queries", None)
    return [replace(attack, **{name: given[name] for name in given.keys() & asdict(attack)}) for attack in chosen]
