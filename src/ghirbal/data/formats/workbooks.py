"""Workbooks: read through calamine, written through XlsxWriter."""

import datetime
import math
import re
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from ghirbal.data import limits
from ghirbal.data.cells import Row, cell_text, encodable, is_blank, is_number, shown
from ghirbal.data.formats.header import find_named_header
from ghirbal.data.formats.streams import File
from ghirbal.data.formats.table import Table
from ghirbal.errors import InputError
from ghirbal.progress import log

_EXCEL_ROWS = 1_048_576
_EXCEL_CELL_CHARACTERS = 32_767
_EXCEL_DIGITS = 15
_EXCEL_EPOCH = datetime.date(1900, 3, 1)  # Before it, Excel's calendar has a day too many.
_TIME_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})([0-9]{1,9})"[^<>/]*>')


def workbook_table(file: File, asked: Sequence[str]) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        _check_size(file)
        with file.path.open("rb") as content:
            book = CalamineWorkbook.from_filelike(content)
        sheets = {
            about.name: book.get_sheet_by_name(about.name, load_merged_cells=False)
            for about in book.sheets_metadata
            if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
        }
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError) as error:
        raise InputError(
            f"{file.name} cannot be read as a workbook ({error}). If it is an archive, unpack it; "
            "otherwise save it again, without a password or cells far from the table."
        ) from error
    filled = {name: sheet for name, sheet in sheets.items() if sheet.height}
    if not filled:
        return Table.from_grid(file.name, [], asked)
    return Table.from_grid(file.name, enumerate(_rows(file, _sheet_of_posts(file, filled, asked)), 1), asked)


def _sheet_of_posts(file: File, sheets: dict[str, Any], asked: Sequence[str]) -> Any:
    if len(sheets) == 1:
        return next(iter(sheets.values()))
    heads = {name: list(islice(_rows(file, sheet), 100)) for name, sheet in sheets.items()}
    with_posts = [name for name, head in heads.items() if find_named_header(head, asked) is not None]
    if len(with_posts) != 1:
        raise InputError(
            f"Cannot tell which sheet of {file.name} holds the posts: {', '.join(map(shown, sheets))}. "
            "Save that sheet as a file of its own."
        )
    log.info(f"{file.name} has {len(sheets)} sheets; reading {shown(with_posts[0])}.")
    return sheets[with_posts[0]]


def _rows(file: File, sheet: Any) -> Iterator[Row]:
    number = 1
    try:
        for row in sheet.iter_rows():
            yield [] if is_blank(row) else list(map(_plain, row))
            number += 1
    except BaseException as error:
        # A panic in calamine is no Exception, and its class cannot be imported.
        if not isinstance(error, OverflowError | ValueError) and type(error).__name__ != "PanicException":
            raise
        raise InputError(
            f"Row {number:,} of {file.name} has a date or duration that is out of range. Format that cell as a number."
        ) from error


def _plain(cell: Any) -> Any:
    """A workbook holds whole numbers as fractions, and no cell as an empty one."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**63:
        return int(cell)
    return None if cell == "" else cell


def _check_size(file: File) -> None:
    """calamine holds a sheet's whole rectangle in memory, however few of its cells are filled."""
    limits.check_unstreamed(file.name, file.path.stat().st_size)
    if not zipfile.is_zipfile(file.path):
        return
    with zipfile.ZipFile(file.path) as archive:
        size = sum(member.file_size for member in archive.infolist())
        limits.check_expansion(file.name, file.path.stat().st_size, size)
        limits.check_unstreamed(file.name, size)
        for name in archive.namelist():
            with archive.open(name) as member:
                if "worksheets/" in name and (cells := _rectangle(member)) > limits.MAX_SHEET_CELLS:
                    raise InputError(
                        f"A sheet of {file.name} spans {cells:,} cells; the limit is {limits.MAX_SHEET_CELLS:,}. "
                        "Delete any cell far from the table, or save it as CSV."
                    )


def _rectangle(sheet: IO[bytes]) -> int:
    columns: set[bytes] = set()
    height, tail = 0, b""
    for block in iter(partial(sheet.read, 1 << 20), b""):
        if cells := _FILLED_CELL.findall(tail + block):
            letters, numbers = zip(*cells, strict=True)
            columns.update(letters)
            height = max(height, *map(int, numbers))
        tail = block[-200:]
    widths = (sum((letter - 64) * 26**place for place, letter in enumerate(column[::-1])) for column in columns)
    return height * max(widths, default=0)


def write_workbook(path: Path, names: list[str], rows: Iterable[Row], is_text: list[bool]) -> None:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    with tempfile.TemporaryDirectory(prefix=".", dir=path.parent) as scratch:
        try:
            with Workbook(path, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}) as book:
                sheet = book.add_worksheet()
                formats = {kind: book.add_format({"num_format": code}) for kind, code in _TIME_FORMATS.items()}
                for number, row in enumerate(chain([names], rows)):
                    if number == _EXCEL_ROWS:
                        raise InputError(f"A workbook holds at most {_EXCEL_ROWS:,} rows. Write CSV or Parquet.")
                    for position, cell in enumerate(row):
                        if _write_cell(sheet, (number, position), cell, is_text[position] or not number, formats):
                            raise InputError(
                                f"Row {number:,} has a cell that is too long: a workbook holds at most "
                                f"{_EXCEL_CELL_CHARACTERS:,} characters, and an emoji counts as two. Write CSV."
                            )
        except FileCreateError as error:
            raise error.args[0] from None


def _write_cell(sheet: Any, place: tuple[int, int], cell: Any, is_text: bool, formats: dict[Any, Any]) -> bool:
    """True if the cell does not fit. What a workbook's own types would change is written as text."""
    text = encodable(cell_text(cell))
    if len(text.encode("utf-16-le")) > 2 * _EXCEL_CELL_CHARACTERS:
        return True
    if not is_text and isinstance(cell, bool):
        return bool(sheet.write_boolean(*place, cell))
    if not is_text and type(cell) in formats and _survives_as_time(cell):
        return bool(sheet.write_datetime(*place, cell, formats[type(cell)]))
    if not is_text and _survives_as_number(cell, text):
        return bool(sheet.write_number(*place, float(text)))
    if text.startswith("<r>") and text.endswith("</r>"):  # Whole, XlsxWriter would take it for markup.
        return bool(sheet.write_rich_string(*place, text[0], text[1], text[2:]))
    return bool(text and sheet.write_string(*place, text))


def _survives_as_time(cell: Any) -> bool:
    """A workbook has no time zones, microseconds, early dates or negative durations."""
    if isinstance(cell, datetime.timedelta):
        return 0 <= cell.days < 1_000_000 and not cell.microseconds % 1000
    is_early = isinstance(cell, datetime.date) and cell.toordinal() < _EXCEL_EPOCH.toordinal()
    return not (is_early or getattr(cell, "tzinfo", None) or getattr(cell, "microsecond", 0) % 1000)


def _survives_as_number(cell: Any, text: str) -> bool:
    """Long ids, and codes such as 007, 1.10 or +966, would lose characters as numbers."""
    if isinstance(cell, float):
        return math.isfinite(cell) and float(f"{cell:.16G}") == cell
    is_short = is_number(text) and sum(map(str.isdigit, text)) <= _EXCEL_DIGITS and "e" not in text
    return bool(is_short) and cell_text(float(text) + 0) == text
