"""Several labels a post: from a column for each category, or from a list in one column."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ghirbal.data.cells import is_number, shown
from ghirbal.data.datasets.dataset import Shares
from ghirbal.data.labels import label_key, usual_spellings
from ghirbal.data.meanings import HARMFUL, HARMLESS, flag, is_spam, meaning, meanings
from ghirbal.data.names import name_words
from ghirbal.errors import InputError
from ghirbal.limits import MAX_CLASSES

_SEPARATOR = re.compile(r"[,;|،؛]")
_SET_FROM = 0.5


@dataclass(frozen=True)
class Marks:
    """For each post, how far each category applies and how harmful it is, from 0 to 1. NaN is unknown."""

    categories: dict[str, Shares]
    harm: Shares | None
    # A post of which nothing is known has no label.
    labels: list[str]

    @classmethod
    def of(cls, columns: Mapping[str, Shares]) -> Marks:
        """A column with a harmless name, such as `normal`, is no category: it only shows that a post was labelled."""
        harm = next((shares for name, shares in columns.items() if label_key(name) == HARMFUL), None)
        categories = {
            name: shares for name, shares in columns.items() if shares is not harm and meaning(name) is not False
        }
        known = ~np.isnan(list(columns.values())).all(axis=0)
        harmful = np.zeros(len(known), bool)
        for name, shares in categories.items():
            harmful |= (shares >= _SET_FROM) & (not is_spam(name))
        if harm is not None:
            harmful = np.where(np.isnan(harm), harmful, harm >= _SET_FROM)
        return cls(categories, harm, np.where(known, np.where(harmful, HARMFUL, HARMLESS), "").tolist())


def marks_in_columns(columns: Mapping[str, list[str]], lines: Sequence[int], has_header: bool) -> Marks:
    """Without a header, a column of OFF and NOT_OFF is named OFF."""
    found: dict[str, Shares] = {}
    for name, cells in columns.items():
        shares = _shares(name, cells, lines)
        words = {label_key(cell): cell.strip() for cell, share in shares.items() if share == 1 and meaning(cell)}
        own = name if has_header or len(words) != 1 else words.popitem()[1]
        found[name if own in found else own] = np.array([shares[cell] for cell in cells])
    return Marks.of(found)


def marks_in_one_column(name: str, cells: list[str], lines: Sequence[int]) -> Marks | None:
    """Lists such as `insult,hate`, or fractions in a column called `harmful`. None for a column of classes."""
    distinct = set(cells)
    if label_key(name) == HARMFUL and any(is_number(cell) and 0 < float(cell) < 1 for cell in distinct):
        return marks_in_columns({name: cells}, lines, has_header=True)
    if not any(_SEPARATOR.search(cell) or cell.startswith("[") for cell in distinct):
        return None
    items = {cell: [item.strip(" \t[]{}'\"") for item in _SEPARATOR.split(cell)] for cell in distinct}
    usual = usual_spellings(item for cell in cells for item in items[cell])
    lists = {cell: {usual[item] for item in own} - {""} for cell, own in items.items()}
    names = sorted(set[str]().union(*lists.values()))
    if len(names) > MAX_CLASSES or not _are_lists(lists):
        return None
    unknown = np.array([0 if label_key(cell) else np.nan for cell in cells])
    return Marks.of({name: unknown + [name in lists[cell] for cell in cells] for name in names})


def _are_lists(lists: Mapping[str, set[str]]) -> bool:
    """A class may have a comma in its name, as "Yes, offensive" has. The items of lists name harms, and recur."""
    uses = Counter(item for own in {frozenset(own) for own in lists.values()} for item in own)
    harms = set(filter(meaning, uses))
    return bool(harms) and any(
        cell.startswith("[") or len(own & harms) > 1 or (len(own) > 1 and all(uses[item] > 1 for item in own & harms))
        for cell, own in lists.items()
        if own & harms
    )


def _shares(name: str, cells: list[str], lines: Sequence[int]) -> dict[str, float]:
    distinct, own, shares = list(dict.fromkeys(cells)), name_words(name), {}
    for cell, harmful in zip(distinct, meanings(distinct), strict=True):
        key = label_key(cell)
        if not key:
            shares[cell] = np.nan
        elif is_number(key) and 0 <= float(key) <= 1:
            shares[cell] = float(key)
        elif (value := flag(cell)) is not None:
            shares[cell] = float(value)
        elif name_words(cell) in (own, ["not", *own], ["non", *own]):
            shares[cell] = float(name_words(cell) == own)
        elif harmful is not None:
            shares[cell] = float(harmful == (meaning(name) is not False))
        else:
            raise InputError(
                f"Line {lines[cells.index(cell)]:,} has {shown(cell)} in the column {shown(name)}. A category's column "
                "holds 1 or 0, yes or no, names such as OFF and NOT_OFF, a number between 0 and 1, or nothing."
            )
    return shares
