"""Teaching restoration which words matter to the task, since those are the ones that people disguise."""

import numpy as np

from ghirbal.estimators.scores import Scores, harm_margin, log_of
from ghirbal.models import Model
from ghirbal.text import Profile
from ghirbal.text.restoration.prices import OTHER_SCRIPTS
from ghirbal.text.restoration.step import Restore
from ghirbal.text.skeleton import Skeleton

# A word is favoured by this many nats at most, which its evidence earns from this much up.
_MOST_NATS, _FULL_EVIDENCE = 4.0, 7.0
# Dotless script and Arabizi disguise every word alike, so there favouring mostly invents insults.
_MOST_NATS_FOR_SCRIPTS = 1.0


def with_favoured_words(profile: Profile, judge: Model) -> Profile:
    """The profile, with its lexicon favouring the words that `judge` takes as evidence."""
    if skeleton := profile.find(Skeleton):
        profile = profile.with_step(skeleton.favouring(lambda words: _evidence(judge, words).tolist()))
    restore = profile.find(Restore)
    if restore is None:
        return profile
    most = _MOST_NATS_FOR_SCRIPTS if restore.prices.scope == OTHER_SCRIPTS else _MOST_NATS
    favouring = restore.favouring(lambda words: most * np.clip(_evidence(judge, words) / _FULL_EVIDENCE, 0, 1))
    return profile.with_step(favouring)


def _evidence(judge: Model, words: list[str]) -> Scores:
    """How far each word moves the log-odds from an empty post's: towards harm or, with no harmful class, any way."""
    logs = log_of(judge.predict_prepared(["", *words]))
    if not judge.policy_.harmful:
        moved: Scores = np.ptp(logs[1:] - logs[0], axis=1) / 2
        return moved
    odds = harm_margin(logs, judge.policy_.harmful)
    return odds[1:] - float(odds[0])
