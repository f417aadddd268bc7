"""The trained network, run without torch. `module.py` is the same network for training."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ghirbal.estimators.chars.features import AS_WRITTEN, BAGS
from ghirbal.estimators.chars.reader import Bags, Columns
from ghirbal.estimators.scores import softmax
from ghirbal.jit import inline, vectorised
from ghirbal.text.packed import Offsets

Floats = NDArray[np.float32]


class Weights(NamedTuple):
    # A feature's embedding is its row of codes times its scale.
    codes: NDArray[np.int8]
    scales: Floats
    # Two layers that weigh a word's readings, from their embeddings and those of its neighbours as they are written.
    doubt: Floats
    doubt_bias: Floats
    gate: Floats
    gate_bias: Floats
    # A convolution over each word and its two neighbours, then a second layer on each word alone.
    near: Floats
    near_bias: Floats
    deep: Floats
    deep_bias: Floats
    # From the pooled features to the logits.
    head: Floats
    head_bias: Floats

    def logits(self, bags: Bags) -> Floats:
        return self.logits_from(self.pooled(bags))

    def logits_from(self, pooled: Floats) -> Floats:
        logits: Floats = pooled @ self.head + self.head_bias
        return logits

    def read(self, bags: Bags) -> tuple[Floats, Offsets, Floats]:
        """Each word's embedding, and one of zeros; the words with several readings; and each reading's share."""
        sums = add_rows(bags.columns, padded(bags.ends), self.codes, self.scales).reshape(-1, BAGS, self.codes.shape[1])
        (words, barred), embedded = bags.choices(), sums[:, AS_WRITTEN].copy()
        readings, around = sums[words], embedded[neighbours(bags.posts // BAGS)[words, ::2]]
        seen = np.concatenate([readings, around], axis=1).reshape(-1, len(self.doubt))
        shares = softmax(np.maximum(seen @ self.doubt + self.doubt_bias, 0) @ self.gate + self.gate_bias + barred)
        embedded[words] = np.einsum("wr,wrd->wd", shares, readings)
        return embedded, words, shares.astype(np.float32)

    def pooled(self, bags: Bags) -> Floats:
        """For each post, each channel's largest value, then its sum over the square root of the number of words."""
        posts = bags.posts // BAGS
        first = self.read(bags)[0].take(neighbours(posts), axis=0).reshape(-1, len(self.near)) @ self.near
        first += self.near_bias
        np.maximum(first, 0, out=first)
        return pool(_add_second(first, first @ self.deep, self.deep_bias), posts)


def padded(ends: Offsets) -> Offsets:
    """With one more word, which has no features and stands beyond the ends of every post."""
    return np.append(ends, [ends[-1]] * BAGS)


@vectorised
def add_rows(columns: Columns, words: Offsets, rows: NDArray[Any], scales: Floats) -> Floats:
    """Each bag's embedding."""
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
def _add_second(first: Floats, second: Floats, bias: Floats) -> Floats:
    for word in range(len(first)):
        total, added = first[word], second[word]
        for at in range(len(bias)):
            total[at] += max(added[at] + bias[at], np.float32(0))
    return first


@inline
def share_of(posts: Offsets, post: int) -> np.float32:
    return np.float32((posts[post + 1] - posts[post] + 4) ** -0.5)


@vectorised
def pool(hidden: Floats, posts: Offsets) -> Floats:
    channels = hidden.shape[1]
    pooled = np.zeros((len(posts) - 1, 2, channels), np.float32)
    for post in range(len(pooled)):
        largest, total, share = pooled[post, 0], pooled[post, 1], share_of(posts, post)
        for word in range(posts[post], posts[post + 1]):
            values = hidden[word]
            for at in range(channels):
                largest[at] = max(largest[at], values[at])
                total[at] += share * values[at]
    return pooled.reshape(len(pooled), 2 * channels)
