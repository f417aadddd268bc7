"""How close an edited post is to the original: by a sentence encoder, or else by character n-grams."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any

from ghirbal.attacks.attack import LOOSE_FAMILIES, Attack
from ghirbal.errors import InputError
from ghirbal.progress import log
from ghirbal.registry import import_object

Cosine = Callable[[str, str], float]

CHARACTERS = "characters"
DEFAULT_ENCODER = "minilm"
DEFAULT_FLOOR = 0.8


@lru_cache(maxsize=2)
def open_similarity(name: str) -> Cosine:
    """`characters`, or a sentence encoder's preset, hub name or folder."""
    if name == CHARACTERS:
        return character_cosine
    cosine: Cosine = import_object("ghirbal.attacks.language_models.sentences:SentenceEncoder")(name)
    return cosine


def best_similarity() -> str:
    """The default encoder, if it can be had."""
    try:
        open_similarity(DEFAULT_ENCODER)
    except InputError as error:
        log.warning(f"Similarity is by character n-grams, which know nothing of meaning. For an encoder: {error}")
        return CHARACTERS
    return DEFAULT_ENCODER


def _described(name: str) -> str:
    return "character n-grams" if name == CHARACTERS else f"the sentence encoder {name}"


def with_similarity(
    attacks: list[Attack], name: str | None, floor: float | None
) -> tuple[list[Attack], dict[str, Any]]:
    """Give an audit's measure to the attacks that read one. An encoder is slow, so it is not the default for all."""
    floor = DEFAULT_FLOOR if floor is None else floor
    if not 0 <= floor <= 1:
        raise InputError(f"The similarity floor is a cosine from 0 to 1, not {floor}.")
    loose = any(attack.family in LOOSE_FAMILIES for attack in attacks)
    name = str(name or (best_similarity() if loose else CHARACTERS))
    open_similarity(name)
    given: dict[str, Any] = {"similarity": name, "similarity_floor": floor}
    attacks = [replace(attack, **given) if hasattr(attack, "similarity") else attack for attack in attacks]
    return attacks, {"measure": name, "description": _described(name), "floor": floor}


def angular(cosine: float) -> float:
    return 1 - math.acos(max(-1.0, min(1.0, cosine))) / math.pi


def character_cosine(first: str, second: str) -> float:
    """Between the counts of character 2-grams and 3-grams."""
    one, other = _ngrams(first), _ngrams(second)
    product = sum(count * other[ngram] for ngram, count in one.items())
    return min(1.0, product / (math.hypot(*one.values()) * math.hypot(*other.values())))


def _ngrams(text: str) -> Counter[str]:
    padded = f" {text} "
    return Counter(padded[at : at + size] for size in (2, 3) for at in range(len(padded) - size + 1))
