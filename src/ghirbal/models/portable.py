"""Sending a model to a worker that shares no disk with this machine."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ghirbal.models.model import Model
from ghirbal.models.registry import load
from ghirbal.models.rules.rules import Rules


@dataclass
class Portable:
    """A model that travels as the files of its folder. Nothing is copied until it does travel."""

    model: Model
    # A network reads its files when it is first used, so they must last as long as it does.
    folder: TemporaryDirectory[str] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        if not self.model.estimator.is_own:
            return Portable, (self.model,)
        with TemporaryDirectory() as folder:
            self.model.save(folder)
            paths = (path for path in Path(folder).rglob("*") if path.is_file())
            files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
        return _arrive, (files, self.model.estimator.is_exact, self.model.rules)


def _arrive(files: dict[str, bytes], exact: bool, rules: Rules | None) -> Portable:
    folder = TemporaryDirectory(prefix="ghirbal-model-")
    for name, content in files.items():
        Path(folder.name, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder.name, name).write_bytes(content)
    model = load(folder.name).with_rules(rules)
    return Portable(model.exact() if exact else model, folder)
