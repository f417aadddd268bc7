"""The character network in torch, for training."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ghirbal.estimators.chars.reader import Bags
from ghirbal.estimators.chars.weights import Floats, Weights


class CharsModule(nn.Module):
    def __init__(self, features: int, dim: int, channels: int, outputs: int, dropout: float) -> None:
        super().__init__()
        self.embeddings = nn.EmbeddingBag(features + 1, dim, mode="sum", include_last_offset=True)
        self.near, self.deep = nn.Linear(3 * dim, channels), nn.Linear(channels, channels)
        self.head, self.dropout = nn.Linear(2 * channels, outputs), nn.Dropout(dropout)
        nn.init.normal_(self.embeddings.weight, std=0.003)

    def forward(self, bags: Bags) -> Tensor:
        device = self.head.weight.device
        columns, words, posts = (torch.as_tensor(part, dtype=torch.int64, device=device) for part in bags)
        embedded, lengths = self.dropout(self.embeddings(columns, words)), posts.diff()
        post_of = torch.repeat_interleave(lengths)
        joined = (post_of[1:] == post_of[:-1])[:, None]
        before = functional.pad(embedded[:-1] * joined, (0, 0, 1, 0))[: len(embedded)]
        after = functional.pad(embedded[1:] * joined, (0, 0, 0, 1))[: len(embedded)]
        first = self.near(torch.cat([before, embedded, after], dim=1)).relu()
        hidden = (first + self.deep(first).relu()).float()
        largest = torch.segment_reduce(hidden, "max", lengths=lengths, initial=0)
        total = hidden.new_zeros(len(lengths), hidden.shape[1]).index_add(0, post_of, hidden)
        logits: Tensor = self.head(self.dropout(torch.cat([largest, total * (lengths[:, None] + 4) ** -0.5], dim=1)))
        return logits

    def weights(self) -> Weights:
        """With the embeddings rounded to a byte each."""
        table = _array(self.embeddings.weight)
        scales = np.maximum(np.abs(table).max(axis=1), 1e-12) / 127
        layers = (_array(part) for layer in (self.near, self.deep, self.head) for part in (layer.weight.T, layer.bias))
        return Weights(np.rint(table / scales[:, None]).astype(np.int8), scales, *layers)


def _array(tensor: Tensor) -> Floats:
    return tensor.detach().cpu().contiguous().numpy().copy()
