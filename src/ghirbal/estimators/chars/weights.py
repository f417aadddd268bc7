"""The trained network, run without torch. `module.py` is the same network for training."""

from typing import Any, NamedTuple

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
        # One more word, with no features, stands beyond the ends of a post.
        embedded = add_rows(bags.columns, np.append(bags.words, bags.words[-1]), self.codes, self.scales)
        first = embedded.take(neighbours(bags.posts), axis=0).reshape(-1, len(self.near)) @ self.near
        first += self.near_bias
        np.maximum(first, 0, out=first)
        return _pool(first, first @ self.deep, self.deep_bias, bags.posts)


@vectorised
def add_rows(columns: Columns, words: Offsets, rows: NDArray[Any], scales: Floats) -> Floats:
    """Each word's embedding."""
    sums = np.zeros((len(words) - 1, rows.shape[1]), np.float32)
    for word in range(len(sums)):
        total = sums[word]
        for column in columns[words[word] : words[word + 1]]:
            row, scale = rows[column], scales[column]
            for at in range(len(total)):
                total[at] += scale * np.float32(row[at])
    return sums


def neighbours(posts: Offsets) -> Offsets:
    """The word before each word, itself and the word after. Where its post has none, the number of words stands."""
    places = np.arange(posts[-1])[:, None] + np.arange(-1, 2)
    filled = np.diff(posts) > 0
    places[posts[:-1][filled], 0] = places[posts[1:][filled] - 1, 2] = posts[-1]
    return places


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
