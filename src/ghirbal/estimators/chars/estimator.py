"""A small network over the letters of each word, how common it is, and the abusive words that it may be."""

from collections.abc import Sequence
from compression import zstd
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file, save_file

from ghirbal.errors import InputError
from ghirbal.estimators.base import AttackBudget, Estimator, Expense, Task, Texts
from ghirbal.estimators.chars.guesses import with_guesses
from ghirbal.estimators.chars.reader import Bags, Reader, WordLists
from ghirbal.estimators.chars.table import Table
from ghirbal.estimators.chars.weights import Floats, Weights
from ghirbal.estimators.examples import HeldOut, Training
from ghirbal.estimators.privacy import by_source, countable
from ghirbal.estimators.scores import Scores
from ghirbal.registry import import_object
from ghirbal.text import get_profile
from ghirbal.text.hashing import Vocabulary

_ARRAYS, _WORDS = "chars.safetensors", "chars-words.txt.zst"
# Few posts get smaller batches, so that an epoch still has this many steps.
_LEAST_STEPS = 60
_NO_WORDS = -6.0


@dataclass(eq=False, kw_only=True)
class Chars(Estimator):
    kind = "chars"
    expense = Expense.LIGHT
    learns_categories = guesses = True
    # It reads disguises itself, and ends its training with a search of its own.
    defence = "unrestored"
    default_rounds = 0
    attack_budget = AttackBudget(posts=600, queries=120)

    # The most features that get an embedding, its size, and the width of the layers.
    features: int = 280_000
    dim: int = 48
    channels: int = 128
    dropout: float = 0.2
    epochs: int = 3
    learning_rate: float = 0.002
    embedding_rate: float = 0.05
    weight_decay: float = 0.1
    batch_size: int = 256
    # For a defended model: the share of the posts that get a random disguise in each epoch, the further epochs against
    # a search, and the number of posts searched in each of those.
    disguised: float = 0.5
    search_epochs: int = 2
    searched: int = 2000

    def check(self) -> None:
        if (
            min(self.features, self.dim, self.channels, self.epochs, self.batch_size, self.searched) < 1
            or self.learning_rate <= 0
        ):
            raise InputError("The sizes, epochs, searched and learning_rate must be above 0.")
        if not (0 <= self.dropout < 1 and min(self.disguised, self.search_epochs) >= 0):
            raise InputError(
                "The setting dropout is a share below 1, and disguised and search_epochs must not be below 0."
            )
        import_object("ghirbal.estimators.chars.lesson")

    def learn(self, training: Training, prepared: list[str], task: Task) -> HeldOut:
        from ghirbal.estimators.chars.fitting import fit_lists, fit_reader
        from ghirbal.estimators.chars.lesson import CharsLesson
        from ghirbal.estimators.chars.module import CharsModule
        from ghirbal.estimators.neural.loop import Schedule, seeded, train

        rows, held = training.split()
        rows = rows[np.sort(np.unique(training.sources[rows], return_index=True)[1])]
        counted = countable(training.texts, prepared, task.profile)
        posts = [post for (post,) in by_source([counted[row] for row in rows], range(len(rows)))]
        risks = training.targets[rows][:, list(task.harmful)].sum(axis=1) if task.harmful else None
        self.reader_ = fit_reader(fit_lists(posts, risks), posts, self.features)
        with seeded(task.seed):
            table = Table(len(self.reader_.vocabulary.hashes), self.dim, self.embedding_rate, task.seed)
            module = CharsModule(table, self.channels, training.targets.shape[1], self.dropout)
        batch_size = min(self.batch_size, len(prepared) // _LEAST_STEPS + 1)
        disguised = self.disguised if task.defended else 0
        lesson = CharsLesson(module, self.reader_, training, prepared, task, batch_size, disguised, self.searched)
        schedule = Schedule(self.epochs, self.learning_rate, self.weight_decay, 0.05, seed=task.seed)
        self.history_ = train(lesson, schedule)
        if task.defended and self.search_epochs:
            # Free to change, the other layers would learn to judge a post by its topic once its insult is hidden.
            module.freeze_all_but_the_gate()
            lesson.searching = True
            train(lesson, replace(schedule, epochs=self.search_epochs, weight_decay=0))
        self.weights_ = module.weights()
        return HeldOut(held, self.logits(Texts.of([prepared[row] for row in held]), task))

    def logits(self, texts: Texts, task: Task) -> Scores:
        return self.judge(self.reader_(texts.prepared, texts.guessing), task.harmful, len(task.classes))[0]

    def judge(self, bags: Bags, harmful: tuple[int, ...], classes: int) -> tuple[Scores, Floats]:
        """The logits, and the pooled features that they come from. A post with no words does no harm."""
        pooled = self.weights_.pooled(bags := bags.without_empty_words())
        logits = self.weights_.logits_from(pooled).astype(np.float64)
        logits[np.ix_(np.diff(bags.posts) == 0, [*harmful, *range(classes, logits.shape[1])])] = _NO_WORDS
        return logits, pooled

    def with_guesses(self, texts: Sequence[str]) -> list[str]:
        return with_guesses(texts, get_profile(self.defence), self.reader_, self.weights_)

    def count_parameters(self) -> int:
        return sum(array.size for array in self.weights_)

    def history(self) -> list[dict[str, float]]:
        return self.history_

    def save(self, folder: Path) -> dict[str, Any]:
        lists = self.reader_.lists
        arrays: dict[str, Any] = {
            "hashes": self.reader_.vocabulary.hashes,
            "groups": lists.groups,
            "worth": lists.worth,
            "costs": lists.costs,
        }
        save_file(arrays | self.weights_._asdict(), folder / _ARRAYS)
        (folder / _WORDS).write_bytes(zstd.compress("\n".join([*lists.entries, *lists.known_words]).encode(), 12))
        return {"history": self.history_}

    def load(self, folder: Path, state: dict[str, Any], task: Task) -> None:
        arrays, words = (
            load_file(folder / _ARRAYS),
            zstd.decompress((folder / _WORDS).read_bytes()).decode().split("\n"),
        )
        entries = len(arrays["groups"])
        lists = WordLists(words[entries:], words[:entries], arrays["groups"], arrays["worth"], arrays["costs"])
        self.reader_, self.history_ = Reader(lists, Vocabulary.of(arrays["hashes"])), state["history"]
        self.weights_ = Weights(*(arrays[name] for name in Weights._fields))
