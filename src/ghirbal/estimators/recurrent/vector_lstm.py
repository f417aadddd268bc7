"""An LSTM with batch normalisation over fixed word vectors."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from ghirbal.estimators.scores import Scores
from numpy.typing import NDArray
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from ghirbal.errors import InputError
from ghirbal.estimators.pooled.word_table import WordTable
from ghirbal.models.model import Model
from ghirbal.progress import track
from ghirbal.text.packed import Packed, chunks, pack

if TYPE_CHECKING:
    from ghirbal.estimators.examples import HeldOut, Training

Post = NDArray[np.int32]

# Training reads this many words of a post. Scoring reads them all.
MAX_TRAINING_WORDS = 200

_FILE = "lstm.safetensors"
_SCORED_WORDS_AT_ONCE = 16_384
_BATCHES_SORTED_TOGETHER = 16


class Network(nn.Module):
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


@dataclass(eq=False, kw_only=True)
class VectorLSTM(Model):
    kind = "vectors-lstm"
    vectors: str | None = None
    hidden: int = 64
    dropout: float = 0.3
    epochs: int = 8
    batch_size: int = 64
    rate: float = 0.003

    def _learn(self, training: Training, prepared: list[str]) -> HeldOut:
        """Keep the epoch with the least loss on the held-out tenth."""
        from ghirbal.estimators.examples import HeldOut

        if min(self.epochs, self.hidden) < 1 or self.batch_size < 2:
            raise InputError("The LSTM needs epochs and hidden of at least 1, and a batch_size of at least 2.")
        self.table_ = WordTable.for_model(self, getattr(self, "table_", None))
        posts = [post[:MAX_TRAINING_WORDS] for chunk in chunks(prepared) for post in self._posts(pack(chunk))]
        train, held = training.split()
        judged, shares = training.balanced(held, "weights", self.seed)
        tried = []
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(self.seed)
            self.network_ = self._network()
            for _ in self._epochs(posts, training, *training.balanced(train, self.balance, self.seed)):
                logits = self._score([posts[row] for row in judged])
                loss = _loss(torch.from_numpy(logits), training.targets[judged], shares)
                tried.append((float(loss), logits, copy.deepcopy(self.network_)))
        _, logits, self.network_ = min(reversed(tried), key=lambda epoch: epoch[0])
        return HeldOut(judged, logits)

    def _epochs(self, posts: list[Post], training: Training, rows: NDArray[np.int64], weights: Scores) -> Iterator[int]:
        random = np.random.default_rng(self.seed)
        optimizer = torch.optim.AdamW(self.network_.parameters(), self.rate)
        schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, self.epochs)
        lengths = np.array([len(posts[row]) for row in rows])
        for epoch in track(range(self.epochs), "Training the LSTM"):
            self.network_.train()
            for batch in _batches(lengths, self.batch_size, random):
                logits = self._forward([posts[row] for row in rows[batch]])
                optimizer.zero_grad()
                _loss(logits, training.targets[rows[batch]], weights[batch]).backward()
                optimizer.step()
            schedule.step()
            yield epoch

    def _logits(self, prepared: Packed, guessing: bool = True) -> Scores:
        return self._score(self._posts(prepared))

    def _posts(self, prepared: Packed) -> list[Post]:
        rows, offsets = self.table_.vocabulary.encode(prepared)
        return np.split(rows, offsets[1:-1])

    @torch.no_grad()
    def _score(self, posts: Sequence[Post]) -> Scores:
        self.network_.eval()
        logits = np.empty((len(posts), len(self.classes_)))
        longest_first = np.argsort([-len(post) for post in posts])
        while len(longest_first):
            size = _SCORED_WORDS_AT_ONCE // (len(posts[longest_first[0]]) + 1) + 1
            batch, longest_first = longest_first[:size], longest_first[size:]
            logits[batch] = self._forward([posts[row] for row in batch]).numpy()
        return logits

    def _forward(self, posts: Sequence[Post]) -> Tensor:
        lengths, matrix = np.array([len(post) for post in posts]), self.table_.matrix
        present = np.arange(max(lengths.max(), 1)) < lengths[:, None]
        words = np.zeros((*present.shape, matrix.shape[1]), np.float32)
        words[present] = matrix[np.concatenate(posts)] * matrix.shape[1] ** 0.5
        # A post with no known word is read as one zero vector.
        present[:, 0] = True
        logits: Tensor = self.network_(torch.from_numpy(words), torch.from_numpy(~present))
        return logits

    def _network(self) -> Network:
        return Network(self.table_.halves.shape[1], self.hidden, len(self.classes_), self.dropout)

    def _save(self, folder: Path) -> dict[str, Any]:
        save_file(self.network_.state_dict(), folder / _FILE)
        return {"table": self.table_.save(folder)}

    def _load(self, folder: Path, state: dict[str, Any]) -> None:
        self.table_ = WordTable.load(folder, state["table"])
        self.network_ = self._network()
        self.network_.load_state_dict(load_file(folder / _FILE))


def _batches(lengths: NDArray[np.int64], size: int, random: np.random.Generator) -> Iterator[NDArray[np.int64]]:
    """Random batches of roughly like lengths. None holds a single post, which batch normalisation cannot take."""
    order, batches = random.permutation(len(lengths)), []
    for pool in np.array_split(order, max(1, len(order) // (size * _BATCHES_SORTED_TOGETHER))):
        blurred = lengths[pool] * random.uniform(0.5, 1.5, len(pool))
        batches += np.array_split(pool[np.argsort(blurred)], max(1, len(pool) // size))
    return (batches[at] for at in random.permutation(len(batches)))


def _loss(logits: Tensor, targets: NDArray[np.int64], weights: Scores) -> Tensor:
    losses = nn.functional.cross_entropy(logits, torch.from_numpy(targets).long(), reduction="none")
    return (losses * torch.from_numpy(weights)).sum() / max(len(losses), 1)
