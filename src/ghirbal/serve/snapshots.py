"""Private copies of the model and rules, so that every process opens the same ones, whatever happens to the files."""

import os
import shutil
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp

from ghirbal.errors import InputError
from ghirbal.models import MODEL_FOLDER
from ghirbal.serve.classifier import Classifier, ModelAddress
from ghirbal.serve.limits import Limits

Stamp = tuple[tuple[str, int, int, int], ...]


class Snapshots:
    def __init__(self, source: ModelAddress, folder: Path, limits: Limits) -> None:
        self._source, self._folder, self._limits = source, folder, limits
        model = Path(source.model).expanduser()
        self._model = model if source.model and model.is_dir() else None
        self._rules = Path(source.rules).expanduser() if source.rules else None
        self._kept: list[Path] = []

    def stamp(self) -> Stamp:
        """It differs once any of the files has changed."""
        walked = self._model.walk() if self._model else ()
        paths = [folder / name for folder, _, names in walked for name in names] + [self._rules] * bool(self._rules)
        stats = ((str(path), path.stat()) for path in paths if path and path.exists())
        return tuple(sorted((name, stat.st_ino, stat.st_size, stat.st_mtime_ns) for name, stat in stats))

    def open(self) -> Classifier:
        """The files as they are now."""
        self._folder.mkdir(0o700, parents=True, exist_ok=True)
        copy = Path(mkdtemp(dir=self._folder))
        try:
            classifier = Classifier(self._copied(copy), self._limits)
        except Exception as error:
            shutil.rmtree(copy, ignore_errors=True)
            if not isinstance(error, InputError):
                raise
            message = str(error).replace(str(copy / "rules.toml"), str(self._rules))
            raise InputError(message.replace(str(copy / "model"), str(self._model))) from error
        # Requests that began with the model before still need its files.
        self._kept.append(copy)
        if len(self._kept) > 2:
            shutil.rmtree(self._kept.pop(0), ignore_errors=True)
        return classifier

    def touch(self) -> None:
        """Systems delete temporary files that lie unused for days."""
        for path in (self._folder, *self._folder.rglob("*")):
            os.utime(path)

    def _copied(self, copy: Path) -> ModelAddress:
        address = replace(self._source, name=Path(self._source.model).resolve().name)
        if self._model and not self._model.is_dir():
            # Its name would now be taken for the ready-made model's, or for one to download.
            raise InputError(f"The folder {self._model} is gone.")
        if self._model and MODEL_FOLDER.holds(self._model):
            address = replace(address, model=str(shutil.copytree(self._model, copy / "model")))
        if self._rules and self._rules.is_file():
            address = replace(address, rules=str(shutil.copyfile(self._rules, copy / "rules.toml")))
        return address
