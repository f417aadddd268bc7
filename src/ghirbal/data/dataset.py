"""Labelled posts in memory."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import SupportsIndex

from ghirbal.data.names import Column, find_column
from ghirbal.errors import InputError


@dataclass(frozen=True)
class Flaws:
    """What was wrong in the source. Rows without a text or a label are left out; conflicting rows are kept."""

    without_text: int = 0
    without_label: int = 0
    conflicting_texts: int = 0

    def notes(self) -> list[str]:
        counts = {
            "rows left out for having no text": self.without_text,
            "rows left out for having no label": self.without_label,
            "texts with conflicting labels, all kept": self.conflicting_texts,
        }
        return [f"{what}: {count:,}" for what, count in counts.items() if count]


@dataclass(frozen=True, repr=False)
class Dataset:
    """Posts, their labels, and the source's other columns by name."""

    texts: list[str]
    labels: list[str]
    columns: dict[str, list[str]] = field(default_factory=dict)
    flaws: Flaws = field(default=Flaws(), compare=False)
    # All of the source's columns in order, and which two of them gave the texts and the labels.
    names: tuple[str, ...] = field(default=(), compare=False)
    text_name: str = field(default="text", compare=False)
    label_name: str = field(default="label", compare=False)

    def __post_init__(self) -> None:
        if isinstance(self.texts, str) or isinstance(self.labels, str):
            raise InputError("Give a list of texts and a list of labels, not one string.")
        for name, column in [("labels", self.labels), *self.columns.items()]:
            if len(column) != len(self.texts):
                raise InputError(f"There are {len(self.texts):,} texts but {len(column):,} {name}. Give one for each.")

    def __len__(self) -> int:
        return len(self.texts)

    def __repr__(self) -> str:
        return f"<Dataset of {len(self):,} posts in {len(set(self.labels)):,} classes>"

    def take(self, rows: Iterable[SupportsIndex]) -> Dataset:
        """The posts at these positions, in this order."""
        chosen = list(rows)
        texts, labels, *others = (
            [column[row] for row in chosen] for column in (self.texts, self.labels, *self.columns.values())
        )
        return replace(self, texts=texts, labels=labels, columns=dict(zip(self.columns, others, strict=True)))

    def column(self, column: Column) -> list[str]:
        """Any column of the source, by its name or by its number from 1."""
        values = {self.text_name: self.texts, self.label_name: self.labels, **self.columns}
        names = [name for name in dict.fromkeys([*self.names, *values]) if name in values]
        return values[names[find_column(names, column)]]
