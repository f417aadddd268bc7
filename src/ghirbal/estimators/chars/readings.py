"""The right reading of each word of a disguised copy, which is known because its original is."""

import numpy as np
from numpy.typing import NDArray

from ghirbal.estimators.chars.features import AS_COMMON, AS_ENTRY, AS_WRITTEN, Evidence
from ghirbal.estimators.chars.reader import WordLists
from ghirbal.text.matching.known import OWN, UNKNOWN
from ghirbal.text.matching.search import DISGUISED, WRITTEN
from ghirbal.text.matching.words import Words, stretch_keys

UNSURE = -100
# Words are paired by their place among the letters, which fails if a copy has many more or fewer.
_MOST_DRIFT = 3


def right_readings(copies: Words, evidence: Evidence, originals: Words, lists: WordLists) -> NDArray[np.int64]:
    if len(originals.gaps) == 0:
        return np.full(len(copies.gaps), UNSURE)
    post = np.repeat(np.arange(len(copies.posts) - 1), np.diff(copies.posts))
    own_starts, starts = copies.bounds[copies.posts], originals.bounds[originals.posts]
    middles = (copies.bounds[:-1] + copies.bounds[1:] - 1) // 2 - own_starts[post] + starts[post]
    last = len(originals.gaps) - 1
    paired = np.minimum(originals.bounds.searchsorted(middles, "right") - 1, last)
    keys, old_keys = stretch_keys(copies.sums, copies.bounds), stretch_keys(originals.sums, originals.bounds)
    unchanged = (keys[:, None] == old_keys[np.clip(paired[:, None] + np.arange(-1, 2), 0, last)]).any(axis=1)
    old_ranks = lists.known.ranks(originals)[0][paired, OWN, None]
    is_common = ((evidence.ranks == old_ranks) & (old_ranks != UNKNOWN)).any(axis=1)
    entries = lists.matcher.find(originals, np.zeros(last + 1, bool))[paired, WRITTEN]["entry"]
    is_entry = (np.append(lists.groups, 0)[entries] > 0) & (evidence.matches[:, DISGUISED]["entry"] >= 0)
    drifted = (np.abs(np.diff(own_starts) - np.diff(starts)) > _MOST_DRIFT)[post]
    return np.select([drifted, unchanged, is_entry, is_common], [UNSURE, AS_WRITTEN, AS_ENTRY, AS_COMMON], AS_WRITTEN)
