"""Convolutions, a BiLSTM and attention over word embeddings. Padding is masked at every layer."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import max_pool1d, pad, relu

PADDING, UNKNOWN, FIRST_WORD = range(3)
_ATTENTION_SIZE = 128


class Shape(NamedTuple):
    # Words with a learned embedding, and words with a fixed vector. Both count the two special ids.
    words: int
    fixed_words: int
    dim: int
    # The filters, kernel and dilation of each block.
    blocks: Sequence[tuple[int, int, int]]
    pool: int
    lstm_units: int
    lstm_layers: int
    bidirectional: bool
    attention: str
    heads: int
    dense: int
    dropout: float
    classes: int


class Embeddings(nn.Module):
    """Word vectors stay fixed and a learned part is added, since L2 under Adam would soon erase a rare word's."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.learned = nn.Embedding(shape.words, shape.dim, PADDING)
        nn.init.normal_(self.learned.weight.data[UNKNOWN:], std=0.01 if shape.fixed_words else 0.1)
        self.fixed: Tensor
        self.register_buffer("fixed", torch.zeros(shape.fixed_words, shape.dim, dtype=torch.float16))

    def forward(self, ids: Tensor) -> Tensor:
        learned: Tensor = self.learned(ids.where(ids < self.learned.num_embeddings, UNKNOWN))
        return learned + self.fixed[ids] if len(self.fixed) else learned


class Block(nn.Module):
    """Pooling has a stride of 1 and the shortcut skips it, so that each position still stands for one word."""

    def __init__(self, inputs: int, filters: int, kernel: int, dilation: int, pool: int) -> None:
        super().__init__()
        self.convolution = nn.Linear(inputs * kernel, filters)
        self.shortcut = nn.Linear(inputs, filters, bias=False)
        self.kernel, self.dilation, self.pool = kernel, dilation, pool

    def forward(self, words: Tensor, present: Tensor) -> tuple[Tensor, Tensor]:
        """The features of each word, and each filter's strongest response."""
        length, reach = words.shape[1], (self.kernel - 1) * self.dilation
        padded = pad(words, (0, 0, reach // 2, reach - reach // 2))
        # One matrix product: Conv1d prepares itself anew for each length, which costs more than these small batches.
        windows = torch.cat([padded[:, start : start + length] for start in range(0, reach + 1, self.dilation)], dim=2)
        found = relu(self.convolution(windows)) * present
        pooled = max_pool1d(pad(found.transpose(1, 2), ((self.pool - 1) // 2, self.pool // 2)), self.pool, stride=1)
        return (pooled.transpose(1, 2) + self.shortcut(words)) * present, found.amax(dim=1)


class Recurrent(nn.Module):
    """Each direction reads a post's words before its padding. That is several times faster than packed sequences."""

    def __init__(self, inputs: int, units: int, bidirectional: bool) -> None:
        super().__init__()
        self.forwards = nn.LSTM(inputs, units, batch_first=True)
        self.backwards = nn.LSTM(inputs, units, batch_first=True) if bidirectional else None

    def forward(self, words: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """The state at each word, and the last state of each direction."""
        posts, places = torch.arange(len(words), device=words.device), torch.arange(words.shape[1], device=words.device)
        ahead = self.forwards(words)[0]
        if self.backwards is None:
            return ahead, ahead[posts, lengths - 1]
        mirror = posts[:, None], (lengths[:, None] - 1 - places) % words.shape[1]
        behind = self.backwards(words[mirror])[0][mirror]
        return torch.cat([ahead, behind], dim=2), torch.cat([ahead[posts, lengths - 1], behind[:, 0]], dim=1)


class Attention(nn.Module):
    """Additive attention, after self-attention if there are heads."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.among_words = nn.MultiheadAttention(width, heads, batch_first=True) if heads else None
        self.score = nn.Sequential(nn.Linear(width, _ATTENTION_SIZE), nn.Tanh(), nn.Linear(_ATTENTION_SIZE, 1, False))

    def forward(self, states: Tensor, padding: Tensor) -> tuple[Tensor, Tensor]:
        """The weighted sum of the states, and the weights."""
        if self.among_words is not None:
            states = states + self.among_words(states, states, states, padding, need_weights=False)[0]
        weights = self.score(states)[..., 0].masked_fill(padding, -torch.inf).softmax(dim=1)
        return (weights[..., None] * states).sum(dim=1), weights


class WordNetwork(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.embeddings, self.dropout = Embeddings(shape), nn.Dropout(shape.dropout)
        self.blocks, self.recurrent, width = nn.ModuleList(), nn.ModuleList(), shape.dim
        for filters, kernel, dilation in shape.blocks:
            self.blocks.append(Block(width, filters, kernel, dilation, shape.pool))
            width = filters
        for _ in range(shape.lstm_layers):
            self.recurrent.append(Recurrent(width, shape.lstm_units, shape.bidirectional))
            width = shape.lstm_units * (1 + shape.bidirectional)
        heads = shape.heads if shape.attention == "multi-head" else 0
        self.attention = None if shape.attention == "none" else Attention(width, heads)
        joined = sum(block[0] for block in shape.blocks) + (width if self.attention or self.recurrent else 0)
        self.head = nn.Sequential(
            self.dropout, nn.Linear(joined, shape.dense), nn.ReLU(), nn.Linear(shape.dense, shape.classes)
        )

    def forward(self, ids: Tensor) -> Tensor:
        return self.read(self.embeddings(ids), ids == PADDING)[0]

    def read(self, embedded: Tensor, padding: Tensor) -> tuple[Tensor, Tensor | None]:
        """The logits, and the attention that each word gets."""
        present, features, weights = ~padding[..., None], [], None
        words, summary = self.dropout(embedded) * present, None
        for block in self.blocks:
            words, strongest = block(words, present)
            features.append(strongest)
        for layer in self.recurrent:
            words, summary = layer(words, (~padding).sum(dim=1))
        if self.attention is not None:
            summary, weights = self.attention(words, padding)
        return self.head(torch.cat(features if summary is None else [*features, summary], dim=1)), weights
