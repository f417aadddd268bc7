"""Matching a file's labels to a model's classes, and recognising the harmful ones."""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ghirbal.data import Dataset, label_key
from ghirbal.data.cells import shown
from ghirbal.data.meanings import HARMFUL, HARMLESS, flag, meaning, meanings
from ghirbal.data.names import OPINION_WORDS, name_words
from ghirbal.errors import InputError
from ghirbal.progress import log

_LISTED = 20


class HasClasses(Protocol):
    @property
    def classes_(self) -> NDArray[Any]: ...

    @property
    def numbered_(self) -> bool:
        """Whether the model's maker gave each class its number, as Hugging Face's `id2label` does."""


def harmful_classes(classes: Iterable[object], named: Sequence[str] | None = None) -> tuple[int, ...]:
    """The positions of the named classes. With none named, one harmful name makes all but the harmless ones harmful."""
    names = tuple(map(str, classes))
    if named is None:
        return _harmful_by_name(names)
    keys, wanted = list(map(label_key, names)), [named] if isinstance(named, str) else named
    if unknown := [name for name in wanted if label_key(name) not in keys]:
        raise InputError(f"--harmful names {unknown[0]!r}, but the classes are: {', '.join(names)}.")
    found = tuple(position for position, key in enumerate(keys) if key in map(label_key, wanted))
    if len(found) == len(names):
        raise InputError("--harmful names every class. At least one must be harmless.")
    return found


@cache  # A job asks for each model that it trains, and should warn once.
def _harmful_by_name(names: tuple[str, ...]) -> tuple[int, ...]:
    found = meanings(names)
    if not any(found):
        return ()
    advice = "Name the harmful classes with --harmful."
    if False not in found:
        log.warning(
            f"None of the classes {_listed(names)} is known to be harmless, so there are no decisions. {advice}"
        )
        return ()
    if unknown := [name for name, harmful in zip(names, found, strict=True) if harmful is None]:
        log.warning(f"Not known to be harmless, and so taken as harmful: {_listed(unknown)}. {advice}")
    return tuple(position for position, harmful in enumerate(found) if harmful is not False)


def match_data(model: HasClasses, data: Dataset, label_map: Mapping[str, str] | None = None) -> NDArray[np.int64]:
    """The position of each post's label among the model's classes."""
    return match_labels(model.classes_, data.labels, label_map, model.numbered_, data.label_name)


def match_labels(
    classes: Iterable[object],
    labels: Sequence[object],
    label_map: Mapping[str, str] | None = None,
    numbered: bool = False,
    column: str = "",
) -> NDArray[np.int64]:
    """Each label's position among the classes, by `label_map` and by name.

    The classes `harmful` and `harmless` also take labels by their meaning, which for 1 and 0 depends on the name of
    their `column`. Classes that the model itself `numbered` also take those numbers. Either match is logged.
    """
    names, distinct = list(map(str, classes)), sorted(set(labels), key=str)
    renamed = {label_key(label): str(name) for label, name in (label_map or {}).items()}
    # A saved model may have two classes with one key, so the very name comes first.
    by_name = {label_key(name): name for name in names} | {name: name for name in names}
    by_number = {str(at): name for at, name in enumerate(names) if numbered and not any(map(str.isdigit, names))}
    by_meaning = _by_meaning(by_name, distinct, column)
    matched, guessed = {}, []
    for label in distinct:
        key = label_key(written := renamed.get(label_key(label), str(label)))
        if (name := by_name.get(written, by_name.get(key))) is None:
            name = by_meaning.get(key, by_number.get(key))
            guessed.append(f"{shown(str(label))} is {shown(str(name))}")
        if name is not None:
            matched[label] = names.index(name)
    if unknown := [label for label in distinct if label not in matched]:
        raise InputError(
            f"The data's labels ({', '.join(map(str, distinct[:_LISTED]))}) do not match the model's classes "
            f"({', '.join(names)}). Say which class each one is: {_hint(names, distinct, unknown)}"
        )
    if guessed:
        log.info(f"Matching labels to the model's classes: {', '.join(guessed[:_LISTED])}. --label-map changes this.")
    return np.array([matched[label] for label in labels], np.int64)


def _by_meaning(by_name: Mapping[str, str], labels: list[object], column: str) -> dict[str, str]:
    if {label_key(name) for name in by_name.values()} != {HARMFUL, HARMLESS}:
        return {}
    found = meanings(labels)
    if None not in (flags := list(map(flag, labels))):
        is_opinion, true_is_harmful = not OPINION_WORDS.isdisjoint(name_words(column)), meaning(column) is not False
        found = [None if is_opinion else value == true_is_harmful for value in flags]
    known = ((label, harmful) for label, harmful in zip(labels, found, strict=True) if harmful is not None)
    return {label_key(label): by_name[HARMFUL if harmful else HARMLESS] for label, harmful in known}


def _hint(names: list[str], labels: list[object], unknown: list[object]) -> str:
    """A class is suggested only where it alone has the label's meaning."""
    of_class, of_label = meanings(names), dict(zip(labels, meanings(labels), strict=True))
    options = []
    for label in unknown[:_LISTED]:
        is_clear = flag(label) is None and of_label[label] is not None and of_class.count(of_label[label]) == 1
        name = names[of_class.index(of_label[label])] if is_clear else "CLASS"
        options.append(f"--label-map {shlex.quote(f'{label}={name}')}")
    return " ".join(options)


def _listed(names: Sequence[str]) -> str:
    return ", ".join(map(shown, names[:_LISTED]))
