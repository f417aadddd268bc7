"""The training loop of every torch model: AdamW, warm-up and decay, early stopping, resuming and several GPUs."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Protocol

import numpy as np
import torch
from accelerate import Accelerator
from numpy.typing import NDArray

from ghirbal.errors import InputError
from ghirbal.estimators.neural.checkpoint import Checkpoint, snapshot
from ghirbal.files import StrPath
from ghirbal.progress import log, progress
from ghirbal.registry import choose

Examples = NDArray[np.int64]
History = list[dict[str, float]]

OPTIMIZERS: dict[str, Callable[..., torch.optim.Optimizer]] = {
    "adamw": partial(torch.optim.AdamW, fused=True),
    "adam": partial(torch.optim.Adam, fused=True),
    "rmsprop": torch.optim.RMSprop,
    "sgd": partial(torch.optim.SGD, momentum=0.9),
}
# The share of the learning rate that is left, by the share of the steps done since the warm-up.
DECAYS: dict[str, Callable[[float], float]] = {
    "linear": lambda done: 1 - done,
    "cosine": lambda done: (1 + math.cos(math.pi * done)) / 2,
    "step": lambda done: 0.5 ** int(4 * done),
    "none": lambda _: 1,
}

_SECONDS_BETWEEN_CHECKPOINTS = 120
_BATCHES_SORTED_TOGETHER = 50


@dataclass(frozen=True)
class Schedule:
    epochs: int
    learning_rate: float
    weight_decay: float = 0.01
    # The share of the steps over which the rate rises.
    warmup: float = 0.1
    # Training stops after this many epochs with no better validation score.
    patience: int = 2
    seed: int = 0
    optimizer: str = "adamw"
    decay: str = "linear"

    def rate(self, done: float) -> float:
        if done < self.warmup:
            return self.learning_rate * done / self.warmup
        return self.learning_rate * choose("decay", self.decay, DECAYS)((done - self.warmup) / (1 - self.warmup))


class Part(NamedTuple):
    """Some examples of a batch: the sum of their losses, and how many of their predictions were right."""

    loss: torch.Tensor
    right: int
    predictions: int


class Validation(NamedTuple):
    loss: float
    accuracy: float
    # The epoch with the highest score is kept; of equals, the one with the lowest loss.
    score: float


class Lesson(Protocol):
    @property
    def module(self) -> Any: ...

    def identity(self) -> bytes:
        """The data and settings. A checkpoint made with others is not used."""

    def batches(self, rng: np.random.Generator) -> list[Examples]:
        """One epoch. Every epoch has the same number of batches."""

    def parts(self, examples: Examples, rng: np.random.Generator) -> Iterator[Part]:
        """A batch, in parts small enough for memory."""

    def validate(self) -> Validation: ...


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed torch, and give the caller's random state back afterwards."""
    with torch.random.fork_rng(devices=range(torch.cuda.device_count())):
        torch.manual_seed(seed)
        yield


def batches_by_length(lengths: NDArray[np.int64], size: int, rng: np.random.Generator) -> list[Examples]:
    """Random batches whose examples are of like length, so that little work goes to padding."""
    pools = np.array_split(rng.permutation(len(lengths)), math.ceil(len(lengths) / (size * _BATCHES_SORTED_TOGETHER)))
    ordered = np.concatenate(
        [pool[np.argsort(lengths[pool], kind="stable")[:: (-1) ** n]] for n, pool in enumerate(pools)]
    )
    batches = np.array_split(ordered, math.ceil(len(lengths) / size))
    return [batches[number] for number in rng.permutation(len(batches))]


def train(lesson: Lesson, schedule: Schedule, checkpoints: StrPath | None = None) -> History:
    """Leave the lesson's module on the CPU with the weights of its best epoch, and give a record of each epoch."""
    with seeded(schedule.seed):
        return _Run(lesson, schedule, checkpoints).finish()


def _accelerator() -> Any:
    if not torch.cuda.is_available():
        return Accelerator(cpu=True, mixed_precision="no")
    return Accelerator(mixed_precision="bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16")


def _optimizer(parameters: list[torch.Tensor], schedule: Schedule) -> torch.optim.Optimizer:
    matrices, others = [p for p in parameters if p.ndim > 1], [p for p in parameters if p.ndim <= 1]
    groups = [{"params": matrices, "weight_decay": schedule.weight_decay}, {"params": others, "weight_decay": 0}]
    return choose("optimizer", schedule.optimizer, OPTIMIZERS)(groups)


