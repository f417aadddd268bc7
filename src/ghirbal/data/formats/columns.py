"""Finding the text and label columns from their names, or else from what they hold."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from ghirbal.data.cells import Row, cell_text, is_number, shown
from ghirbal.data.meanings import meaning
from ghirbal.data.names import LABEL_WORDS, RIVAL_WORDS, TEXT_WORDS, Column, find_column, head_word, name_words
from ghirbal.errors import InputError
from ghirbal.limits import MAX_CLASSES

_ABOUT_POSTS = frozenset(name_words("id name username author user url link اسم كاتب مستخدم رابط"))


@dataclass(frozen=True)
class Values:
    """The filled cells of one column in a table's first rows."""

    cells: list[str]

    @cached_property
    def distinct(self) -> set[str]:
        return {cell.casefold() for cell in self.cells}

    @cached_property
    def words(self) -> float:
        """The mean number of words that hold a letter, so none for numbers and dates."""
        counts = [sum(any(map(str.isalpha, word)) for word in cell[:300].split()) for cell in self.cells[:200]]
        return fmean(counts or [0])

    @property
    def numeric(self) -> bool:
        return bool(self.cells) and all(map(is_number, self.cells))

    @property
    def categorical(self) -> bool:
        return 0 < len(self.distinct) <= min(MAX_CLASSES, len(self.cells) * 2 / 3) and self.words <= 3


def column_values(rows: Sequence[Row], width: int) -> list[Values]:
    columns = ((cell_text(row[position]).strip() for row in rows if position < len(row)) for position in range(width))
    return [Values([cell for cell in cells if cell]) for cells in columns]


class ColumnFinder:
    """Finds a table's columns, and stops with a list of them where it would have to guess."""

    def __init__(self, source: str, names: list[str], head: Sequence[Row], fields: Collection[str] = ()) -> None:
        """`fields` are the columns that were taken out of nested objects."""
        self.source, self.names, self.values = source, names, column_values(head, len(names))
        self._fields = [at for at, name in enumerate(names) if name in fields]
        kinds = [{type(row[at]) for row in head} for at in range(len(names))]
        self._objects = {at for at, own in enumerate(kinds) if dict in own}
        self._lists = {at for at, own in enumerate(kinds) if list in own and str not in own}

    def text(self, asked: Column | None, labels: Sequence[Column] = ()) -> int:
        if asked is not None:
            if (position := find_column(self.names, asked)) in self._objects | self._lists:
                raise InputError(f"Column {position + 1} holds lists or objects, not posts. {self._listing()}")
            return position
        taken = (find_column(self.names, label) for label in labels)
        free = self._other_than(*self._objects, *self._lists, *self._fields, *taken)
        if free and len(self.names) == 1 and head_word(self.names[0]) not in LABEL_WORDS:
            return 0
        named = self._named(free, "text", TEXT_WORDS) or list(filter(self._is_text_field, self._fields))
        if len(named) > 1:
            named = [position for position in named if self.values[position].words] or named
        if len(named) == 1 and (self._is_called(named[0], "text") or not self.values[named[0]].numeric):
            return named[0]
        unnamed = [at for at in (*free, *self._fields) if head_word(self.names[at]) not in LABEL_WORDS | _ABOUT_POSTS]
        found = named if len(named) > 1 else self._wordiest(unnamed)
        # Among the many fields of an export, the longest may as well be its author's description.
        return self._only([] if set(found) & set(self._fields) else found, "text")

    def _is_text_field(self, position: int) -> bool:
        words = set(name_words(self.names[position].rpartition(".")[2]))
        return bool(words & TEXT_WORDS) and not words & _ABOUT_POSTS and position not in self._objects | self._lists

    def label(self, asked: Column | None, text: int) -> int:
        if asked is not None:
            if (position := find_column(self.names, asked)) == text:
                raise InputError(f"The text and the label cannot both be column {text + 1}. {self._listing()}")
            return position
        free = self._other_than(text, *self._objects)
        if named := self._named(free, "label", LABEL_WORDS):
            rivals = [] if self._is_called(named[0], "label") else [at for at in free if self._is_rival(at)]
            return self._only(sorted({*named, *rivals}), "label")
        filled = [at for at in free if self.values[at].cells and head_word(self.names[at]) != "id"]
        if not filled:
            raise InputError(f"{self.source} has no label column. Add one beside the posts. {self._listing()}")
        repeating = [position for position in filled if self.values[position].categorical]
        varied = [position for position in repeating if len(self.values[position].distinct) > 1]
        return self._only(varied or repeating or filled, "label")

    def _other_than(self, *taken: int) -> list[int]:
        return [position for position in range(len(self.names)) if position not in taken]

    def _is_rival(self, position: int) -> bool:
        """Whether a column such as `sentiment` or `offensive` could as well hold the labels as one called `target`."""
        name, values = self.names[position], self.values[position]
        is_named = head_word(name) in RIVAL_WORDS or (bool(head_word(name)) and meaning(name) is not None)
        return is_named and values.categorical and len(values.distinct) > 1

    def _is_called(self, position: int, word: str) -> bool:
        return name_words(self.names[position]) == [word]

    def _named(self, free: list[int], word: str, synonyms: frozenset[str]) -> list[int]:
        if exact := [position for position in free if self._is_called(position, word)]:
            return exact + [position for position in free if name_words(self.names[position]) == [word, "2"]]
        return [position for position in free if head_word(self.names[position]) in synonyms]

    def _wordiest(self, free: list[int]) -> list[int]:
        """The columns that could hold posts: those with nearly as many words as any."""
        worded = [position for position in free if self.values[position].words]
        varied = [position for position in worded if not self.values[position].categorical] or worded
        most = max((self.values[position].words for position in varied), default=0)
        close = [position for position in varied if self.values[position].words * 3 > most]
        return [position for position in close if self.values[position].words > 1] or close

    def _only(self, candidates: list[int], role: str) -> int:
        if len(candidates) != 1:
            raise InputError(
                f"Cannot tell which column of {self.source} holds the {role}. "
                f"Give its name or number with --{role} ({role}= in Python). {self._listing()}"
            )
        return candidates[0]

    def _listing(self) -> str:
        lines = (
            f"  {number}  {shown(name)}, such as {shown(values.cells[0] if values.cells else '')}"
            for number, (name, values) in enumerate(zip(self.names, self.values, strict=True), 1)
        )
        return "\n".join(["The columns are:", *lines])
