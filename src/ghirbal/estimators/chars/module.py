"""The character network in torch, for training."""

from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ghirbal.estimators.chars.features import AS_WRITTEN, BAGS
from ghirbal.estimators.chars.reader import Bags
from ghirbal.estimators.chars.table import Table
from ghirbal.estimators.chars.weights import Floats, Weights, neighbours, padded, pool, share_of
from ghirbal.jit import vectorised
from ghirbal.text.packed import Offsets


class CharsModule(nn.Module):
    def __init__(self, table: Table, channels: int, outputs: int, dropout: float) -> None:
        super().__init__()
        self.table, self.dropout, dim = table, nn.Dropout(dropout), table.rows.shape[1]
        self.doubt, self.gate = nn.Linear((BAGS + 2) * dim, dim), nn.Linear(dim, BAGS)
        self.near, self.deep = nn.Linear(3 * dim, channels), nn.Linear(channels, channels)
        self.head = nn.Linear(2 * channels, outputs)

    def forward(self, bags: Bags) -> tuple[Tensor, Tensor]:
        """The logits of the posts, and those of the readings of each word that has several."""
        tensor, posts = partial(torch.as_tensor, device=self.head.weight.device), bags.posts // BAGS
        ends, around = padded(bags.ends), tensor(neighbours(posts))
        sums = tensor(self.table.sums(bags.columns, ends))
        if self.training and self.head.weight.requires_grad:
            # The loss is a mean over the posts, and the table's steps must not depend on their number.
            sums.requires_grad_().register_hook(
                lambda found: self.table.learn(bags.columns, ends, _array(found) * (len(posts) - 1))
            )
        sums, (words, barred) = sums.view(-1, BAGS, sums.shape[1]), map(tensor, bags.choices())
        written, readings = sums[:, AS_WRITTEN], sums.index_select(0, words)
        seen = torch.cat([readings.flatten(1), functional.embedding(around[words, ::2], written).flatten(1)], dim=1)
        leanings = self.gate(self.doubt(seen).relu()) + barred
        embedded = written.index_copy(0, words, (leanings.softmax(dim=1)[:, :, None] * readings).sum(dim=1))
        first = self.near(embedded.index_select(0, around.flatten()).view(len(around), self.near.in_features)).relu()
        pooled = _Pool.apply((first + self.deep(first).relu()).float(), posts)
        return self.head(self.dropout(pooled)), leanings

    def freeze_all_but_the_gate(self) -> None:
        for layer in (self.near, self.deep, self.head):
            layer.requires_grad_(False)

    def weights(self) -> Weights:
        layers = (
            part
            for layer in (self.doubt, self.gate, self.near, self.deep, self.head)
            for part in (layer.weight.T, layer.bias)
        )
        return Weights(*self.table.rounded(), *(_array(part).copy() for part in layers))


def _array(tensor: Tensor) -> Floats:
    return tensor.detach().cpu().contiguous().numpy()


class _Pool(torch.autograd.Function):
    """torch's own reductions over ragged rows would take most of a step."""

    @staticmethod
    def forward(context: Any, hidden: Tensor, posts: Offsets) -> Tensor:
        pooled = pool(_array(hidden), posts)
        context.kept = _array(hidden), posts, pooled
        return torch.as_tensor(pooled, device=hidden.device)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return torch.as_tensor(_spread(_array(gradients[0]), *context.kept), device=gradients[0].device), None


@vectorised
def _spread(gradients: Floats, hidden: Floats, posts: Offsets, pooled: Floats) -> Floats:
    spread, channels = np.empty_like(hidden), hidden.shape[1]
    for post in range(len(pooled)):
        share, largest, gradient = share_of(posts, post), pooled[post], gradients[post]
        for word in range(posts[post], posts[post + 1]):
            values, out = hidden[word], spread[word]
            for at in range(channels):
                out[at] = share * gradient[channels + at] + gradient[at] * np.float32(values[at] == largest[at])
    return spread
