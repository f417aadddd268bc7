"""A trained classifier's files, and the ways to run them, each made when first needed."""

import json
import shutil
import weakref
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Self

import ctranslate2
from tokenizers import Tokenizer

from ghirbal.errors import InputError
from ghirbal.estimators.neural.pieces import Frame, Pieces, Window
from ghirbal.estimators.scores import Scores
from ghirbal.estimators.transformer.cache import cached
from ghirbal.estimators.transformer.fast.engine import open_engine
from ghirbal.estimators.transformer.hub import digest_of, model_files
from ghirbal.estimators.transformer.multilabel import Sigmoids
from ghirbal.files import to_json

if TYPE_CHECKING:
    from ghirbal.estimators.transformer.reference import Reference


def _has_gpu() -> bool:
    # Asking torch first would cost every CPU user its import.
    if not ctranslate2.get_cuda_device_count():
        return False
    import torch

    return torch.cuda.is_available()


class SavedNetwork:
    """Never changes: training makes a new one. So copies of a model share it."""

    def __init__(self, folder: Path, digest: str | None = None) -> None:
        self._folder = folder.resolve()
        self.digest = digest or digest_of(folder)
        self.labels, self.sigmoids, self._pieces = cached(f"{self.digest}-text", self._write_text_side, _read_text_side)

    @classmethod
    def of(cls, trained: Reference) -> Self:
        """Its files lie in a temporary folder for as long as the network lives."""
        from ghirbal.estimators.transformer.loading import save_pretrained

        with ExitStack() as cleanup:
            folder = Path(cleanup.enter_context(TemporaryDirectory(prefix="ghirbal-")))
            save_pretrained(folder, trained.module, trained.tokenizer)
            network = cls(folder)
            weakref.finalize(network, cleanup.pop_all().close)
        return network

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    @property
    def pieces(self) -> Pieces:
        return self._pieces or self.reference.pieces

    @cached_property
    def reference(self) -> Reference:
        reference = self.open_copy()
        reference.module.requires_grad_(False).to("cuda" if _has_gpu() else "cpu")
        return reference

    @cached_property
    def fast_logits(self) -> Callable[[list[Window]], Scores]:
        if _has_gpu():
            return self.reference.half_precision_logits
        engine, sigmoids = open_engine(self.digest, lambda: self.reference), self.sigmoids
        if engine and sigmoids:
            return lambda windows: sigmoids.spread(engine(windows))
        return engine or self.reference.logits

    def open_copy(self) -> Reference:
        from ghirbal.estimators.transformer.reference import Reference

        return Reference.open(self._unchanged_folder())

    def copy_to(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        for path in model_files(self._unchanged_folder()):
            shutil.copyfile(path, folder / path.name)

    def _unchanged_folder(self) -> Path:
        if digest_of(self._folder) != self.digest:
            raise InputError(f"The model in {self._folder} was changed or removed after it was loaded. Load it again.")
        return self._folder

    def _write_text_side(self, folder: Path) -> None:
        facts = {"labels": self.reference.labels, "frame": asdict(self.reference.pieces.frame)}
        facts["sigmoids"] = self.reference.sigmoids.names if self.reference.sigmoids else []
        (folder / "facts.json").write_text(to_json(facts), encoding="utf-8")
        if self.reference.backend:
            (folder / "tokenizer.json").write_text(self.reference.backend.to_str(), encoding="utf-8")


def _read_text_side(folder: Path) -> tuple[list[str], Sigmoids | None, Pieces | None]:
    facts, tokenizer = json.loads((folder / "facts.json").read_bytes()), folder / "tokenizer.json"
    sigmoids = Sigmoids(facts["sigmoids"]) if facts.get("sigmoids") else None
    if not tokenizer.exists():
        return facts["labels"], sigmoids, None
    return facts["labels"], sigmoids, Pieces.of(Tokenizer.from_buffer(tokenizer.read_bytes()), Frame(**facts["frame"]))
