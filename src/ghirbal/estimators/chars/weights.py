"""The trained network, run without torch. `module.py` is the same network for training."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ghirbal.estimators.chars.reader import Bags, Columns
from ghirbal.jit import vectorised
from ghirbal.text.packed import Offsets

Floats = NDArray[np.float32]


class Weights(NamedTuple):
    # A feature's embedding is its row of codes times its scale.
    codes: NDArray[np.int8]
    scales: Floats
    # A convolution over each word and its two neighbours, then a second layer on each word alone.
    near: Floats
    near_bias: Floats
    deep: Floats
    deep_bias: Floats
    # From the pooled features to the logits.
    head: Floats
    head_bias: Floats

    def logits(self, bags: Bags) -> Floats:
        logits: Floats = self.pooled(bags) @ self.head + self.head_bias
        return logits

    def pooled(self, bags: Bags) -> Floats:
        """For each post, each channel's largest value, then its sum over the square root of the number of words."""
        first = _windows(*bags, self.codes, self.scales) @ self.near
        first += self.near_bias
        np.maximum(first, 0, out=first)
        return _pool(first, first @ self.deep, self.deep_bias, bags.posts)


@vectorised
def _windows(columns: Columns, words: Offsets, posts: Offsets, codes: NDArray[np.int8], scales: Floats) -> Floats:
    """Each word's embedding between those of the words before and after it."""
    width = codes.shape[1]
    windows, total = np.zeros((len(words) - 1, 3, width), np.float32), np.empty(width, np.float32)
    for post in range(len(posts) - 1):
        for word in range(posts[post], posts[post + 1]):
            total[:] = 0
            for column in columns[words[word] : words[word + 1]]:
                row, scale = codes[column], scales[column]
                for at in range(width):
                    total[at] += scale * np.float32(row[at])
            for reader in range(max(word - 1, posts[post]), min(word + 2, posts[post + 1])):
                place = windows[reader, word - reader + 1]
                for at in range(width):
                    place[at] = total[at]
    return windows.reshape(len(windows), 3 * width)


@vectorised
def _pool(first: Floats, second: Floats, bias: Floats, posts: Offsets) -> Floats:
    channels = first.shape[1]
    pooled = np.zeros((len(posts) - 1, 2, channels), np.float32)
    for post in range(len(pooled)):
        largest, total = pooled[post, 0], pooled[post, 1]
        share = np.float32((posts[post + 1] - posts[post] + 4) ** -0.5)
        for word in range(posts[post], posts[post + 1]):
            for at in range(channels):
                value = first[word, at] + max(second[word, at] + bias[at], np.float32(0))
                largest[at] = max(largest[at], value)
                total[at] += share * value
    return pooled.reshape(len(pooled), 2 * channels)
