"""The ready model's knowledge inside a trained model: its network, and how much of it the user's labels bear out."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from safetensors.numpy import load_file, save_file

from ghirbal.estimators.base import Task, Texts
from ghirbal.estimators.chars.estimator import Chars
from ghirbal.estimators.scores import Scores, harm_margin
from ghirbal.text import get_profile
from ghirbal.text.hashing import MIX, Hashes
from ghirbal.text.matching.search import DISGUISED, WRITTEN
from ghirbal.text.matching.words import cut, stretch_keys
from ghirbal.text.packed import Offsets, Packed
from ghirbal.text.restoration.display import careful_reading
from ghirbal.text.restoration.step import Restore

_FILE = "prior.safetensors"
_SURE = 1.0
PROFILE = get_profile(Chars.defence)


class Opinion(NamedTuple):
    """What the network makes of some posts."""

    # Its margin of harm, how far that is past doubt, its categories' logits, its pooled features, and a 1.
    features: Scores
    # The key of each word and each lexicon entry in the posts, the post that it is in, and whether it is an entry.
    keys: Hashes
    posts: Offsets
    is_entry: np.typing.NDArray[np.bool_]


def opinion_of(network: Chars, normalised: Packed, guessing: bool = True) -> Opinion:
    words = cut(normalised)
    evidence = network.reader_.lists.evidence(words)
    logits, pooled = network.judge(network.reader_.bags(words, evidence, guessing), harmful=(0,), classes=2)
    margin = logits[:, 0] - logits[:, 1]
    features = np.column_stack([margin, np.maximum(margin - _SURE, 0), logits[:, 2:], pooled, np.ones(len(pooled))])
    written_entries, disguised = evidence.matches[:, WRITTEN]["entry"], evidence.matches[:, DISGUISED]
    entries = np.where((written_entries < 0) & disguised["certain"], disguised["entry"], written_entries)
    posts = np.repeat(np.arange(len(pooled)), np.diff(words.posts))
    keys = np.append(stretch_keys(words.sums, words.bounds), MIX * evidence.entry_keys[entries[entries >= 0]])
    return Opinion(
        features.astype(np.float64), keys, np.append(posts, posts[entries >= 0]), np.arange(len(keys)) >= len(posts)
    )


def places_of(opinion: Opinion, keys: Hashes) -> tuple[Offsets, Offsets]:
    """Each pair of a post and a place in the sorted `keys` whose key the post has."""
    places = keys.searchsorted(opinion.keys)
    found = np.append(keys, np.uint64(0))[places] == opinion.keys
    posts, places = np.divmod(np.unique(opinion.posts[found] * (len(keys) + 1) + places[found]), len(keys) + 1)
    return posts, places


@dataclass(frozen=True, eq=False)
class Prior:
    network: Chars
    # For each column of logits: the weight of the estimator's own, and the weights of the opinion's features.
    own: Scores
    weights: Scores
    # Words and entries that the user's labels judge otherwise, and what each adds to the harmful classes.
    keys: Hashes
    corrections: Scores

    def blended(self, logits: Scores, texts: Texts, task: Task) -> Scores:
        normalised, restore = PROFILE.apply(texts.written), task.profile.find(Restore)
        if restore is None or not texts.guessing:
            return self.own * logits + self._added(normalised, texts.guessing, task)
        # The network and restoration miss different disguises, so the more harmful of their readings counts.
        unswapped, restored = restore.unswapped(normalised), careful_reading(task.profile).apply(normalised)
        added, rows = (
            self._added(unswapped, True, task),
            np.flatnonzero(list(map(str.__ne__, restored.texts(), unswapped.texts(), strict=True))),
        )
        if len(rows):
            other, classes = self._added(restored.take(rows), True, task), len(task.classes)
            worse = harm_margin(other[:, :classes], task.harmful) > harm_margin(added[rows, :classes], task.harmful)
            added[rows[worse]] = other[worse]
        return self.own * logits + added

    def _added(self, normalised: Packed, guessing: bool, task: Task) -> Scores:
        opinion = opinion_of(self.network, normalised, guessing)
        posts, places = places_of(opinion, self.keys)
        added: Scores = opinion.features @ self.weights
        added[:, list(task.harmful)] += np.bincount(posts, self.corrections[places], len(added))[:, None]
        return added

    def save(self, folder: Path) -> dict[str, Any]:
        """The network is saved too, so that a later ready model changes no answer."""
        arrays: dict[str, Any] = {name: getattr(self, name) for name in ("own", "weights", "keys", "corrections")}
        (folder / "prior").mkdir()
        save_file({name: np.ascontiguousarray(array) for name, array in arrays.items()}, folder / "prior" / _FILE)
        return self.network.save(folder / "prior")

    @classmethod
    def load(cls, folder: Path, state: dict[str, Any], task: Task) -> Self:
        network = Chars()
        network.load(folder / "prior", state, task)
        return cls(network, **load_file(folder / "prior" / _FILE))
