"""Labelled posts in memory."""

from collections.abc import Iterable, Sequence, Sized
from dataclasses import dataclass, field, replace
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from ghirbal.data.names import Column, find_column
from ghirbal.errors import InputError

Shares = NDArray[np.float64]


_FLAWS = {
    "without_text": "rows left out for having no text",
    "without_label": "rows left out for having no label",
    "overfull": "rows left out for having more cells than the table has columns",
    "conflicting_texts": "texts with conflicting labels, all kept",
}


@dataclass(frozen=True)
class Flaws:
    """What was wrong in the source. Conflicting rows are kept, and the others left out; `where` gives their lines."""

    without_text: int = 0
    without_label: int = 0
    conflicting_texts: int = 0
    overfull: int = 0
    where: dict[str, str] = field(default_factory=dict, compare=False)

    def notes(self) -> list[str]:
        return [
            f"{what}: {count:,}" + (f" ({self.where[flaw]})" if flaw in self.where else "")
            for flaw, what in _FLAWS.items()
            if (count := getattr(self, flaw))
        ]


@dataclass(frozen=True, repr=False)
class Dataset:
    """Posts, their labels, and the source's other columns by name.

    Labels from a file are strings; whole numbers and truth values from Python keep their type. With several labels a
    post, `categories` says how far each applies, from 0 to 1, and the labels are "harmful" and "harmless". `harm` is
    then the source's `harmful` column, if it has one. In both, NaN is unknown.
    """

    texts: list[str]
    labels: list[Any]
    columns: dict[str, list[str]] = field(default_factory=dict)
    flaws: Flaws = field(default=Flaws(), compare=False)
    # All of the source's columns in order, and which two of them gave the texts and the labels.
    names: tuple[str, ...] = field(default=(), compare=False)
    text_name: str = field(default="text", compare=False)
    label_name: str = field(default="label", compare=False)
    categories: dict[str, Shares] = field(default_factory=dict, compare=False)
    harm: Shares | None = field(default=None, compare=False)
    # Where each post starts in its source.
    lines: Sequence[int] = field(default=(), compare=False)

    def __post_init__(self) -> None:
        if isinstance(self.texts, str) or isinstance(self.labels, str):
            raise InputError("Give a list of texts and a list of labels, not one string.")
        columns: list[tuple[str, Sized]] = [("labels", self.labels), *self.columns.items(), *self.categories.items()]
        for name, column in columns:
            if len(column) != len(self.texts):
                raise InputError(f"There are {len(self.texts):,} texts but {len(column):,} {name}. Give one for each.")

    def __len__(self) -> int:
        return len(self.texts)

    def __repr__(self) -> str:
        return f"<Dataset of {len(self):,} posts in {len(set(self.labels)):,} classes>"

    def take(self, rows: Iterable[SupportsIndex]) -> Dataset:
        """The posts at these positions, in this order."""
        chosen = [row.__index__() for row in rows]
        texts, labels, *others = (
            [column[row] for row in chosen] for column in (self.texts, self.labels, *self.columns.values())
        )
        return replace(
            self,
            texts=texts,
            labels=labels,
            columns=dict(zip(self.columns, others, strict=True)),
            categories={name: shares[chosen] for name, shares in self.categories.items()},
            harm=None if self.harm is None else self.harm[chosen],
            lines=[self.line(row) for row in chosen],
        )

    def line(self, row: int) -> int:
        return self.lines[row] if row < len(self.lines) else row + 1

    def column(self, column: Column) -> list[str]:
        """Any column of the source, by its name or by its number from 1."""
        values = {self.text_name: self.texts, self.label_name: list(map(str, self.labels)), **self.columns}
        names = [name for name in dict.fromkeys([*self.names, *values]) if name in values]
        return values[names[find_column(names, column)]]
