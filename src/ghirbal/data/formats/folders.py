"""A folder of files as one table, with every column of any file and a last one that names each row's file."""

import logging
import os
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ghirbal.data import limits
from ghirbal.data.cells import Row
from ghirbal.data.formats.opening import NoRows, open_unlabelled
from ghirbal.data.formats.table import Schema
from ghirbal.data.names import Column, distinct_names
from ghirbal.errors import InputError
from ghirbal.progress import log


def files_in(folder: Path) -> list[Path]:
    """At any depth, by name; without hidden files, Excel's locks, or the work of a job that was stopped."""

    def fail(error: OSError) -> None:
        raise error

    files: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=fail, followlinks=True):
        folders[:] = [name for name in folders if not name.startswith(".") and not name.endswith(".ghirbal-work")]
        if loops := [name for name in folders if Path(parent).resolve().is_relative_to(Path(parent, name).resolve())]:
            raise InputError(f"{Path(parent, loops[0])} links to a folder that holds it. Remove the link.")
        files += (Path(parent, name) for name in names if not name.startswith((".", "~$")))
    return sorted(files)


@dataclass(frozen=True)
class Folder:
    path: Path
    text: Column | None
    encoding: str | None
    # Those that have rows.
    files: list[Path]
    names: list[str]
    text_at: int
    is_lines: bool
    schema: Schema

    @classmethod
    def survey(cls, path: Path, text: Column | None, encoding: str | None) -> Folder:
        """Opens every file, so that one that cannot be read stops a job before its work and not after."""
        files, columns, text_name, is_lines = list[Path](), dict[str, str](), "", True
        types: dict[str, set[Any]] = {}
        for file in files_in(path):
            try:
                with _quietly(), open_unlabelled(file, text, encoding) as (table, text_at):
                    text_name = text_name or table.names[text_at]
                    for own, name in zip(table.names, _renamed(table.names, text_at, text_name), strict=True):
                        types.setdefault(columns.setdefault(name.casefold(), name), set()).add(
                            table.schema.types.get(own)
                        )
            except NoRows:
                continue
            limits.check_columns(str(path), len(columns))
            files += [file] if table.head else []
            is_lines &= table.is_lines
        if not columns:
            raise InputError(f"The folder {path} has no file with posts.")
        names = distinct_names([*columns.values(), "file"])
        agreed = {name: kinds.pop() for name, kinds in types.items() if len(kinds) == 1 and None not in kinds}
        return cls(path, text, encoding, files, names, names.index(text_name), is_lines, Schema(agreed))

    def rows(self) -> Generator[Row]:
        for file in self.files:
            with open_unlabelled(file, self.text, self.encoding) as (table, text_at):
                own = _renamed(table.names, text_at, self.names[self.text_at])
                place = {name.casefold(): at for at, name in enumerate(own)}
                # A column that this file lacks takes the None that is put after its cells.
                places = [*(place.get(name.casefold(), -2) for name in self.names[:-1]), -1]
                more = [None, file.relative_to(self.path).as_posix()]
                yield from (list(map((row + more).__getitem__, places)) for row in table.rows(text_at))


def _renamed(names: list[str], text_at: int, text_name: str) -> list[str]:
    """All the files' posts go in one column, whatever each file calls it."""
    others = distinct_names([text_name, *names[:text_at], *names[text_at + 1 :]])[1:]
    return [*others[:text_at], text_name, *others[text_at:]]


@contextmanager
def _quietly() -> Iterator[None]:
    """Notes on a file are given when its rows are read."""
    log.addFilter(silence := logging.Filter("nothing"))
    try:
        yield
    finally:
        log.removeFilter(silence)
