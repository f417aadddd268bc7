"""Matching a file's labels to a model's classes, and recognising the harmful ones."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import regex
from numpy.typing import NDArray

from ghirbal.data import label_key
from ghirbal.errors import InputError
from ghirbal.text import normalize

_HARMFUL_WORD = regex.compile(
    r"off|hs|offens\w*|abus\w*|hate\w*|extremis\w*|radical\w*|terror\w*|isis|toxic\w*|insult\w*|(cyber)?bull(y|ying)"
    r"|harass\w*|racis\w*|sexis\w*|misogyn\w*|obscen\w*|vulgar\w*|profan\w*|violen\w*|threat\w*|harmful|unsafe|spam"
    r"|(ال)?(مسيء|مسي|مسييه|اساءه|كراهيه|متطرف|تطرف|ارهاب|ارهابي|تنمر|عنصري|عنصريه|بذيء|شتيمه|اهانه|مهين|هجومي|ضار)"
)
_NEGATIONS = frozenset({"not", "non", "no", "anti", "counter", "free", "غير", "ليس", "لا", "بدون", "خالي", "ضد"})


def _key(label: object) -> str:
    return label_key(str(label))


def _sounds_harmful(name: str) -> bool:
    words = regex.findall(r"\p{Lu}?\p{Ll}+|\p{Lu}+|\p{Lo}+", normalize(name))
    words = [word.lower() for word in words]
    off_topic = "topic" in words
    return not off_topic and _NEGATIONS.isdisjoint(words) and any(map(_HARMFUL_WORD.fullmatch, words))


def harmful_classes(classes: Iterable[object], named: Sequence[str] | None = None) -> tuple[int, ...]:
    """The positions of the named classes or, if none are named, of those with a usual harmful name."""
    names = [str(name) for name in classes]
    if named is None:
        found = tuple(position for position, name in enumerate(names) if _sounds_harmful(name))
        return found if len(found) < len(names) else ()
    positions = {_key(name): position for position, name in enumerate(names)}
    wanted = [named] if isinstance(named, str) else named
    if unknown := [name for name in wanted if _key(name) not in positions]:
        raise InputError(f"--harmful names {unknown[0]!r}, but the classes are: {', '.join(names)}.")
    found = tuple(sorted({positions[_key(name)] for name in wanted}))
    if len(found) == len(names):
        raise InputError("--harmful names every class. At least one must be harmless.")
    return found


def match_labels(
    classes: Iterable[object], labels: Sequence[object], label_map: Mapping[str, str] | None = None
) -> NDArray[np.int64]:
    """Each label's position among the classes: by name ignoring case or, for classes with no digit names, by index."""
    names = [str(name) for name in classes]
    positions = {_key(name): position for position, name in enumerate(names)}
    renamed = {_key(label): _key(name) for label, name in (label_map or {}).items()}
    keys = {label: renamed.get(_key(label), _key(label)) for label in set(labels)}
    if not any(name.isdigit() for name in names):
        positions |= {str(position): position for position in range(len(names))}
    if unknown := sorted(str(label) for label, key in keys.items() if key not in positions):
        raise InputError(
            f"The data's labels ({', '.join(sorted(map(str, keys))[:20])}) do not match the model's classes "
            f"({', '.join(names)}). Map each one, for example: --label-map '{unknown[0]}={names[0]}'"
        )
    return np.array([positions[keys[label]] for label in labels], np.int64)
