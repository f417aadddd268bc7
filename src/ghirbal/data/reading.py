"""Reading labelled posts, from a file or from Python objects."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ghirbal.data import limits
from ghirbal.data.cells import cell_text
from ghirbal.data.dataset import Dataset, Flaws
from ghirbal.data.formats import open_table
from ghirbal.data.labels import usual_spellings
from ghirbal.data.names import Column
from ghirbal.data.public import located
from ghirbal.data.records import python_table
from ghirbal.data.streaming import batched
from ghirbal.data.table import Table
from ghirbal.errors import InputError
from ghirbal.files import StrPath
from ghirbal.progress import log

Source = Dataset | StrPath | Mapping[str, Any] | Iterable[Any]


def read(source: Source, text: Column | None = None, label: Column | None = None) -> Dataset:
    """Labelled posts from a path, a public set's name, "-", a DataFrame, a dict of columns, or a list of rows.

    `text` and `label` give a column by its name or by its number from 1, and are found if left out.
    """
    if isinstance(source, Dataset):
        return source
    if not isinstance(source, str | os.PathLike):
        return _load(python_table(source), text, label)
    source, text, label = located(source, text, label)
    with open_table(source, (text, label), labelled=True) as table:
        return _load(table, text, label)


def bundled(name: str) -> Dataset:
    """One of the model-written files that come with Ghirbal."""
    return read((Path(__file__).with_name("bundled") / name).with_suffix(".csv"))


def sample() -> Dataset:
    """Model-written, model-labelled posts for trying Ghirbal out. They are no benchmark."""
    return bundled("sample")


def _load(table: Table, text: Column | None, label: Column | None) -> Dataset:
    if not table.head:
        raise InputError(f"{table.source} is empty: it has no rows of posts.")
    finder = table.finder()
    text_at = finder.text(text, label)
    text_name, label_name = table.names[text_at], table.names[finder.label(label, text_at)]
    columns = _columns(table, text_at)
    texts, written = columns.pop(text_name), columns.pop(label_name)
    spellings = usual_spellings(written)
    # Files that were joined end to end repeat their header.
    labels = [
        "" if pair == (text_name, label_name) else spellings[pair[1]] for pair in zip(texts, written, strict=True)
    ]
    whole, flaws = _whole_rows(texts, labels)
    if not whole:
        raise InputError(f"{table.source} has no row with both a text and a label ({'; '.join(flaws.notes())}).")
    if notes := flaws.notes():
        log.warning(f"{table.source}: {'; '.join(notes)}.")
    data = Dataset(texts, labels, columns, flaws, tuple(table.names), text_name, label_name)
    return data if len(whole) == len(data) else data.take(whole)


def _columns(table: Table, text_at: int) -> dict[str, list[str]]:
    columns: list[list[str]] = [[] for _ in table.names]
    characters = 0
    for batch in batched(table.rows(), text_at):
        for column, cells in zip(columns, zip(*batch.rows, strict=True), strict=True):
            column.extend(texts := list(map(cell_text, cells)))
            characters += sum(map(len, texts)) + len(texts)
        limits.check_loaded(table.source, len(columns[0]), characters)
    return dict(zip(table.names, columns, strict=True))


def _whole_rows(texts: list[str], labels: list[str]) -> tuple[list[int], Flaws]:
    with_text = [row for row, text in enumerate(texts) if text and not text.isspace()]
    whole = [row for row in with_text if labels[row]]
    first_labels: dict[str, str] = {}
    pairs = ((texts[row].strip(), labels[row]) for row in whole)
    conflicting = {text for text, label in pairs if first_labels.setdefault(text, label) != label}
    return whole, Flaws(len(texts) - len(with_text), len(with_text) - len(whole), len(conflicting))
