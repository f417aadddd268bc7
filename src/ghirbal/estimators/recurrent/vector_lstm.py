"""An LSTM with batch normalisation over fixed word vectors."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from ghirbal.errors import InputError
from ghirbal.estimators.base import Estimator, Task, Texts
from ghirbal.estimators.examples import HeldOut, Training
from ghirbal.estimators.neural.pieces import Window, by_length
from ghirbal.estimators.pooled.word_table import WordTable
from ghirbal.estimators.scores import Scores
from ghirbal.text.packed import Packed, chunks, pack

# Training reads this many words of a post. Scoring reads them all.
MAX_TRAINING_WORDS = 200

_FILE = "lstm.safetensors"
_SCORED_WORDS_AT_ONCE = 16_384


class MaxLstm(nn.Module):
    def __init__(self, dim: int, hidden: int, classes: int, dropout: float) -> None:
        super().__init__()
        self.dropout = nn.Dropout(dropout)
        self.lstm = nn.LSTM(dim, hidden, batch_first=True)
        self.head = nn.Sequential(nn.BatchNorm1d(hidden), nn.Dropout(dropout), nn.Linear(hidden, classes))

    def forward(self, words: Tensor, padding: Tensor) -> Tensor:
        # The LSTM reads forwards only, so padding at the end changes no state that is kept.
        states, _ = self.lstm(self.dropout(words))
        logits: Tensor = self.head(states.masked_fill(padding[..., None], -1).amax(dim=1))
        return logits


@dataclass(frozen=True)
class _Reader:
    """A `Learner` whose windows are whole posts, as rows of the table."""

    module: MaxLstm
    table: WordTable
    classes: int

    @property
    def device(self) -> torch.device:
        return next(self.module.parameters()).device

    def batches(self, windows: Sequence[Window], cpu_tokens: int) -> Iterator[list[int]]:
        yield list(range(len(windows)))

    def forward(self, windows: Sequence[Window]) -> Tensor:
        # Batch normalisation cannot learn from a single post.
        if self.module.training and len(windows) == 1:
            return self.forward([*windows, *windows])[:1]
        lengths, matrix = np.array([len(post) for post in windows]), self.table.matrix
        present = np.arange(max(lengths.max(), 1)) < lengths[:, None]
        words = np.zeros((*present.shape, matrix.shape[1]), np.float32)
        words[present] = matrix[[row for post in windows for row in post]] * matrix.shape[1] ** 0.5
        # A post with no known word is read as one zero vector.
        present[:, 0] = True
        logits: Tensor = self.module(*(torch.as_tensor(array, device=self.device) for array in (words, ~present)))
        return logits

    @torch.no_grad()
    def logits(self, windows: Sequence[Window]) -> Scores:
        logits = np.empty((len(windows), self.classes))
        for batch in by_length([len(post) + 1 for post in windows], _SCORED_WORDS_AT_ONCE):
            logits[batch] = self.forward([windows[place] for place in batch]).float().cpu().numpy()
        return logits


@dataclass(eq=False, kw_only=True)
class VectorLSTM(Estimator):
    kind = "vectors-lstm"
    vectors: str | None = None
    hidden: int = 64
    dropout: float = 0.3
    epochs: int = 8
    batch_size: int = 64
    rate: float = 0.003

    def check(self) -> None:
        if min(self.epochs, self.hidden) < 1 or self.batch_size < 2:
            raise InputError("The LSTM needs epochs and hidden of at least 1, and a batch_size of at least 2.")

    def learn(self, training: Training, prepared: list[str], task: Task) -> HeldOut:
        # Slow to import, and scoring does without them.
        from ghirbal.estimators.neural.finetuning import FineTuning
        from ghirbal.estimators.neural.loop import Schedule, seeded, train

        self.table_ = WordTable.named(self.vectors, getattr(self, "table_", None))
        with seeded(task.seed):
            self.reader_ = self._reader(task)
        posts = [[post[:MAX_TRAINING_WORDS]] for chunk in chunks(prepared) for post in self._posts(pack(chunk))]
        rows, held = training.split()
        balanced = training.balanced(rows, task.balance, task.seed)
        lesson = FineTuning(self.reader_, posts, training.targets, *balanced, held, (), self.batch_size)
        train(lesson, Schedule(self.epochs, self.rate, warmup=0, patience=self.epochs, seed=task.seed, decay="cosine"))
        return HeldOut(held, self.logits(Texts.of([prepared[row] for row in held]), task))

    def logits(self, texts: Texts, task: Task) -> Scores:
        return self.reader_.logits(self._posts(texts.prepared))

    def count_parameters(self) -> int:
        return self.table_.halves.size + sum(weights.numel() for weights in self.reader_.module.parameters())

    def _posts(self, prepared: Packed) -> list[Window]:
        rows, offsets = self.table_.vocabulary.encode(prepared)
        return [tuple(post.tolist()) for post in np.split(rows, offsets[1:-1])]

    def _reader(self, task: Task) -> _Reader:
        classes = len(task.classes)
        return _Reader(MaxLstm(self.table_.halves.shape[1], self.hidden, classes, self.dropout), self.table_, classes)

    def save(self, folder: Path) -> dict[str, Any]:
        save_file(self.reader_.module.state_dict(), folder / _FILE)
        return {"table": self.table_.save(folder)}

    def load(self, folder: Path, state: dict[str, Any], task: Task) -> None:
        self.table_ = WordTable.load(folder, state["table"])
        self.reader_ = self._reader(task)
        self.reader_.module.load_state_dict(load_file(folder / _FILE))
        self.reader_.module.eval()
