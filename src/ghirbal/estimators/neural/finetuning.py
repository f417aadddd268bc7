"""Teaching a classifier its posts."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import torch
from sklearn.metrics import average_precision_score
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from ghirbal.estimators.neural.loop import Examples, Part, Validation, batches_by_length
from ghirbal.estimators.neural.pieces import Window, riskiest, score_posts
from ghirbal.estimators.scores import Scores, log_of, softmax

_CPU_TOKENS = 2048


class Learner(Protocol):
    """A network as `FineTuning` drives it."""

    @property
    def module(self) -> Any: ...

    @property
    def device(self) -> torch.device: ...

    def batches(self, windows: Sequence[Window], cpu_tokens: int) -> Iterable[list[int]]:
        """Positions, in parts small enough for memory."""

    def forward(self, windows: Sequence[Window]) -> torch.Tensor: ...

    def logits(self, windows: Sequence[Window]) -> Scores: ...


@dataclass(frozen=True)
class FineTuning:
    learner: Learner
    posts: list[list[Window]]
    # Each post's share in each class, then in each category, where NaN is unknown.
    targets: Scores
    rows: Examples
    weights: Scores
    held: Examples
    watched: tuple[int, ...]
    batch_size: int
    categories: int = 0
    may_halve: bool = False

    @property
    def module(self) -> Any:
        return self.learner.module

    @property
    def _classes(self) -> int:
        return int(self.targets.shape[1]) - self.categories

    def identity(self) -> bytes:
        arrays = (self.targets, self.rows, self.weights, self.held)
        return repr((self.posts, self.watched, self.batch_size)).encode() + b"".join(map(np.ndarray.tobytes, arrays))

    def batches(self, rng: np.random.Generator) -> list[Examples]:
        return batches_by_length(np.array([len(self.posts[row][0]) for row in self.rows]), self.batch_size, rng)

    def parts(self, examples: Examples, rng: np.random.Generator) -> Iterator[Part]:
        rows, device = self.rows[examples], self.learner.device
        windows = [self._window_to_learn(self.posts[row], rng) for row in rows]
        targets = torch.as_tensor(self.targets[rows], dtype=torch.float32, device=device)
        weights = torch.as_tensor(self.weights[examples] / self.weights.mean(), dtype=torch.float32, device=device)
        for part in self.learner.batches(windows, _CPU_TOKENS):
            with self._cpu_precision():
                logits = self.learner.forward([windows[position] for position in part])
            (logits, margins), (shares, present) = (
                columns.tensor_split([self._classes], dim=1) for columns in (logits, targets[part])
            )
            of_categories = binary_cross_entropy_with_logits(margins, present.nan_to_num(), reduction="none")
            losses = cross_entropy(logits, shares, reduction="none") + (of_categories * ~present.isnan()).sum(1)
            yield Part((losses * weights[part]).sum(), int((logits.argmax(1) == shares.argmax(1)).sum()), len(part))

    def _cpu_precision(self) -> AbstractContextManager[Any]:
        """bfloat16 where the processor has instructions for it. The loop chooses a GPU's precision."""
        native = self.learner.device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
        return torch.autocast("cpu", torch.bfloat16) if self.may_halve and native else nullcontext()

    def _window_to_learn(self, post: Sequence[Window], rng: np.random.Generator) -> Window:
        """A long post's label belongs to the window that decides it, not to the harmless words around an insult."""
        if len(post) == 1 or not self.watched:
            return post[int(rng.integers(len(post)))]
        self.module.eval()
        logits = self.learner.logits(post)
        self.module.train()
        return post[riskiest(logits, self.watched, self.categories)]

    def validate(self) -> Validation:
        """The score is mean average precision: thresholds are chosen later, so only the ranking counts here."""
        with self._cpu_precision():
            logits = score_posts(
                [self.posts[row] for row in self.held], self.learner.logits, self.watched, self.categories
            )
        (logits, margins), (shares, present) = (
            np.hsplit(one, [self._classes]) for one in (logits, self.targets[self.held])
        )
        probabilities, targets = softmax(logits), shares.argmax(axis=1)
        precisions = [average_precision_score(targets == c, probabilities[:, c]) for c in np.unique(targets)]
        for margin, truth in zip(margins.T, present.T, strict=True):
            if (truth >= 0.5).any():
                known = ~np.isnan(truth)
                precisions.append(average_precision_score(truth[known] >= 0.5, margin[known]))
        loss = -log_of(probabilities)[np.arange(len(targets)), targets].mean()
        return Validation(float(loss), float((logits.argmax(1) == targets).mean()), float(np.mean(precisions)))
