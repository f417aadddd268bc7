"""E-BERT: an encoder under the paper's head, with the paper's settings."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ghirbal.errors import InputError
from ghirbal.estimators.base import Task
from ghirbal.estimators.transformer.estimator import Transformer
from ghirbal.files import StrPath


@dataclass(eq=False, kw_only=True)
class EBert(Transformer):
    kind = "ebert"

    epochs: int | None = 40
    # About one epoch: early stopping seldom lets all forty run.
    warmup: float = 0.025
    patience: int = 3
    # The paper gives no sizes.
    reduced_size: int = 256
    dense_sizes: Sequence[int] = (128, 64)

    def export(self, folder: StrPath, task: Task) -> None:
        raise InputError("Hugging Face has no class for E-BERT's head. To export, train with --model transformer.")

    def _new_module(self, folder: Path, labels: dict[str, Any]) -> Any:
        from transformers import AutoModel

        from ghirbal.estimators.transformer.ebert_head import EBertModule
        from ghirbal.estimators.transformer.loading import open_module

        sizes = self.dense_sizes
        if not (isinstance(sizes, list | tuple) and all(isinstance(size, int) and size > 0 for size in sizes)):
            raise InputError(f"dense_sizes must be a list of whole numbers, such as [128,64], not {sizes!r}.")
        return EBertModule(open_module(AutoModel, folder, new_head=True, **labels), [self.reduced_size, *sizes])