class _Run:
    def __init__(self, lesson: Lesson, schedule: Schedule, folder: StrPath | None) -> None:
        self.lesson, self.schedule, self.accelerator = lesson, schedule, _accelerator()
        self.module = lesson.module.to(self.accelerator.device)
        self.parameters = [parameter for parameter in self.module.parameters() if parameter.requires_grad]
        self.optimizer = self.accelerator.prepare(_optimizer(self.parameters, schedule))
        self.checkpoint = Checkpoint(folder, lesson.identity() + repr(schedule).encode(), self.module, self.optimizer)
        self.at, self.best = self.checkpoint.restore()
        self.saved = time.monotonic()

    def finish(self) -> History:
        while len(self.at.history) < self.schedule.epochs and self.at.epochs_since_best < self.schedule.patience:
            self._learn_epoch(len(self.at.history))
            self._close_epoch()
            self._save()
        self.accelerator.wait_for_everyone()
        self.module.load_state_dict(self.best)
        self.module.eval().zero_grad()
        self.module.cpu()
        return self.at.history

    def _learn_epoch(self, epoch: int) -> None:
        batches = self.lesson.batches(np.random.default_rng([self.schedule.seed, epoch]))
        self.module.train()
        with progress(f"Epoch {epoch + 1} of {self.schedule.epochs}", len(batches)) as advance:
            advance(self.at.step)
            for step in range(self.at.step, len(batches)):
                start, done = time.perf_counter(), (epoch + (step + 0.5) / len(batches)) / self.schedule.epochs
                # Each step has its own seed, so a resumed run ends with the same weights as an unbroken one.
                rng = np.random.default_rng([self.schedule.seed, epoch, step, self.accelerator.process_index + 1])
                totals = self._step(batches[step], rng, self.schedule.rate(done))
                self.at.add_step([*totals, len(batches[step]), time.perf_counter() - start])
                if time.monotonic() - self.saved > _SECONDS_BETWEEN_CHECKPOINTS:
                    self._save()
                advance(1)

    def _step(self, batch: Examples, rng: np.random.Generator, rate: float) -> list[float]:
        torch.manual_seed(int(rng.integers(2**63)))
        self.optimizer.zero_grad()
        totals = self._backward(batch, rng)
        if not math.isfinite(totals[0]):
            raise InputError(
                f"The loss is no longer a number. Try a learning rate below {self.schedule.learning_rate:g}."
            )
        self.accelerator.clip_grad_norm_(self.parameters, 1.0)
        for group in self.optimizer.param_groups:
            group["lr"] = rate
        self.optimizer.step()
        return totals

    def _backward(self, batch: Examples, rng: np.random.Generator) -> list[float]:
        """Each process takes a share of the batch, and all end with the gradient of the whole."""
        share, totals = batch[self.accelerator.process_index :: self.accelerator.num_processes], np.zeros(3)
        for part in self._in_mixed_precision(self.lesson.parts(share, rng)) if len(share) else ():
            self.accelerator.backward(part.loss / len(batch))
            totals += part.loss.item(), part.right, part.predictions
        if self.accelerator.num_processes > 1:
            for parameter in self.parameters:
                own = torch.zeros_like(parameter) if parameter.grad is None else parameter.grad
                parameter.grad = self.accelerator.reduce(own, "sum")
        return self._shared(totals.tolist(), "sum")

    def _in_mixed_precision(self, parts: Iterator[Part]) -> Iterator[Part]:
        while True:
            with self.accelerator.autocast():
                part = next(parts, None)
            if part is None:
                return
            yield part

    def _shared(self, figures: list[float], how: str) -> list[float]:
        return list(self.accelerator.reduce(torch.tensor(figures, device=self.accelerator.device), how).tolist())

    def _close_epoch(self) -> None:
        self.module.eval()
        with torch.no_grad(), self.accelerator.autocast():
            validation = Validation(*self._shared(list(self.lesson.validate()), "mean"))
        record = self.at.close_epoch(*validation)
        if self.at.epochs_since_best == 0:
            self.best = snapshot(self.module)
        if self.accelerator.is_main_process:
            log.info(
                "Epoch %(epoch)d: loss %(train_loss).3f, validation loss %(validation_loss).3f, "
                "validation accuracy %(validation_accuracy).3f",
                record,
            )

    def _save(self) -> None:
        if self.accelerator.is_main_process:
            self.checkpoint.save(self.at, self.best)
        self.saved = time.monotonic()
