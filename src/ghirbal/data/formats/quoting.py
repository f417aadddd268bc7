"""Columns as the UTF-8 lines of CSV or TSV. The work on each character is in a kernel, so threads can share it."""

import math
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ghirbal.data.cells import cell_text, is_number, may_start_formula, needs_escape
from ghirbal.jit import kernel
from ghirbal.text.packed import CodePoints, Offsets, Packed, pack

_TAB, _LINE_FEED, _RETURN, _QUOTE, _APOSTROPHE, _COMMA, _SEMICOLON, _BACKSLASH, _U = b"\t\n\r\"',;\\u"
_HEX_DIGITS = np.frombuffer(b"0123456789abcdef", np.uint8)
# Fewer characters are written sooner than the kernel is compiled.
_WORTH_COMPILING = 100_000


def delimited_lines(
    columns: Sequence[Sequence[Any]], is_text: Sequence[bool], delimiter: str, all_quoted: bool = False
) -> bytes:
    """Cells of a column that `is_text` stay text even where they look like numbers."""
    cells, rows = list(chain.from_iterable(map(_texts, columns, is_text, strict=True))), len(columns[0])
    packed, escaped = pack(cells), np.zeros(len(cells), bool)
    for at in _formula_like(packed):
        escaped[at] = needs_escape(cells[at]) and (is_text[at // rows] or not is_number(cells[at]))
    # At worst a character becomes six bytes, and a cell gains an apostrophe, two quotes and a separator.
    out = np.empty(6 * len(packed.characters) + 4 * len(cells), np.uint8)
    write = _write if len(packed.characters) > _WORTH_COMPILING else _write.py_func  # type: ignore[attr-defined]
    return out[: write(*packed, escaped, rows, ord(delimiter), all_quoted, out)].tobytes()


def _texts(cells: Sequence[Any], is_text: bool) -> Sequence[str]:
    """A column at a time, since most columns need no look at each cell."""
    types = set(map(type, cells))
    if types == {float} and not is_text and math.isfinite(sum(cells)):
        return list(map(repr, cells))
    return cells if types == {str} else list(map(cell_text, cells))


def _formula_like(cells: Packed) -> list[int]:
    filled = np.flatnonzero(np.diff(cells.offsets))
    firsts = cells.characters[cells.offsets[filled]]
    doubtful = [first for first in np.unique(firsts).tolist() if may_start_formula(chr(first))]
    return list(filled[np.isin(firsts, doubtful)].tolist())


@kernel
def _write(
    characters: CodePoints,
    offsets: Offsets,
    escaped: NDArray[np.bool_],
    rows: int,
    delimiter: int,
    all_quoted: bool,
    out: NDArray[np.uint8],
) -> int:
    """The cells lie column after column. Gives the number of bytes written."""
    size, quoted = 0, np.zeros(len(escaped), np.bool_)
    for row in range(rows):
        has_break = has_delimiter = False
        for cell in range(row, len(escaped), rows):
            for code in characters[offsets[cell] : offsets[cell + 1]]:
                # Spreadsheets split at any of these separators, whichever one the file uses.
                if code <= _SEMICOLON and code in (_TAB, _LINE_FEED, _RETURN, _QUOTE, _COMMA, _SEMICOLON):
                    quoted[cell] = True
                    has_break |= code in (_LINE_FEED, _RETURN)
                    has_delimiter |= code == delimiter
        # With every cell quoted, a row cannot be taken for an empty line, or for whole rows with stray quotes.
        is_empty = len(escaped) == rows and offsets[row] == offsets[row + 1]
        if all_quoted or is_empty or (has_delimiter and (has_break or delimiter == _TAB)):
            quoted[row::rows] = True
        for cell in range(row, len(escaped), rows):
            if quoted[cell]:
                out[size], size = _QUOTE, size + 1
            if escaped[cell]:
                out[size], size = _APOSTROPHE, size + 1
            for code in characters[offsets[cell] : offsets[cell + 1]]:
                if code < 0x80:
                    out[size] = out[size + 1] = code
                    size += 2 if code == _QUOTE else 1
                elif code < 0x800:
                    out[size], out[size + 1], size = 0xC0 | code >> 6, 0x80 | code & 0x3F, size + 2
                elif 0xD800 <= code < 0xE000:  # Half of an emoji becomes its escape.
                    out[size], out[size + 1], size = _BACKSLASH, _U, size + 2
                    for shift in (12, 8, 4, 0):
                        out[size], size = _HEX_DIGITS[code >> shift & 0xF], size + 1
                else:
                    out[size], size = 0xE0 | code >> 12 if code < 0x10000 else 0xF0 | code >> 18, size + 1
                    for shift in range(6 if code < 0x10000 else 12, -1, -6):
                        out[size], size = 0x80 | code >> shift & 0x3F, size + 1
            if quoted[cell]:
                out[size], size = _QUOTE, size + 1
            out[size], size = delimiter, size + 1
        out[size - 1] = _LINE_FEED
    return size
