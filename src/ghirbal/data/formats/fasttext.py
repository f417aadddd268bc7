"""fastText's training files: a post a line, with `__label__NAME` before or after it."""

import re
from collections.abc import Iterable, Iterator, Sequence

from ghirbal.data.cells import Numbered

_PREFIX = "__label__"
_LABEL = re.compile(rf"(?<![^\s,]){_PREFIX}([^\s,]+)(?:\s*,)?\s*")


def is_labelled(lines: Sequence[str]) -> bool:
    return bool(lines and _LABEL.search(lines[0])) and sum(_PREFIX in line for line in lines) * 2 > len(lines)


def rows(lines: Iterable[str]) -> Iterator[Numbered]:
    """The labels, as a list with commas, and the post."""
    for number, line in enumerate(lines, 1):
        if not line.isspace():
            yield number, [",".join(sorted(set(_LABEL.findall(line)))), _LABEL.sub("", line).strip()]
