"""Edits to a raw text, and the drafts that they make."""

from collections.abc import Iterable
from typing import NamedTuple


class Edit(NamedTuple):
    """Put `replacement` in place of `text[start:end]`. Places always refer to the unedited text."""

    start: int
    end: int
    replacement: str
    kind: str = ""

    def shifted(self, by: int) -> Edit:
        return Edit(self.start + by, self.end + by, self.replacement, self.kind)

    def overlaps(self, other: Edit) -> bool:
        return self.start < other.end and other.start < self.end


class Draft(NamedTuple):
    """An edited text, with the edits that made it in the order in which they were made."""

    text: str
    edits: tuple[Edit, ...] = ()

    def place(self, position: int) -> int:
        """Where a position in the unedited text stands now: after anything that was inserted there."""
        moved = position
        for start, end, replacement, _ in self.edits:
            if end <= position:
                moved += len(replacement) - end + start
        return moved

    def plus(self, edit: Edit) -> Draft:
        """The edit must not overlap an earlier one."""
        start = self.place(edit.start)
        text = self.text[:start] + edit.replacement + self.text[start + edit.end - edit.start :]
        return Draft(text, (*self.edits, edit))


def apply_edits(text: str, edits: Iterable[Edit], start: int = 0, end: int | None = None) -> str:
    """`text[start:end]` after edits that lie inside it and do not overlap."""
    pieces = []
    for edit in sorted(edits, key=lambda edit: edit[:2]):
        pieces += [text[start : edit.start], edit.replacement]
        start = edit.end
    return "".join(pieces) + text[start:end]
