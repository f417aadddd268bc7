"""What is made once from a model and kept in the user's cache folder. Any of it may be deleted at any time."""

import shutil
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock
from platformdirs import user_cache_path

from ghirbal import __version__
from ghirbal.errors import InputError
from ghirbal.files import FolderFormat

_ENTRY = FolderFormat("conversion", "conversion.json", version=1)
# Raise this when what an entry holds changes.
_LAYOUT = 2
_MAX_BYTES = 4_000_000_000


def cached[Made](name: str, write: Callable[[Path], None], read: Callable[[Path], Made]) -> Made:
    """Read the entry of that name, writing it first if it is missing or damaged."""
    entry = user_cache_path("ghirbal") / "conversions" / f"{__version__}-{_LAYOUT}-{name}"
    try:
        entry.parent.mkdir(parents=True, exist_ok=True)
        # Workers that start together convert once.
        with FileLock(entry.with_name(f".{entry.name}.lock")):
            _ensure(entry, write)
            return read(entry)
    except OSError:
        # A read-only or full cache costs only time.
        with TemporaryDirectory() as scratch:
            write(Path(scratch))
            return read(Path(scratch))


def _ensure(entry: Path, write: Callable[[Path], None]) -> None:
    try:
        _ENTRY.open(entry)
    except InputError:
        shutil.rmtree(entry, ignore_errors=True)
    else:
        entry.touch()
        return
    with _ENTRY.writing(entry, {}) as draft:
        write(draft)
    _drop_least_used(entry)


def _drop_least_used(newest: Path) -> None:
    total = 0
    for entry in sorted(newest.parent.glob("[!.]*"), key=lambda entry: -entry.stat().st_mtime):
        total += sum(path.stat().st_size for path in entry.iterdir())
        if total > _MAX_BYTES and entry != newest:
            shutil.rmtree(entry, ignore_errors=True)
