"""The character network in torch, for training."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ghirbal.estimators.chars.reader import Bags
from ghirbal.estimators.chars.table import Table
from ghirbal.estimators.chars.weights import Floats, Weights, neighbours
from ghirbal.jit import vectorised
from ghirbal.text.packed import Offsets


class CharsModule(nn.Module):
    def __init__(self, table: Table, channels: int, outputs: int, dropout: float) -> None:
        super().__init__()
        self.table, self.dropout = table, nn.Dropout(dropout)
        self.near, self.deep = nn.Linear(3 * table.rows.shape[1], channels), nn.Linear(channels, channels)
        self.head = nn.Linear(2 * channels, outputs)

    def forward(self, bags: Bags) -> Tensor:
        device = self.head.weight.device
        embedded = torch.as_tensor(self.table.sums(bags.columns, bags.words), device=device)
        if self.training:
            # The loss is a mean over the posts, and the table's steps must not depend on their number.
            posts = len(bags.posts) - 1
            embedded.requires_grad_().register_hook(lambda found: self.table.learn(*bags[:2], _array(found * posts)))
        around, lengths = (torch.as_tensor(part, device=device) for part in (neighbours(bags.posts), bags.posts))
        lengths = lengths.diff()
        windows = functional.pad(embedded, (0, 0, 0, 1)).index_select(0, around.flatten())
        first = self.near(windows.view(len(embedded), self.near.in_features)).relu()
        hidden = (first + self.deep(first).relu()).float()
        post_of = torch.repeat_interleave(lengths)
        zeros = hidden.new_zeros(len(lengths), hidden.shape[1])
        largest = functional.pad(hidden, (0, 0, 0, 1)).gather(
            0, torch.as_tensor(_largest(_array(hidden), bags.posts), device=device)
        )
        pooled = torch.cat([largest, zeros.index_add(0, post_of, hidden) * (lengths[:, None] + 4) ** -0.5], dim=1)
        logits: Tensor = self.head(self.dropout(pooled))
        return logits

    def weights(self) -> Weights:
        layers = (part for layer in (self.near, self.deep, self.head) for part in (layer.weight.T, layer.bias))
        return Weights(*self.table.rounded(), *(_array(part).copy() for part in layers))


def _array(tensor: Tensor) -> Floats:
    return tensor.detach().cpu().contiguous().numpy()


@vectorised
def _largest(hidden: Floats, posts: Offsets) -> Offsets:
    """The word at which each channel of each post is largest; the number of words if it is never above 0."""
    places = np.full((len(posts) - 1, hidden.shape[1]), len(hidden))
    for post in range(len(places)):
        best, place = np.zeros(hidden.shape[1], np.float32), places[post]
        for word in range(posts[post], posts[post + 1]):
            for at in range(len(best)):
                place[at] = word if hidden[word, at] > best[at] else place[at]
                best[at] = max(best[at], hidden[word, at])
    return places
