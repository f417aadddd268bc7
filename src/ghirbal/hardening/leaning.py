"""Teaching restoration which words matter to the task, since those are the ones that people disguise."""

import numpy as np

from ghirbal.models import Model
from ghirbal.models.policy import Scores, harm_margin, log_of
from ghirbal.text import Profile
from ghirbal.text.restoration.step import Restore

# A word is favoured by this much of its evidence, up to a limit that keeps restoration from inventing insults.
_NATS_PER_LOGIT, _MOST_NATS = 0.6, 4.0


def leaning_profile(profile: Profile, judge: Model) -> Profile:
    """The profile, with its lexicon leaning towards the words that `judge` takes as evidence."""
    restore = profile.find(Restore)
    if restore is None:
        return profile
    return profile.with_step(restore.leaning(lambda words: np.clip(_NATS_PER_LOGIT * _evidence(judge, words), 0, _MOST_NATS)))


def _evidence(judge: Model, words: list[str]) -> Scores:
    """How far each word moves the log-odds from an empty post's: towards harm or, with no harmful class, any way."""
    logs = log_of(judge.predict_prepared(["", *words]))
    if not judge.policy_.harmful:
        moved: Scores = np.ptp(logs[1:] - logs[0], axis=1) / 2
        return moved
    odds = harm_margin(logs, judge.policy_.harmful)
    return odds[1:] - float(odds[0])
