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
from ghirbal.data.cells import Row, cell_text, is_blank, is_number, shown
from ghirbal.data.header import find_named_header
from ghirbal.data.streams import File
from ghirbal.data.table import Table
from ghirbal.errors import InputError
from ghirbal.progress import log

_EXCEL_ROWS = 1_048_576
_EXCEL_CELL_CHARACTERS = 32_767
_EXCEL_DIGITS = 15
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
    return Table.from_grid(file.name, _rows(_sheet_of_posts(file, filled, asked)) if filled else [], asked)


def _sheet_of_posts(file: File, sheets: dict[str, Any], asked: Sequence[str]) -> Any:
    if len(sheets) == 1:
        return next(iter(sheets.values()))
    heads = {name: list(islice(_rows(sheet), 100)) for name, sheet in sheets.items()}
    with_posts = [name for name, head in heads.items() if find_named_header(head, asked) is not None]
    if len(with_posts) != 1:
        raise InputError(
            f"Cannot tell which sheet of {file.name} holds the posts: {', '.join(map(shown, sheets))}. "
            "Save that sheet as a file of its own."
        )
    log.info(f"{file.name} has {len(sheets)} sheets; reading {shown(with_posts[0])}.")
    return sheets[with_posts[0]]


def _rows(sheet: Any) -> Iterator[Row]:
    for row in sheet.iter_rows():
        yield [] if is_blank(row) else list(map(_plain, row))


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
        options = {"constant_memory": True, "tmpdir": scratch, "default_date_format": "yyyy-mm-dd hh:mm:ss"}
        try:
            with Workbook(path, {**options, "remove_timezone": True}) as book:
                sheet = book.add_worksheet()
                for number, row in enumerate(chain([names], rows)):
                    if number == _EXCEL_ROWS:
                        raise InputError(f"A workbook holds at most {_EXCEL_ROWS:,} rows. Write CSV or Parquet.")
                    for position, cell in enumerate(row):
                        _write_cell(sheet, (number, position), cell, is_text[position] or not number)
        except FileCreateError as error:
            raise error.args[0] from None


def _write_cell(sheet: Any, place: tuple[int, int], cell: Any, is_text: bool) -> None:
    text = cell_text(cell)
    if len(text) > _EXCEL_CELL_CHARACTERS:
        raise InputError(
            f"Row {place[0]:,} has a cell of {len(text):,} characters; a workbook holds at most "
            f"{_EXCEL_CELL_CHARACTERS:,}. Write CSV or Parquet."
        )
    if not is_text and isinstance(cell, bool | datetime.date):
        sheet.write(*place, cell)
    elif not is_text and _survives_as_number(cell, text):
        sheet.write_number(*place, float(text))
    elif text.startswith("<r>") and text.endswith("</r>"):
        sheet.write_rich_string(*place, text[0], text[1], text[2:])  # Whole, XlsxWriter would take it for markup.
    elif text:
        sheet.write_string(*place, text.encode(errors="replace").decode())


def _survives_as_number(cell: Any, text: str) -> bool:
    """Long ids, and codes such as 007 or +966, would lose characters as numbers."""
    if isinstance(cell, float):
        return math.isfinite(cell)
    is_plain = is_number(text) and not re.match(r"\+|-?0[0-9]", text) and math.isfinite(float(text))
    return bool(is_plain) and ("." in text or (len(text) <= _EXCEL_DIGITS and "e" not in text.lower()))
