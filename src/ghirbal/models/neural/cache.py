"""What is made once from a model and kept in the user's cache folder. Any of it may be deleted at any time."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from platformdirs import user_cache_path

from ghirbal import __version__
from ghirbal.errors import InputError
from ghirbal.files import FolderFormat

Made = TypeVar("Made")

_ENTRY = FolderFormat("conversion", "conversion.json", version=1)
# Raise this when what an entry holds changes.
_LAYOUT = 2
_MAX_BYTES = 4_000_000_000


def cached(name: str, write: Callable[[Path], None], read: Callable[[Path], Made]) -> Made:
    """Read the entry of that name, writing it first if it is missing or damaged."""
    entry = user_cache_path("ghirbal") / "conversions" / f"{__version__}-{_LAYOUT}-{name}"
    try:
        if not _is_whole(entry):
            shutil.rmtree(entry, ignore_errors=True)
            with _ENTRY.writing(entry, {}) as draft:
                write(draft)
            _drop_least_used(entry)
        with suppress(OSError):
            entry.touch()
        return read(entry)
    except OSError:
        # A read-only or full cache, or a race with another process, costs only time.
        with TemporaryDirectory() as scratch:
            write(Path(scratch))
            return read(Path(scratch))


def _is_whole(entry: Path) -> bool:
    try:
        _ENTRY.open(entry)
    except InputError:
        return False
    return True


def _drop_least_used(newest: Path) -> None:
    total = 0
    for entry in sorted(newest.parent.glob("[!.]*"), key=lambda entry: -entry.stat().st_mtime):
        total += sum(path.stat().st_size for path in entry.iterdir())
        if total > _MAX_BYTES and entry != newest:
            shutil.rmtree(entry, ignore_errors=True)
