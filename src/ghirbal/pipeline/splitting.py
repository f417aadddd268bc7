"""The main job's training and test posts. No test post may be one that the ready model learned from."""

from typing import NamedTuple

import numpy as np

from ghirbal.data import Dataset, DataSource, near_repeat_groups, read, split, training_and_test
from ghirbal.evaluation.rates import Mask
from ghirbal.evaluation.unseen import SeenPosts, leaves_enough, unseen_rows
from ghirbal.models.ready import ready_model

_TEST_SHARE = 0.2
# The other unseen posts are needed to set the thresholds.
_MOST_OF_THE_UNSEEN = 0.5


class Parts(NamedTuple):
    """If the `seen` posts could not be left out of the test, the models must not build on the ready model."""

    training: Dataset
    testing: Dataset
    seen: SeenPosts | None = None


def parts_of(posts: Dataset, test: DataSource | None, seed: int, knowledge: bool) -> Parts:
    tested = posts if test is None else read(test)
    seen = ready_model().has_seen(tested.texts) if knowledge else np.zeros(len(tested), bool)
    if not seen.any():
        return Parts(*training_and_test(posts, None if test is None else tested, seed))
    if test is None:
        return _drawn_from_unseen(posts, seen, seed)
    rows, found = unseen_rows(seen)
    return Parts(*training_and_test(posts, tested.take(rows), seed), found)


def _drawn_from_unseen(posts: Dataset, seen: Mask, seed: int) -> Parts:
    groups = near_repeat_groups(posts.texts)
    known = np.isin(groups, groups[seen])
    unseen = posts.take(np.flatnonzero(~known))
    if not leaves_enough(known) or len(set(unseen.labels)) < 2:
        return Parts(*training_and_test(posts, None, seed), SeenPosts(int(seen.sum()), len(posts), left_out=False))
    testing = split(unseen, min(_MOST_OF_THE_UNSEEN, _TEST_SHARE * len(posts) / len(unseen)), seed)[1]
    tested = set(testing.texts)
    training = posts.take(row for row, text in enumerate(posts.texts) if text not in tested)
    return Parts(*training_and_test(training, testing, seed), SeenPosts(int(seen.sum()), len(posts), left_out=True))
