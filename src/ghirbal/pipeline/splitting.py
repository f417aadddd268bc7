"""The main job's training and test posts. No test post may be one that the ready model learned from."""

from typing import NamedTuple

import numpy as np

from ghirbal.data import Dataset, DataSource, near_repeat_groups, split, training_and_test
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
    training, testing = training_and_test(posts, test, seed)
    if not (knowledge and (seen := ready_model().has_seen(testing.texts)).any()):
        return Parts(training, testing)
    if test is None:
        return _drawn_from_unseen(posts, Parts(training, testing), seed)
    rows, found = unseen_rows(seen)
    return Parts(training, testing.take(rows), found)


def _drawn_from_unseen(posts: Dataset, usual: Parts, seed: int) -> Parts:
    seen, groups = ready_model().has_seen(posts.texts), near_repeat_groups(posts.texts)
    known = np.isin(groups, groups[seen])
    unseen = posts.take(np.flatnonzero(~known))
    if not leaves_enough(known) or len(set(unseen.labels)) < 2:
        return usual._replace(seen=SeenPosts(int(seen.sum()), len(posts), left_out=False))
    testing = split(unseen, min(_MOST_OF_THE_UNSEEN, _TEST_SHARE * len(posts) / len(unseen)), seed)[1]
    tested = set(testing.texts)
    training = posts.take(row for row, text in enumerate(posts.texts) if text not in tested)
    return Parts(*training_and_test(training, testing, seed), SeenPosts(int(seen.sum()), len(posts), left_out=True))
