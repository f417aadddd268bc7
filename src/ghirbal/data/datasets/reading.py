"""Reading labelled posts, from a file or from Python objects."""

import os
from array import array
from collections.abc import Iterable, Iterator, Mapping, MutableSequence, Sequence
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from ghirbal.data import limits
from ghirbal.data.cells import Row, by_line, cell_text, shown
from ghirbal.data.datasets.categories import Marks, marks_in_columns, marks_in_one_column
from ghirbal.data.datasets.dataset import Dataset, Flaws
from ghirbal.data.datasets.public import located
from ghirbal.data.datasets.streaming import batched
from ghirbal.data.formats.opening import open_table
from ghirbal.data.formats.records import python_table
from ghirbal.data.formats.table import Table
from ghirbal.data.labels import usual_spellings
from ghirbal.data.names import Column, distinct_names
from ghirbal.errors import InputError
from ghirbal.files import StrPath
from ghirbal.progress import log

DataSource = Dataset | StrPath | Mapping[str, Any] | Iterable[Any]

# With a larger share of such rows, the posts that are left would be a biased sample.
_MOST_OVERFULL = 0.2


def read(
    source: DataSource,
    text: Column | None = None,
    label: Column | Sequence[Column] | None = None,
    encoding: str | None = None,
) -> Dataset:
    """Labelled posts from a file or from Python objects.

    Args:
        source: A path, a public set's name, "-" for standard input, a DataFrame, a dict of columns, or a list of rows.
        text: The column of posts, by its name or by its number from 1. It is found if left out.
        label: The column of labels, likewise, or a list with one column for each category.
        encoding: The encoding of a text file, such as "cp1256". It is found if left out.
    """
    if isinstance(source, Dataset):
        return source
    labels = [label] if isinstance(label, str | int) else list(label or ())
    if not isinstance(source, str | os.PathLike):
        return _load(python_table(source), text, labels, keep_types=True)
    source, text, usual = located(source, text)
    labels = labels or ([] if usual is None else [usual])
    with open_table(source, (text, *labels), labelled=True, encoding=encoding) as table:
        return _load(table, text, labels)


def bundled(name: str) -> Dataset:
    """One of the model-written files that come with Ghirbal."""
    with open_table((Path(__file__).parents[1] / "bundled" / name).with_suffix(".csv"), (), labelled=True) as table:
        return _load(table, None, (), quiet=True)


def sample() -> Dataset:
    """Model-written, model-labelled posts for trying Ghirbal out. They are no benchmark."""
    return bundled("sample")


def _load(
    table: Table, text: Column | None, asked: Sequence[Column], keep_types: bool = False, quiet: bool = False
) -> Dataset:
    if not table.head:
        raise InputError(f"{table.source} is empty: it has no rows of posts.")
    finder = table.finder()
    text_at = finder.text(text, asked)
    labels_at = list(dict.fromkeys(finder.label(label, text_at) for label in asked)) or [finder.label(None, text_at)]
    text_name, label_names = table.names[text_at], [table.names[at] for at in labels_at]
    if not quiet:
        taken = f"the text from column {shown(text_name)}, and the labels from {', '.join(map(shown, label_names))}"
        log.info(f"{table.source}: taking {taken}.")
    lines, overfull = array("q"), list[int]()
    columns, numbers = _columns(
        table, _even_rows(table, lines, overfull), text_at, labels_at[0] if keep_types else None
    )
    texts = columns.pop(text_name)
    # Files that were joined end to end repeat their header.
    written = {
        name: ["" if pair == (text_name, name) else pair[1] for pair in zip(texts, columns[name], strict=True)]
        for name in label_names
    }
    label_name, labels = next(iter(written.items()))
    if len(written) > 1:
        marks: Marks | None = marks_in_columns(written, lines, table.has_header)
    else:
        marks = marks_in_one_column(label_name, labels, lines)
    if marks:
        log.info(f"{table.source}: the categories are {', '.join(map(shown, marks.categories)) or 'none'}.")
        label_name, labels = distinct_names([*table.names, "label"])[-1], marks.labels
    else:
        del columns[label_name]
        labels = list(map(usual_spellings(labels).__getitem__, labels))
    whole, flaws = _whole_rows(texts, labels, lines, overfull)
    if not whole:
        raise InputError(f"{table.source} has no row with both a text and a label ({'; '.join(flaws.notes())}).")
    if notes := flaws.notes():
        log.warning(f"{table.source}: {'; '.join(notes)}.")
    typed = list(map(numbers.get, labels)) if set(labels) <= {"", *numbers} else labels
    data = Dataset(texts, [*typed], columns, flaws, tuple(table.names), text_name, label_name, lines=lines)
    data = replace(data, categories=marks.categories, harm=marks.harm) if marks else data
    return data if len(whole) == len(data) else data.take(whole)


def _even_rows(table: Table, lines: MutableSequence[int], overfull: list[int]) -> Iterator[Row]:
    """The rows that fit the table. Their `lines` are noted, and so are those of the `overfull` rows."""
    for number, row in table.numbered():
        if len(row) > len(table.names):
            overfull.append(number)
        else:
            lines.append(number)
            yield row
    if len(overfull) > max(1, _MOST_OVERFULL * (len(lines) + len(overfull))) or not lines:
        raise InputError(
            f"Many rows of {table.source} have more than the table's {len(table.names)} cells: {by_line(overfull)}. "
            "Put quotes around each post that holds the separator."
        )


def _columns(
    table: Table, rows: Iterator[Row], text_at: int, typed_at: int | None
) -> tuple[dict[str, list[str]], dict[str, int]]:
    """Every column as text, and the whole numbers and truth values that the cells of one column stood for."""
    columns: list[list[str]] = [[] for _ in table.names]
    numbers: dict[str, int] = {}
    characters = 0
    for batch in batched(rows, text_at):
        for at, (column, cells) in enumerate(zip(columns, zip(*batch.rows, strict=True), strict=True)):
            column.extend(texts := list(map(cell_text, cells)))
            characters += sum(map(len, texts)) + len(texts)
            if at == typed_at:
                numbers |= _whole_numbers(dict(zip(texts, cells, strict=True)))
        limits.check_loaded(table.source, len(columns[0]), characters)
    return dict(zip(table.names, columns, strict=True)), numbers


def _whole_numbers(cells: Mapping[str, Any]) -> dict[str, int]:
    return {
        text: bool(cell) if isinstance(cell, bool | np.bool_) else int(cells[text])
        for text, cell in cells.items()
        if isinstance(cell, Real | np.bool_) and float(cell).is_integer()
    }


def _whole_rows(
    texts: list[str], labels: list[str], lines: Sequence[int], overfull: list[int]
) -> tuple[list[int], Flaws]:
    with_text = [row for row, text in enumerate(texts) if text and not text.isspace()]
    whole = [row for row in with_text if labels[row]]
    first_labels: dict[str, str] = {}
    pairs = ((texts[row].strip(), labels[row]) for row in whole)
    conflicting = {text for text, label in pairs if first_labels.setdefault(text, label) != label}
    without_text = sorted(set(range(len(texts))).difference(with_text)) if len(with_text) < len(texts) else []
    places = {
        "without_text": [lines[row] for row in without_text],
        "without_label": [lines[row] for row in with_text if not labels[row]],
        "overfull": overfull,
    }
    counts = {flaw: len(found) for flaw, found in places.items()}
    where = {flaw: by_line(found) for flaw, found in places.items() if found}
    return whole, Flaws(**counts, conflicting_texts=len(conflicting), where=where)
