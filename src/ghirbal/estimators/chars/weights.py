"""The trained network, run without torch. `module.py` is the same network for training."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ghirbal.estimators.chars.features import BAGS
from ghirbal.estimators.chars.reader import Bags, Columns
from ghirbal.jit import inline, vectorised
from ghirbal.text.packed import Offsets

Floats = NDArray[np.float32]


class Weights(NamedTuple):
    # A feature's embedding is its row of codes times its scale.
    codes: NDArray[np.int8]
    scales: Floats
    # How far a word is taken for the entry that it may be a disguise of.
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
        logits: Floats = self.pooled(bags) @ self.head + self.head_bias
        return logits

    def trust(self, bags: Bags) -> Floats:
        """How far each word is taken for the entry that it may be a disguise of; 0 if there is none."""
        return self._trust(add_rows(bags.columns, bags.ends, self.codes, self.scales), bags)

    def _trust(self, sums: Floats, bags: Bags) -> Floats:
        opening = np.tanh((sums[::BAGS] @ self.gate[:, 0] + self.gate_bias) / 2)
        trust: Floats = (1 + opening) / 2 * bags.has_guess()
        return trust

    def pooled(self, bags: Bags) -> Floats:
        """For each post, each channel's largest value, then its sum over the square root of the number of words."""
        sums, posts = add_rows(bags.columns, bags.ends, self.codes, self.scales), bags.posts // BAGS
        embedded = _mixed(sums, self._trust(sums, bags))
        first = embedded.take(neighbours(posts), axis=0).reshape(-1, len(self.near)) @ self.near
        first += self.near_bias
        np.maximum(first, 0, out=first)
        return pool(_add_second(first, first @ self.deep, self.deep_bias), posts)


@vectorised
def _mixed(sums: Floats, trust: Floats) -> Floats:
    """Each word between its two bags. One more word, of zeros, stands beyond the ends of a post."""
    embedded = np.zeros((len(trust) + 1, sums.shape[1]), np.float32)
    for word in range(len(trust)):
        written, guess, mixed = sums[BAGS * word], sums[BAGS * word + 1], embedded[word]
        for at in range(len(written)):
            mixed[at] = written[at] + trust[word] * (guess[at] - written[at])
    return embedded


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
