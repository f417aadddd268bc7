"""SHAP, LIME and occlusion as designs: which words to take out, and how to turn the scores into weights.

Each method is linear in the scores, so a design depends only on the number of words and serves every post of that
length. SHAP and LIME are weighted regressions that differ in how much each number of removed words counts.
"""

from functools import lru_cache
from itertools import combinations
from math import comb
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ghirbal.explainers.words import Masks

Floats = NDArray[np.float64]

# The `lime` package's kernel width, on its scale of 100 times the cosine distance.
_LIME_WIDTH = 25
# Its ridge penalty of 1 against the weight of its 5,000 samples.
_LIME_PENALTY = 1 / 5000


class Design(NamedTuple):
    """The first mask keeps every word. `projection @ scores` gives the base, then one weight for each word."""

    masks: Masks
    projection: Floats


@lru_cache(maxsize=128)
def shap(words: int, samples: int, seed: int) -> Design:
    """Kernel SHAP over pairs of opposite masks. With a sample for every mask, these are the exact Shapley values."""
    sizes = np.arange(1, words // 2 + 1)
    # The middle size is its own opposite, so it has half as many pairs, and half the weight.
    shares = np.where(2 * sizes == words, 0.5, 1.0)
    masks, weights = _draw(words, sizes, shares, shares / (sizes * (words - sizes)), samples // 2 - 1, seed, True)
    masks, weights = np.vstack([masks, ~masks]), np.tile(weights, 2)
    # Centred masks cannot move the sum of the weights, so the regression only shares out the fixed total.
    kept = masks.mean(axis=1)
    centred = masks - kept[:, None]
    weighted = centred.T * weights
    fit = np.linalg.solve(weighted @ centred + 1, weighted)
    total = 1 / words - fit @ kept
    rows = np.column_stack([total, -total - fit.sum(axis=1), fit])
    ends = np.array([[True], [False]]).repeat(words, axis=1)
    return Design(np.vstack([ends, masks]), np.vstack([np.eye(1, len(masks) + 2, 1), rows]))


@lru_cache(maxsize=128)
def lime(words: int, samples: int, seed: int) -> Design:
    """LIME's regression. Masks are drawn as often as its kernel would weigh them, so that none is wasted."""
    sizes = np.arange(1, words + 1)
    closeness = np.exp(-((100 * (1 - np.sqrt(1 - sizes / words)) / _LIME_WIDTH) ** 2) / 2)
    masks, weights = _draw(words, sizes, closeness, closeness / words, samples - 1, seed, False)
    masks, weights = np.vstack([np.ones(words, bool), masks]), np.append(1 / samples, weights)
    features = np.column_stack([np.ones(len(masks)), masks])
    weighted = features.T * weights
    # One word has two masks and an exact fit, which the penalty would shrink to nothing.
    penalty = np.diag([0] + [_LIME_PENALTY if words > 1 else 0] * words)
    return Design(masks, np.linalg.solve(weighted @ features + penalty, weighted))


def occlusion(words: int, samples: int, seed: int) -> Design:
    """A word's weight is what the score loses without it. The base is the score with no words."""
    masks = np.vstack([np.ones(words, bool), np.zeros(words, bool), ~np.eye(words, dtype=bool)])
    rows = np.column_stack([np.ones(words), np.zeros(words), -np.eye(words)])
    return Design(masks, np.vstack([np.eye(1, words + 2, 1), rows]))


def _draw(
    words: int, sizes: NDArray[np.int64], shares: Floats, masses: Floats, count: int, seed: int, paired: bool
) -> tuple[Masks, Floats]:
    """Distinct masks that remove `sizes` words, as many as `shares` say. Each size's weights sum to its mass."""
    random = np.random.default_rng([seed, words])
    # Of two opposite masks of the middle size, only the one that keeps the last word is drawn.
    pools = [words - (paired and 2 * size == words) for size in sizes.tolist()]
    available = np.array([min(comb(pool, size), count) for pool, size in zip(pools, sizes.tolist(), strict=True)])
    # Every word is removed alone first, so that the regression can always tell any two words apart.
    counts = _allot(count, shares, available, words)
    masks, row = np.ones((counts.sum(), words), bool), 0
    for pool, size, wanted in zip(pools, sizes.tolist(), counts.tolist(), strict=True):
        masks[np.arange(row, row + wanted)[:, None], _subsets(pool, size, wanted, random)] = False
        row += wanted
    return masks, np.repeat(masses / np.maximum(counts, 1), counts)


def _allot(count: int, shares: Floats, available: NDArray[np.int64], first: int) -> NDArray[np.int64]:
    """Divide `count` in proportion to `shares` (by highest averages), with at least `first` for the first share."""
    taken = np.arange(count)
    claims = np.where(taken < available[:, None], shares[:, None] / (taken + 0.5), 0)
    claims[:1, :first][claims[:1, :first] > 0] = np.inf
    won = np.argsort(-claims, axis=None, kind="stable")[: min(count, int(available.sum()))]
    return np.bincount(won // count, minlength=len(shares))


def _subsets(pool: int, size: int, count: int, random: np.random.Generator) -> NDArray[np.int64]:
    if comb(pool, size) <= 4 * count:
        return random.permutation(np.array(list(combinations(range(pool), size))))[:count]
    found: dict[tuple[int, ...], None] = {}
    while len(found) < count:
        drawn = np.sort(random.random((count, pool)).argsort(axis=1)[:, :size], axis=1)
        found |= dict.fromkeys(map(tuple, drawn.tolist()))
    return np.array(list(found)[:count], np.int64).reshape(count, size)
