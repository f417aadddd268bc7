"""Teaching restoration which words matter to the task, since those are the ones that people disguise."""

import numpy as np

from ghirbal.models import Model
from ghirbal.models.policy import Scores, log_of
from ghirbal.text import Profile
from ghirbal.text.restoration.step import Restore

K = dict(MOST=4.0, SLOPE=0.6, LEAST=0.0)


def leaning_profile(profile: Profile, judge: Model) -> Profile:
    """The profile, with its lexicon leaning towards the words that `judge` takes as evidence."""
    restore = profile.find(Restore)
    if restore is None:
        return profile

    def nats_for(words: list[str]) -> Scores:
        evidence = _evidence(judge, judge.predict_prepared(["", *words]))
        return np.clip(K["SLOPE"] * evidence[1:], K["LEAST"], K["MOST"])

    return profile.with_step(restore.leaning(nats_for))


def _evidence(judge: Model, probabilities: Scores) -> Scores:
    """How far each row moves the log-odds from the first row's: towards harm or, with no harmful class, any way."""
    logs = log_of(probabilities)
    if not judge.policy_.harmful:
        moved: Scores = np.ptp(logs - logs[0], axis=1) / 2
        return moved
    harmful = np.isin(np.arange(logs.shape[1]), judge.policy_.harmful)
    odds: Scores = logs[:, harmful].max(axis=1) - logs[:, ~harmful].max(axis=1)
    return odds - float(odds[0])
