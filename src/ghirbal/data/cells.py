"""Single cells: as text, in messages, and safe from a spreadsheet's formula bar."""

import json
import re
from collections.abc import Sequence
from typing import Any

Row = list[Any]
# A row, after the number of the line where it starts.
Numbered = tuple[int, Row]

is_number = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?").fullmatch

# Apostrophes in front count too, or a post that begins with the escape could not be told from an escaped one.
needs_escape = re.compile(r"'*+(?:[\t\r]|\s*+[-=+@])").match


def may_start_formula(character: str) -> bool:
    return bool(needs_escape(character + "="))


def unescape_formula(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and needs_escape(cell) else cell


def cell_text(cell: Any) -> str:
    """Any cell as a person would type it: nothing for a missing value, and 1 for 1.0."""
    if isinstance(cell, str):
        return cell
    if cell is None or type(cell).__name__ in ("NAType", "NaTType"):
        return ""
    if isinstance(cell, float):
        return "" if cell != cell else str(cell).removesuffix(".0")
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False, default=str)
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    return str(cell)


def encodable(text: str) -> str:
    """Half of an emoji, as a cut-off post in JSON may end with, becomes its escape."""
    return text.encode(errors="backslashreplace").decode()


def is_blank(row: Row) -> bool:
    return not any(cell_text(cell).strip() for cell in row)


def by_line(lines: Sequence[int], most: int = 10) -> str:
    """Where some rows are, for a message."""
    listed = ", ".join(map(str, lines[:most])) + (f" and {len(lines) - most:,} more" if len(lines) > most else "")
    return f"line {listed}" if len(lines) == 1 else f"lines {listed}"


def shown(cell: str, length: int = 50) -> str:
    """A cell for a message: short, quoted, and without control characters."""
    return repr(cell if len(cell) <= length else cell[:length] + "…")
