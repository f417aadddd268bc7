"""Fingerprints of the public posts that a model learned from, so that figures can leave those posts out."""

from collections.abc import Sequence
from zlib import crc32

import numpy as np
import regex
from numpy.typing import NDArray

from ghirbal.text import normalize
from ghirbal.text.normalizer import LINK, MENTION

Fingerprints = NDArray[np.uint32]

SEEN_FILE = "seen.npy"
# Copies of a set differ in how they write links, mentions, line breaks, numbers and punctuation.
_UNSTABLE = regex.compile(rf"{MENTION}|{LINK}|<LF>|\P{{L}}+?")
# Anybody may write a shorter post again, so it is not taken for a copy.
_FEWEST_LETTERS = 15
_NONE = 0


def _each(texts: Sequence[str]) -> Fingerprints:
    letters = (_UNSTABLE.sub("", text).lower() for text in normalize(texts))
    return np.array([crc32(text.encode()) if len(text) >= _FEWEST_LETTERS else _NONE for text in letters], np.uint32)


def fingerprints_of(texts: Sequence[str]) -> Fingerprints:
    return np.setdiff1d(_each(texts), [_NONE]).astype(np.uint32)


def among(texts: Sequence[str], seen: Fingerprints) -> NDArray[np.bool_]:
    return np.isin(_each(texts), seen)
