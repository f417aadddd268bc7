import heapq

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ghirbal.vectors.kernels import END, Block, Scratch, train_block
from ghirbal.vectors.sampling import Noise, huffman_links, keep_chances
from ghirbal.vectors.simd import padded_zeros

falling_counts = st.lists(st.integers(1, 10**9), min_size=2, max_size=60).map(
    lambda counts: np.sort(counts)[::-1].copy()
)


def path(links, word):
    steps = []
    while links[word] >= 0:
        word, side = divmod(int(links[word]), 2)
        steps.append((word, side))
    return steps


@given(falling_counts)
def test_the_tree_is_an_optimal_prefix_code(counts):
    heap, least = sorted(counts.tolist()), 0
    while len(heap) > 1:
        merged = heapq.heappop(heap) + heapq.heappop(heap)
        heapq.heappush(heap, merged)
        least += merged
    links = huffman_links(counts)
    codes = [tuple(side for _, side in path(links, word)) for word in range(len(counts))]
    assert sum(count * len(code) for count, code in zip(counts, codes, strict=True)) == least
    assert len(set(codes)) == len(codes)


@pytest.mark.parametrize(
    "counts", [[5, 5, 5], [1000, 1], [900, 800, 700, 40, 30, 2, 1], [10**6 // n for n in range(1, 200)]]
)
def test_noise_follows_the_three_quarter_power(counts):
    drawn = Noise(np.array(counts)).draw(np.random.default_rng(0), 100_000, 5)
    wanted = np.power(counts, 0.75) / np.power(counts, 0.75).sum()
    assert np.abs(np.bincount(drawn.ravel()) / drawn.size - wanted).max() < 0.002


def test_subsampling_agrees_with_gensim(gensim):
    counts = np.array([50_000, 9_000, 400, 30, 5])
    peer = gensim.models.Word2Vec(min_count=1, sample=1e-3)
    peer.build_vocab_from_freq({str(row): count for row, count in enumerate(counts)})
    assert keep_chances(counts, 1e-3) == pytest.approx(peer.wv.expandos["sample_int"] / 2**32, rel=1e-5)


def plain_word2vec(weights, links, block, cbow):
    for at, word in enumerate(block.words):
        post = np.cumsum(block.words == END)
        near = [n for n in range(len(post)) if 0 < abs(n - at) <= block.reaches[at] and post[n] == post[at]]
        near = [n for n in sorted(near, key=lambda n: (n > at, abs(n - at))) if block.words[n] != END]
        if word == END or not near:
            continue
        first = len(weights) // 2
        noise = [(first + other, 0) for other in block.negatives[at] if other != word]
        rows, labels = zip(*([(first + word, 1), *noise] if block.negatives.size else path(links, word)), strict=True)
        for inputs in [block.words[near]] if cbow else block.words[near, None]:
            hidden = weights[inputs].mean(axis=0)
            steps = (labels - 1 / (1 + np.exp(-weights[list(rows)] @ hidden))) * block.rates[at]
            change = steps @ weights[list(rows)]
            np.add.at(weights, list(rows), np.outer(steps, hidden))
            np.add.at(weights, inputs, change)


@pytest.mark.parametrize("dim", [5, 40])
@pytest.mark.parametrize("negative", [0, 1, 4, 5])
@pytest.mark.parametrize("cbow", [False, True])
def test_updates_match_plain_numpy(cbow, negative, dim):
    random, size = np.random.default_rng(negative), 40
    words = random.integers(0, size, 60, np.int32)
    words[[0, 7, 9, 10, 30, -1]] = END
    negatives = np.array([random.permutation(size)[:negative] for _ in words], np.int32)
    block = Block(words, random.integers(1, 4, 60, np.int32), negatives, np.linspace(0.1, 0.05, 60, dtype=np.float32))
    links, weights = huffman_links(1000 // np.arange(1, size + 1)), padded_zeros(2 * size, dim)
    weights[:, :dim] = random.normal(0, 0.3, (2 * size, dim))
    before, wanted = weights.copy(), weights.astype(np.float64)
    plain_word2vec(wanted, links, block, cbow)
    train_block(weights, links, block, cbow, Scratch.sized(dim, 3, negative))
    assert np.abs(weights - before).max() > 0.05
    assert weights == pytest.approx(wanted, abs=2e-3)
    assert not weights[:, dim:].any()
