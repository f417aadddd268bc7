"""What a study has already worked out, kept so that nothing is trained twice and a stopped study resumes."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load, save

from ghirbal import __version__
from ghirbal.files import StrPath, atomic_file, digest
from ghirbal.progress import log

Arrays = dict[str, NDArray[Any]]

_FOLDER = "ghirbal-progress"


def key_of(*parts: Any) -> str:
    return digest([__version__, *parts], sort_keys=True)


def stamped(setting: Any) -> Any:
    """A setting, with the time of change of any folder that it names: new vectors or a new encoder are new work."""
    if isinstance(setting, dict):
        return {name: stamped(value) for name, value in setting.items() if name != "checkpoints"}
    if isinstance(setting, list | tuple):
        return list(map(stamped, setting))
    if isinstance(setting, str) and "," in setting:
        return stamped(setting.split(","))
    if hasattr(setting, "predict_proba"):
        return [os.getpid(), id(setting)]
    if isinstance(setting, str | Path) and 0 < len(str(setting)) < 256 and Path(setting).is_dir():
        return [str(setting), max((path.stat().st_mtime_ns for path in Path(setting).iterdir()), default=0)]
    return setting


class Store:
    """With no folder, results last as long as the store does."""

    def __init__(self, folder: StrPath | None = None) -> None:
        self.folder = None if folder is None else Path(folder) / _FOLDER
        self._held: dict[str, Arrays] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker on another machine cannot see the folder, so it gets an empty store of its own."""
        return Store, ()

    def get(self, key: str) -> Arrays | None:
        if self.folder is None or not self._path(key).exists():
            return self._held.get(key)
        try:
            return load(self._path(key).read_bytes())
        except SafetensorError:
            log.warning(f"{self._path(key)} is damaged, so that part is done again.")
            return None

    def recall(self, key: str, work: Callable[[], Arrays]) -> Arrays:
        if (arrays := self.get(key)) is not None:
            return arrays
        arrays = {name: np.ascontiguousarray(array) for name, array in work().items()}
        if self.folder is None:
            self._held[key] = arrays
        else:
            with atomic_file(self._path(key)) as draft:
                draft.write_bytes(save(arrays))
        return arrays

    @contextmanager
    def checkpoints(self) -> Iterator[Path | None]:
        """A folder for a network in training, which goes once that has ended well."""
        folder = self.folder and self.folder / "checkpoints"
        yield folder
        if folder:
            shutil.rmtree(folder, ignore_errors=True)

    def _path(self, key: str) -> Path:
        return Path(self.folder or "") / f"{key}.safetensors"
