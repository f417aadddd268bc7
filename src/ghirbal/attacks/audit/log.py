"""An audit's folder: its settings in `audit.json`, and a line of `examples.jsonl` for each finished example."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import fields
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ghirbal.attacks.audit.example import FORMAT, OUTCOMES, Example
from ghirbal.attacks.audit.results import Audit
from ghirbal.disguises.edits import Edit
from ghirbal.errors import InputError
from ghirbal.files import StrPath, drop_unfinished_line, to_json, write_text
from ghirbal.models import MODEL_FOLDER
from ghirbal.progress import log

SETTINGS, EXAMPLES = "audit.json", "examples.jsonl"
_LOCK = ".lock"
_OUTPUTS = (EXAMPLES, "report.json", "report.html")
# These follow from the model and the data, and earlier logs lack them.
_FOLLOWING = ("defended", "trainable", "seen")
_FIELDS = frozenset(field.name for field in fields(Example))
# Some programs end a line at these, and JSON leaves them bare.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def open_audit(folder: StrPath) -> Audit:
    """A saved audit, finished or not, from its folder or its `examples.jsonl`."""
    folder = Path(folder).parent if Path(folder).name == EXAMPLES else Path(folder)
    settings = _read_settings(folder)
    return Audit(settings, in_order(_read_examples(folder / EXAMPLES, settings), settings))


def in_order(examples: list[Example], settings: dict[str, Any]) -> list[Example]:
    """By attack, then by post, each once."""
    order = {name: position for position, name in enumerate(settings["attacks"])}
    keyed = {(order[example.attack], example.id): example for example in examples}
    return [keyed[key] for key in sorted(keyed)]


@contextmanager
def appending(
    folder: Path, settings: dict[str, Any], overwrite: bool
) -> Iterator[tuple[list[Example], Callable[[Example], object]]]:
    """Give the examples that an earlier run of this audit finished, and a function that logs one more."""
    with _alone_in(folder):
        _claim(folder, settings, overwrite)
        path = folder / EXAMPLES
        done = _read_examples(path, settings)
        if done:
            log.info(f"Resuming: {len(done):,} examples in {path} are done.")
        with path.open("a", encoding="utf-8", errors="backslashreplace", newline="\n", buffering=1) as file:
            drop_unfinished_line(path)
            yield done, lambda example: file.write(to_json(vars(example), indent=None).translate(_LINE_BREAKS) + "\n")


@contextmanager
def _alone_in(folder: Path) -> Iterator[None]:
    if folder.is_file() or MODEL_FOLDER.holds(folder):
        raise InputError(f"{folder} is a {'file' if folder.is_file() else 'model'}. Choose a folder for the audit.")
    try:
        held = FileLock(folder / _LOCK).acquire(timeout=0)
    except Timeout:
        raise InputError(f"Another audit is writing in {folder}. Wait for it, or choose another folder.") from None
    with held:
        try:
            yield
        finally:
            with suppress(OSError):
                (folder / _LOCK).unlink()


def _claim(folder: Path, settings: dict[str, Any], overwrite: bool) -> None:
    if not (folder / SETTINGS).exists():
        if taken := [name for name in _OUTPUTS if (folder / name).exists()]:
            raise InputError(f"{folder} is not an audit, and its {taken[0]} would be lost. Choose another folder.")
    elif changed := _differences(_read_settings(folder), settings):
        if not overwrite:
            raise InputError(
                f"{folder} holds an audit that differs in: {', '.join(changed)}. "
                "Choose another folder, or replace that audit with --overwrite."
            )
    elif not overwrite:
        return
    for name in _OUTPUTS:
        (folder / name).unlink(missing_ok=True)
    write_text(folder / SETTINGS, to_json({"format": FORMAT, "settings": settings}))


def _differences(saved: dict[str, Any], settings: dict[str, Any]) -> list[str]:
    return [name for name, value in settings.items() if saved.get(name) != value and name not in _FOLLOWING]


def _read_settings(folder: Path) -> dict[str, Any]:
    path = folder / SETTINGS
    if not path.is_file():
        raise InputError(f"{folder} is not a Ghirbal audit: it has no {SETTINGS}.")
    try:
        saved = json.loads(path.read_bytes())
        newer = saved["format"] > FORMAT
        settings: dict[str, Any] = {} if newer else saved["settings"] | {"attacks": dict(saved["settings"]["attacks"])}
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is damaged, or is not from a Ghirbal audit. Choose another folder.") from error
    if newer:
        raise InputError(
            f"{path} has format {saved['format']}, and this Ghirbal reads up to {FORMAT}. Upgrade Ghirbal."
        )
    return settings


def _read_examples(path: Path, settings: dict[str, Any]) -> list[Example]:
    """A last line without its line break was cut off while being written, and is left out."""
    examples = []
    for number, line in enumerate(path.read_bytes().split(b"\n")[:-1] if path.exists() else [], 1):
        try:
            examples += [_example(json.loads(line), settings)] if line.strip() else []
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(f"Line {number} of {path} is damaged. Delete it, and the audit will redo it.") from error
    return examples


def _example(line: dict[str, Any], settings: dict[str, Any]) -> Example:
    if line["attack"] not in settings["attacks"] or line["outcome"] not in OUTCOMES:
        raise ValueError("not an example of this audit")
    known = {name: value for name, value in line.items() if name in _FIELDS}
    known["changes"] = tuple(Edit(*change) for change in line["changes"])
    known["categories"] = tuple(line.get("categories", ()))
    return Example(**known)
