"""The stated limits on files."""

from ghirbal.errors import InputError

MAX_ROW_BYTES = 8_000_000
MAX_COLUMNS = 2_000

# A labelled file is held in memory. Files that are only scored or cleaned are streamed, and may have any size.
MAX_LOADED_ROWS = 5_000_000
MAX_LOADED_CHARACTERS = 1_000_000_000

# Workbooks and JSON arrays can only be parsed whole.
MAX_UNSTREAMED_BYTES = 1_000_000_000
MAX_SHEET_CELLS = 30_000_000

# Real posts compress about five times.
MAX_EXPANSION = 200
FREELY_EXPANDED_BYTES = 50_000_000


def check_expansion(name: str, packed: int, unpacked: int) -> None:
    if unpacked > max(FREELY_EXPANDED_BYTES, MAX_EXPANSION * packed):
        raise InputError(
            f"{name} decompresses to over {MAX_EXPANSION} times its size, which is the limit for more than "
            f"{FREELY_EXPANDED_BYTES:,} bytes. If you trust it, save it uncompressed."
        )


def check_unstreamed(name: str, size: int) -> None:
    if size > MAX_UNSTREAMED_BYTES:
        raise InputError(
            f"{name} holds {size:,} bytes; the limit for its format is {MAX_UNSTREAMED_BYTES:,}. "
            "Save it as CSV or JSON Lines."
        )


def check_columns(name: str, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(f"{name} has {columns:,} columns; the limit is {MAX_COLUMNS:,}. Remove those you do not need.")


def check_loaded(name: str, rows: int, characters: int) -> None:
    if rows > MAX_LOADED_ROWS or characters > MAX_LOADED_CHARACTERS:
        raise InputError(
            f"{name} is past the limit for labelled data, {MAX_LOADED_ROWS:,} rows or "
            f"{MAX_LOADED_CHARACTERS:,} characters. Use a sample of it."
        )


def row_too_long(name: str) -> InputError:
    return InputError(
        f"A row of {name} is over the limit of {MAX_ROW_BYTES:,} bytes. Look for an unclosed quote, or split it up."
    )
