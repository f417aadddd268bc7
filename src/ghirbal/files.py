"""Saving so that nothing is lost: write beside the target, then rename."""

import glob
import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ghirbal.errors import InputError

StrPath = str | os.PathLike[str]


def _beside(target: Path) -> Path:
    target.parent.mkdir(parents=True, exist_ok=True)
    return target.with_name(f".draft-{uuid.uuid4().hex[:8]}-{target.name}")


@contextmanager
def atomic_file(target: StrPath) -> Iterator[Path]:
    """Give a path to write to. It takes the target's name only when the block ends well."""
    target = Path(target).resolve()
    if target.exists() and not target.is_file():
        raise InputError(f"{target} is not a file. Give a file name.")
    draft = _beside(target)
    try:
        yield draft
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def atomic_folder(target: Path) -> Iterator[Path]:
    """Give a folder to fill. It takes the target's place only when the block ends well."""
    from filelock import FileLock

    end_killed_saves(target)
    work = _beside(target)
    (work / "new").mkdir(parents=True)
    try:
        with FileLock(work / "lock"):
            (work / "started").touch()
            yield work / "new"
            if target.exists():
                target.rename(work / "earlier")
            (work / "new").rename(target)
    finally:
        _end_save(work, target)


def _end_save(work: Path, target: Path) -> None:
    if (work / "earlier").exists() and not target.exists():
        (work / "earlier").rename(target)
    shutil.rmtree(work, ignore_errors=True)


def end_killed_saves(target: StrPath) -> None:
    """End the saves whose process was killed. One may have stopped between its two renames, leaving no target."""
    target = Path(target).resolve()
    for started in target.parent.glob(f".draft-????????-{glob.escape(target.name)}/started"):
        from filelock import FileLock

        # A lock that is held times out, which is an OSError too.
        with suppress(OSError):
            with FileLock(started.with_name("lock"), timeout=0):
                pass
            _end_save(started.parent, target)


def write_text(target: StrPath, text: str) -> None:
    with atomic_file(target) as draft:
        draft.write_text(text, encoding="utf-8", errors="backslashreplace")


def drop_unfinished_line(path: Path) -> int:
    """Cut off a last line that a stopped job left without its line break, and count the whole ones."""
    written = path.read_bytes()
    os.truncate(path, written.rfind(b"\n") + 1)
    return written.count(b"\n")


def to_json(value: Any, indent: int | None = 2) -> str:
    """JSON with Arabic left readable and NumPy values made plain."""
    return json.dumps(value, ensure_ascii=False, indent=indent, allow_nan=False, default=lambda array: array.tolist())


def plain_value(value: Any) -> Any:
    """For JSON: an array as a list, and anything else, such as a path, as text."""
    return value.tolist() if hasattr(value, "tolist") else str(value)


def digest(value: Any, sort_keys: bool = False) -> str:
    """A short hash of settings or data, by which saved work is found again. Audits hold these."""
    text = json.dumps(value, ensure_ascii=False, sort_keys=sort_keys, default=plain_value)
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:16]


def _checksums(folder: Path) -> dict[str, dict[str, Any]]:
    return {path.relative_to(folder).as_posix(): _checksum(path) for path in sorted(_files_in(folder))}


def _files_in(folder: Path) -> Iterator[Path]:
    return (path for path in folder.rglob("*") if path.is_file())


def _checksum(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        return {"bytes": path.stat().st_size, "sha256": hashlib.file_digest(file, "sha256").hexdigest()}


@dataclass(frozen=True)
class FolderFormat:
    """A kind of saved folder. Its manifest holds the format version, the details and each file's checksum."""

    what: str
    manifest: str
    version: int
    # Memory-mapped folders are too large to hash at every opening; their sizes are still checked.
    verify_contents: bool = True

    def holds(self, folder: StrPath) -> bool:
        return (Path(folder) / self.manifest).is_file()

    def check_target(self, folder: StrPath) -> None:
        """Refuse a target that holds anything but an earlier save. Call this before long work, too."""
        folder = Path(folder)
        if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
            return
        if not self.holds(folder):
            raise InputError(f"{folder} exists and is not a Ghirbal {self.what}. Choose another folder.")
        known = {self.manifest, *self._read_manifest(folder)["files"]}
        for path in _files_in(folder):
            if (name := path.relative_to(folder).as_posix()) not in known and path.name != ".DS_Store":
                raise InputError(f"{folder} also holds {name}, which would be lost. Move it, or choose another folder.")

    @contextmanager
    def writing(self, folder: StrPath, details: dict[str, Any]) -> Iterator[Path]:
        """Give a draft folder to fill. `details` is read when the block ends, so the block may add to it."""
        folder = Path(folder).resolve()
        self.check_target(folder)
        with atomic_folder(folder) as draft:
            yield draft
            manifest = {"format": self.version, **details, "files": _checksums(draft)}
            (draft / self.manifest).write_text(to_json(manifest), encoding="utf-8")
            # safetensors writes files that only their owner can read, which a service under another user could not.
            for name in manifest["files"]:
                shutil.copymode(draft / self.manifest, draft / name)

    def open(self, folder: StrPath) -> dict[str, Any]:
        """The manifest of a folder that is whole and not from a newer Ghirbal."""
        folder = Path(folder)
        if not folder.exists():
            end_killed_saves(folder)
        if not self.holds(folder):
            raise InputError(f"{folder} is not a Ghirbal {self.what}: it has no {self.manifest}.")
        manifest = self._read_manifest(folder)
        for name, saved in manifest["files"].items():
            path = folder / name
            if not path.is_file():
                raise self.damaged(folder, f"{name} is missing")
            if path.stat().st_size != saved["bytes"] or (self.verify_contents and _checksum(path) != saved):
                raise self.damaged(folder, f"{name} has changed since it was saved")
        return manifest

    def damaged(self, folder: StrPath, cause: str) -> InputError:
        return InputError(f"The {self.what} in {folder} is damaged: {cause}. Restore it from a copy, or make it again.")

    def _read_manifest(self, folder: Path) -> dict[str, Any]:
        try:
            manifest: dict[str, Any] = json.loads((folder / self.manifest).read_bytes())
            newer = manifest["format"] > self.version
            if not newer:
                manifest["files"] = {
                    name: {"bytes": saved["bytes"], "sha256": saved["sha256"]}
                    for name, saved in manifest["files"].items()
                }
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise self.damaged(folder, f"{self.manifest} cannot be read") from error
        if newer:
            raise InputError(
                f"The {self.what} in {folder} has format {manifest['format']}, and this Ghirbal reads up to format "
                f"{self.version}. Upgrade Ghirbal."
            )
        return manifest
