"""What each word is asked to predict: its path in a Huffman tree, or itself against words drawn as noise."""

import numpy as np
from numpy.typing import NDArray

from ghirbal.jit import kernel

NOISE_POWER = 0.75


def keep_chances(counts: NDArray[np.int64], sample: float) -> NDArray[np.float32]:
    """word2vec's subsampling: the chance that an occurrence of each word is trained on."""
    if sample == 0:
        return np.ones(len(counts), np.float32)
    rarity = sample * counts.sum() / counts
    chances: NDArray[np.float32] = np.minimum(np.sqrt(rarity) + rarity, 1).astype(np.float32)
    return chances


def huffman_links(counts: NDArray[np.int64]) -> NDArray[np.int32]:
    """For counts in falling order: each node's `2 * parent + side`. Words come first, and the root has -1."""
    links = np.full(2 * len(counts) - 1, -1, np.int32)
    _merge_lightest(np.concatenate([counts, np.full(len(counts), np.iinfo(np.int64).max)]), links)
    return links


@kernel
def _merge_lightest(weights: NDArray[np.int64], links: NDArray[np.int32]) -> None:
    # Words and merged nodes each form a sorted queue, so no heap is needed.
    words = len(weights) // 2
    word, node = words - 1, words
    for parent in range(words, 2 * words - 1):
        weight = 0
        for side in range(2):
            if word >= 0 and weights[word] <= weights[node]:
                child, word = word, word - 1
            else:
                child, node = node, node + 1
            links[child] = 2 * parent + side
            weight += weights[child]
        weights[parent] = weight


class Noise:
    """Draws words by a power of their counts, in constant time each (Walker's alias method)."""

    def __init__(self, counts: NDArray[np.int64]) -> None:
        weights = counts.astype(np.float64) ** NOISE_POWER
        self._shares = weights * (len(counts) / weights.sum())
        self._aliases = np.arange(len(counts), dtype=np.int32)
        _fill_aliases(self._shares, self._aliases)

    def draw(self, random: np.random.Generator, rows: int, columns: int) -> NDArray[np.int32]:
        words = np.empty(rows * columns, np.int32)
        _pick(random.random(len(words)), self._shares, self._aliases, words)
        return words.reshape(rows, columns)


@kernel
def _fill_aliases(shares: NDArray[np.float64], aliases: NDArray[np.int32]) -> None:
    # Shares fall along the array: top up each from the end with the nearest word that still has more than one.
    donor = len(shares) - 1
    for word in range(len(shares) - 1, 0, -1):
        while donor > 0 and (donor >= word or shares[donor] <= 1):
            donor -= 1
        aliases[word] = donor
        shares[donor] -= 1 - shares[word]


@kernel
def _pick(
    uniform: NDArray[np.float64], shares: NDArray[np.float64], aliases: NDArray[np.int32], words: NDArray[np.int32]
) -> None:
    for index in range(len(words)):
        point = uniform[index] * len(shares)
        word = int(point)
        alias = aliases[word]
        words[index] = word if point - word < shares[word] else alias
