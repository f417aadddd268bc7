"""Where a training run stands, and the file from which it resumes."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from ghirbal import __version__
from ghirbal.files import StrPath, atomic_file
from ghirbal.progress import log

Tensors = dict[str, torch.Tensor]


@dataclass
class Position:
    history: list[dict[str, float]] = field(default_factory=list)
    step: int = 0
    # For the epoch so far: loss, right predictions, predictions, examples and seconds.
    totals: list[float] = field(default_factory=lambda: [0.0] * 5)

    def add_step(self, totals: list[float]) -> None:
        self.step += 1
        self.totals = [old + new for old, new in zip(self.totals, totals, strict=True)]

    def close_epoch(self, loss: float, accuracy: float, score: float) -> dict[str, float]:
        train_loss, right, predictions, examples, seconds = self.totals
        record = {"epoch": len(self.history) + 1, "train_loss": train_loss / examples, "validation_loss": loss}
        record |= {"train_accuracy": right / predictions, "validation_accuracy": accuracy, "validation_score": score}
        self.history.append(record | {"seconds": seconds})
        self.step, self.totals = 0, [0.0] * 5
        return record

    @property
    def epochs_since_best(self) -> int:
        merits = [(record["validation_score"], -record["validation_loss"]) for record in self.history]
        return len(merits) - 1 - merits.index(max(merits)) if merits else 0


def snapshot(module: Any) -> Tensors:
    return {name: tensor.detach().to("cpu", copy=True).contiguous() for name, tensor in module.state_dict().items()}


class Checkpoint:
    """One safetensors file, named by a hash of the data, the settings and the starting weights."""

    def __init__(self, folder: StrPath | None, identity: bytes, module: Any, optimizer: Any) -> None:
        self._module, self._optimizer, self._path = module, optimizer, None
        if folder is not None:
            digest = hashlib.sha256(__version__.encode() + identity)
            for tensor in module.state_dict().values():
                digest.update(tensor.cpu().contiguous().numpy())
            self._path = Path(folder) / f"{digest.hexdigest()[:32]}.safetensors"

    def save(self, at: Position, best: Tensors) -> None:
        if self._path:
            moments = {f"moment {index}": state for index, state in self._optimizer.state_dict()["state"].items()}
            groups = {"now": snapshot(self._module), "best": best, **moments}
            flat = {f"{group}/{name}": tensor for group, named in groups.items() for name, tensor in named.items()}
            with atomic_file(self._path) as draft:
                save_file(flat, draft, {"position": json.dumps(asdict(at))})

    def restore(self) -> tuple[Position, Tensors]:
        """Put the saved state, if there is any, into the module and the optimizer. Gives the best weights so far."""
        if not (self._path and self._path.exists()):
            return Position(), {}
        try:
            at, groups = _read(self._path)
        except SafetensorError:
            log.warning("The checkpoint %s is damaged, so training starts again.", self._path)
            return Position(), {}
        self._module.load_state_dict(groups.pop("now"))
        best = groups.pop("best", {})
        moments = {int(group.removeprefix("moment ")): state for group, state in groups.items()}
        self._optimizer.load_state_dict(self._optimizer.state_dict() | {"state": moments})
        log.info("Resuming after %d epochs and %d steps.", len(at.history), at.step)
        return at, best


def _read(path: Path) -> tuple[Position, dict[str, Tensors]]:
    groups: dict[str, Tensors] = {}
    with safe_open(path, "pt") as file:
        for key in file.offset_keys():
            group, _, name = key.partition("/")
            groups.setdefault(group, {})[name] = file.get_tensor(key)
        return Position(**json.loads(file.metadata()["position"])), groups
