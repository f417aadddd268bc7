"""Teaching a classifier its posts."""

import math
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from ghirbal.estimators.scores import Scores, Targets, log_of, softmax
from sklearn.metrics import average_precision_score
from torch.nn.functional import cross_entropy

from ghirbal.estimators.examples import Training
from ghirbal.estimators.neural.loop import Examples, History, Part, Schedule, Validation, batches_by_length, train
from ghirbal.estimators.neural.pieces import Window, riskiest, score_posts
from ghirbal.estimators.transformer.reference import Reference
from ghirbal.files import StrPath

if TYPE_CHECKING:
    from ghirbal.estimators.transformer.estimator import Transformer

_CPU_TOKENS = 2048
# In a narrower network, converting to bfloat16 takes longer than it saves.
_LEAST_HALVED_WIDTH = 256
# A new head needs about this many steps, however few the posts.
_ENOUGH_STEPS = 300
_FEWEST_REPLAYED = 256
# Shares of the first rate, for a few added examples and for a whole epoch in a new profile.
_CONTINUING_RATE, _REREADING_RATE = 0.3, 0.5


def schedule_for(model: Transformer, examples: int, width: int, continuing: bool) -> Schedule:
    rate = model.learning_rate or (1e-4 if width <= 512 else 3e-5)
    if continuing:
        rate *= _REREADING_RATE if model.rereads_ else _CONTINUING_RATE
        return Schedule(1, rate, model.weight_decay, 0.1, model.patience, model.seed)
    epochs = model.epochs or min(max(3, math.ceil(_ENOUGH_STEPS * model.batch_size / examples)), 10)
    return Schedule(epochs, rate, model.weight_decay, model.warmup, model.patience, model.seed)


def with_replay(training: Training, rows: Examples, seed: int) -> Examples:
    """The added examples, and as many of the user's posts so that those are not forgotten."""
    rng = np.random.default_rng([seed, len(training.texts)])
    added, originals = rows[rows >= training.originals], rng.permutation(rows[rows < training.originals])
    # Even a rare class is replayed.
    one_of_each = originals[np.unique(training.targets[originals], return_index=True)[1]]
    return np.unique(np.concatenate([added, one_of_each, originals[: max(len(added), _FEWEST_REPLAYED)]]))


@dataclass(frozen=True)
class FineTuning:
    reference: Reference
    posts: list[list[Window]]
    targets: Targets
    rows: Examples
    weights: Scores
    held: Examples
    watched: tuple[int, ...]
    batch_size: int
    may_halve: bool = False

    def run(self, schedule: Schedule, checkpoints: StrPath | None) -> History:
        used = {token for row in (*self.rows, *self.held) for window in self.posts[row] for token in window}
        # Elsewhere the table may be hashed, or shared between layers.
        plain_table = self.reference.pads or self.reference.config.model_type == "fnet"
        used.add(self.reference.config.pad_token_id)
        wide = self.reference.pads and self.reference.config.hidden_size >= _LEAST_HALVED_WIDTH
        with _only_rows(self.reference.embeddings, sorted(used)) if plain_table else nullcontext():
            return train(replace(self, may_halve=wide), schedule, checkpoints)

    @property
    def module(self) -> Any:
        return self.reference.module

    def identity(self) -> bytes:
        arrays = (self.targets, self.rows, self.weights, self.held)
        return repr((self.posts, self.watched, self.batch_size)).encode() + b"".join(map(np.ndarray.tobytes, arrays))

    def batches(self, rng: np.random.Generator) -> list[Examples]:
        return batches_by_length(np.array([len(self.posts[row][0]) for row in self.rows]), self.batch_size, rng)

    def parts(self, examples: Examples, rng: np.random.Generator) -> Iterator[Part]:
        rows, device = self.rows[examples], self.reference.device
        windows = [self._window_to_learn(self.posts[row], rng) for row in rows]
        targets = torch.as_tensor(self.targets[rows], device=device)
        weights = torch.as_tensor(self.weights[examples] / self.weights.mean(), dtype=torch.float32, device=device)
        for part in self.reference.batches(windows, _CPU_TOKENS):
            with self._cpu_precision():
                logits = self.reference.forward([windows[position] for position in part])
            loss = (cross_entropy(logits, targets[part], reduction="none") * weights[part]).sum()
            yield Part(loss, int((logits.argmax(1) == targets[part]).sum()), len(part))

    def _cpu_precision(self) -> AbstractContextManager[Any]:
        """bfloat16 where the processor has instructions for it. The loop chooses a GPU's precision."""
        native = self.reference.device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
        return torch.autocast("cpu", torch.bfloat16) if self.may_halve and native else nullcontext()

    def _window_to_learn(self, post: Sequence[Window], rng: np.random.Generator) -> Window:
        """A long post's label belongs to the window that decides it, not to the harmless words around an insult."""
        if len(post) == 1 or not self.watched:
            return post[int(rng.integers(len(post)))]
        self.module.eval()
        logits = self.reference.logits(post)
        self.module.train()
        return post[riskiest(logits, self.watched)]

    def validate(self) -> Validation:
        """The score is mean average precision: thresholds are chosen later, so only the ranking counts here."""
        with self._cpu_precision():
            logits = score_posts([self.posts[row] for row in self.held], self.reference.logits, self.watched)
        probabilities, targets = softmax(logits), self.targets[self.held]
        precisions = [average_precision_score(targets == c, probabilities[:, c]) for c in np.unique(targets)]
        loss = -log_of(probabilities)[np.arange(len(targets)), targets].mean()
        return Validation(float(loss), float((logits.argmax(1) == targets).mean()), float(np.mean(precisions)))


@contextmanager
def _only_rows(table: Any, used: list[int]) -> Iterator[None]:
    """Shrink an embedding table to the rows that occur. Most of a multilingual model's weights are other rows."""
    whole, padding = table.weight, table.padding_idx
    table.weight, table.padding_idx = torch.nn.Parameter(whole.detach()[used]), None
    places = torch.zeros(len(whole), dtype=torch.long)
    places[used] = torch.arange(len(used))
    table.register_buffer("places", places, persistent=False)
    with table.register_forward_pre_hook(lambda _, inputs: table.places[inputs[0]]):
        yield
    whole.detach()[used] = table.weight.detach()
    table.weight, table.padding_idx = whole, padding
    del table.places
