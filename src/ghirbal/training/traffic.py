"""Posts that may or may not have labels, as `calibrate` and `suggest` take them."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from logging import LogRecord
from pathlib import Path
from random import Random
from typing import Any

from ghirbal.data import Dataset, DataSource, label_key, open_posts, read
from ghirbal.data.cells import Numbered, cell_text
from ghirbal.data.datasets.public import located
from ghirbal.data.formats.columns import Values
from ghirbal.data.formats.opening import open_unlabelled
from ghirbal.data.formats.records import python_table
from ghirbal.data.meanings import HARMFUL, flag, meaning, meanings
from ghirbal.data.names import LABEL_WORDS, Column, head_word
from ghirbal.errors import InputError
from ghirbal.limits import check_post_length
from ghirbal.models import Model
from ghirbal.progress import log

# Of a larger file, a random sample of this many rows is kept.
MOST_ROWS = 200_000
# `suggest` and the moderators' page write the model's own answer in these columns.
_GUESSED = {"suggested_label", "model_label", "labelled_by"}


@dataclass(frozen=True)
class Traffic:
    """The rows that have a post. `rows` are their numbers in a spreadsheet."""

    columns: dict[str, list[str]]
    text_name: str
    rows: list[int]

    @property
    def texts(self) -> list[str]:
        return self.columns[self.text_name]

    @classmethod
    def read(cls, source: DataSource, text: Column | None, encoding: str | None, seed: int) -> Traffic:
        if isinstance(source, Dataset):
            columns = source.columns | {source.text_name: source.texts}
            return cls(columns, source.text_name, list(map(source.line, range(len(source)))))
        with _opened(source, text, encoding) as (names, text_at, rows):
            kept = _sampled((row for row in rows if cell_text(row[1][text_at]).strip()), seed)
        if not kept:
            raise InputError("There is no post in the data: the column of texts is empty.")
        columns = {name: [cell_text(cells[at]) for _, cells in kept] for at, name in enumerate(names)}
        check_post_length(max(map(len, columns[names[text_at]])))
        return cls(columns, names[text_at], [number for number, _ in kept])

    def label_columns(self, model: Model) -> list[str]:
        """The columns that may hold labels, by their names or their values. What `predict` wrote is no label."""
        predicted = {"decision", "reason", "predicted_label", *(name for name in self.columns if name.startswith("p_"))}
        if "predicted_label" not in self.columns and sum(name.startswith("p_") for name in self.columns) > 1:
            predicted.add("label")
        known = set(map(label_key, model.classes_))
        others = (name for name in self.columns if name != self.text_name and name not in predicted | _GUESSED)
        return self.category_columns(model) or [
            name for name in others if _holds_labels(name, self.columns[name], known)
        ]

    def category_columns(self, model: Model) -> list[str]:
        """The columns named after the model's categories, if there are several and no column is plainly the label."""
        wanted = {HARMFUL, *map(label_key, model.categories_)}
        found = [name for name in self.columns if label_key(name) in wanted and name != self.text_name]
        return found if len(found) > 1 and "label" not in map(label_key, self.columns) else []

    def unlabelled_rows(self, label_columns: Sequence[str]) -> list[int]:
        cells = [self.columns[name] for name in label_columns]
        return [at for at in range(len(self.rows)) if not any(column[at].strip() for column in cells)]

    @classmethod
    def or_dataset(
        cls,
        source: DataSource,
        model: Model,
        labelled: bool | None,
        text: Column | None,
        encoding: str | None,
        seed: int = 0,
        labelled_from: float = 0,
    ) -> Traffic | Dataset:
        """Unless `labelled` says which, posts are labelled when more than the share `labelled_from` have labels."""
        if labelled or (labelled is None and isinstance(source, Dataset)):
            return read(source, text, None, encoding)
        with _held_messages() as messages:
            traffic = cls.read(source, text, encoding, seed)
        without = len(traffic.unlabelled_rows(traffic.label_columns(model))) / len(traffic.rows)
        is_labelled = labelled is None and 1 - without > labelled_from
        labels = traffic.category_columns(model) or None
        # A file is read again, as `train` reads it. A stream cannot be.
        if is_labelled and isinstance(source, str | os.PathLike) and source != "-" and not _is_special(Path(source)):
            return read(source, text, labels, encoding)
        for message in messages:
            log.handle(message)
        return read(traffic.columns, traffic.text_name, labels) if is_labelled else traffic


@contextmanager
def _held_messages() -> Iterator[list[LogRecord]]:
    held: list[LogRecord] = []

    def hold(record: LogRecord) -> bool:
        held.append(record)
        return False

    log.addFilter(hold)
    try:
        yield held
    finally:
        log.removeFilter(hold)


def _is_special(path: Path) -> bool:
    return path.exists() and not path.is_file()


@contextmanager
def _opened(
    source: Any, text: Column | None, encoding: str | None
) -> Iterator[tuple[list[str], int, Iterator[Numbered]]]:
    if not isinstance(source, str | os.PathLike):
        table = python_table(source)
        if not table.head:
            raise InputError("There is no post in the data.")
        yield table.names, table.finder().text(text), table.numbered()
    elif source not in ("-", "") and Path(source).is_dir():
        with open_posts(source, text, encoding=encoding) as posts:
            rows = (row for batch in posts.batches for row in batch.rows)
            yield posts.names, posts.names.index(posts.text_name), enumerate(rows, 1)
    else:
        with open_unlabelled(*located(source, text)[:2], encoding) as (table, text_at):
            yield table.names, text_at, table.sheet_rows(text_at)


def _sampled(rows: Iterable[Numbered], seed: int) -> list[Numbered]:
    rng, kept, count = Random(seed), [], 0
    for count, row in enumerate(rows, 1):
        if count <= MOST_ROWS:
            kept.append(row)
        elif (place := rng.randrange(count)) < MOST_ROWS:
            kept[place] = row
    if count > MOST_ROWS:
        log.info(f"Taking a random {MOST_ROWS:,} of the {count:,} posts.")
    return sorted(kept, key=lambda row: row[0])


def _holds_labels(name: str, cells: list[str], classes: set[str]) -> bool:
    values = Values([cell.strip() for cell in cells if cell.strip()])
    if not values.cells:
        return False
    if head_word(name) in LABEL_WORDS:
        return True
    if not values.categorical:
        return False
    if all(flag(value) is not None for value in values.distinct):
        return not head_word(name) or meaning(name) is not None
    return set(map(label_key, values.distinct)) <= classes or True in meanings(values.distinct)
