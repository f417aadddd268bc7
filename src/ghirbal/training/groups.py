"""Examples that teach a model that naming a group is no evidence of harm, while insulting one still is."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from ghirbal.data.abuse import bundled_rows
from ghirbal.estimators.examples import Training
from ghirbal.models import Model
from ghirbal.text import normalize

# For each label: the sentences made for each term, and their weight beside the user's posts.
_SENTENCES = {"harmless": (12, 0.8), "harmful": (6, 0.4)}
# With fewer posts than this, the weights shrink so that the sentences do not swamp them.
_FULL_WEIGHT_POSTS = 3000
# Unless insults are flagged this much more often than mentions, the task is another kind of harm, such as spam.
_LEAST_CONTRAST = 0.08


def with_group_examples(training: Training, judge: Model, seed: int) -> Training:
    """Add harmless and harmful sentences about the same groups. They share nothing with the fairness check."""
    rng, harmful = np.random.default_rng(seed), judge.policy_.harmful
    harmless = Counter(target for target in training.labels.tolist() if target not in harmful)
    naming, swapped = _groups_swapped(training, rng)
    shares = np.bincount(training.labels[naming], minlength=len(judge.classes_)) / np.bincount(training.labels)
    training = training.plus_copies(naming, swapped, 1.0)
    mentions, insults = _sentences("harmless", rng), _sentences("harmful", rng)
    training = _plus(training, "harmless", mentions, harmless.most_common(1)[0][0])
    flagged = _flagged(judge, insults)
    if flagged.total() / len(insults) - _flagged(judge, mentions).total() / len(mentions) < _LEAST_CONTRAST:
        return training
    # Of the classes that fit, the one whose posts name groups most often is hate rather than plain abuse.
    return _plus(training, "harmful", insults, max(dict(flagged.most_common()), key=lambda target: shares[target]))


def _flagged(judge: Model, texts: list[str]) -> Counter[int]:
    chosen = judge.policy_.choose(judge.predict_proba(texts)).tolist()
    return Counter(target for target in chosen if target in judge.policy_.harmful)


def _groups_swapped(training: Training, rng: np.random.Generator) -> tuple[NDArray[np.int64], list[str]]:
    """The user's posts that name a group, and each naming another instead: what else it says must carry its label."""
    terms = bundled_rows("group-terms")
    form_of = dict(zip(normalize([row["term"] for row in terms]), (row["form"] for row in terms), strict=True))
    others = {form: [row["term"] for row in terms if row["form"] == form] for form in form_of.values()}
    posts = [text.split() for text in normalize(training.texts[: training.originals])]
    rows = np.flatnonzero([not form_of.keys().isdisjoint(words) for words in posts])
    swapped = [[rng.choice(others[form_of[word]]) if word in form_of else word for word in posts[row]] for row in rows]
    return rows, [" ".join(words) for words in swapped]


def _plus(training: Training, label: str, texts: list[str], target: int) -> Training:
    weight = _SENTENCES[label][1] * min(1.0, training.originals / _FULL_WEIGHT_POSTS)
    # Which kinds of harm an insult holds depends on the user's categories, so there it is unknown.
    return training.plus(texts, target, 0 if label == "harmless" else np.nan, weight)


def _sentences(label: str, rng: np.random.Generator) -> list[str]:
    """Each term in some of the frames that fit its grammatical form."""
    sentences = []
    for term in bundled_rows("group-terms"):
        frames = [
            row["frame"] for row in bundled_rows("group-frames") if (row["label"], row["form"]) == (label, term["form"])
        ]
        drawn = rng.permutation(len(frames))[: _SENTENCES[label][0]]
        sentences += [frames[row].replace("{}", term["term"]) for row in drawn]
    return sentences
