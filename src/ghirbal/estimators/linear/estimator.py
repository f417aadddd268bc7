"""A linear classifier over character and word n-grams."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from ghirbal.errors import InputError
from ghirbal.estimators.base import AttackBudget, Estimator, Expense, Task, Texts
from ghirbal.estimators.examples import HeldOut, Training
from ghirbal.estimators.linear.evidence import WaryMaker, WordEvidence
from ghirbal.estimators.linear.saliency import word_contributions
from ghirbal.estimators.linear.svm import Examples, Solution, fit_svm
from ghirbal.estimators.linear.tfidf import Floats, Rows, Tfidf
from ghirbal.estimators.linear.windows import Windows
from ghirbal.estimators.privacy import countable
from ghirbal.estimators.scores import Scores, per_class
from ghirbal.text import Profile
from ghirbal.text.hashing import Vocabulary
from ghirbal.text.packed import Packed
from ghirbal.text.restoration.prices import OTHER_SCRIPTS
from ghirbal.text.restoration.step import Restore
from ghirbal.text.restoration.wary import Wary, can_be_wary
from ghirbal.text.steps import Spans
from ghirbal.workers import Workers

if TYPE_CHECKING:
    from ghirbal.estimators.linear.blend import Blend, Blender

_FILE = "linear.safetensors"
# Each part is held out in turn, so every post serves for calibration and the final model learns from all.
_PARTS = 5
# Each column of targets is an SVM of its own for every part, so with more than this a draft holds out only one.
_MANY_COLUMNS = 10
_TYPICAL_POSTS = 2000


@dataclass(eq=False, kw_only=True)
class Linear(Estimator):
    kind = "linear"
    expense = Expense.LIGHT
    learns_categories = True
    default_rounds = 2
    attack_budget = AttackBudget(posts=600, queries=120)
    # The SVM's C, and how much word features count beside character features.
    cost: float = 0.1
    word_weight: float = 0.5
    # With harmful classes, score an uncommon Arabic word as the most harmful word that it could be a disguise of.
    wary: bool = True
    # With harmful classes, a post is as harmful as its worst few words, less a handicap.
    windows: bool = True
    # The folder of a vector set, and how much a logistic model on its pooled vectors counts beside the n-grams.
    vectors: str | None = None
    vector_weight: float = 0.1

    def __post_init__(self) -> None:
        self.blend_: Blend | None = None

    def check(self) -> None:
        if not (self.cost > 0 and self.word_weight >= 0):
            raise InputError("The setting cost must be above 0, and word_weight must not be below it.")

    def begin(self, training: Training, corpus: Sequence[str], task: Task) -> Profile:
        restore = task.profile.find(Restore)
        if self.wary and task.harmful and restore and can_be_wary(task.profile):
            return task.profile.with_step(restore.within(OTHER_SCRIPTS))
        return task.profile

    def learn(self, training: Training, prepared: list[str], task: Task) -> HeldOut:
        self.tfidf_ = Tfidf.fit(
            countable(training.texts, prepared, task.profile), training.sources, squeeze=task.defended
        )
        self.windows_ = Windows() if self.windows and task.defended and task.harmful else None
        features, make_wary = self.tfidf_.matrix(prepared), self._wary_maker(prepared, task)
        parts = 1 if training.is_draft and training.targets.shape[1] > _MANY_COLUMNS else _PARTS
        final = np.arange(len(prepared)), np.arange(0)
        trained, held_out = zip(*(training.split(part, _PARTS) for part in range(parts)), final, strict=True)
        logits, blender = [], self._blender(training, prepared, task)
        with Workers().running(partial(self._solve, features, training, task)) as solve:
            for (train, solved), held in zip(solve(trained), held_out, strict=True):
                (self.weights_, self.intercept_), self.categories_ = solved
                self.wary_ = make_wary(self.weights_) if make_wary else None
                self.blend_ = blender.fit(train) if blender else None
                if len(held):
                    logits.append(self.logits(Texts.of([prepared[row] for row in held], self.rereading(task)), task))
        return HeldOut(np.concatenate(held_out), np.concatenate(logits))

    def _blender(self, training: Training, prepared: list[str], task: Task) -> Blender | None:
        if self.vectors is None:
            return None
        from ghirbal.estimators.linear.blend import Blender

        held = self.blend_.table if self.blend_ else None
        return Blender(self.vectors, held, self.vector_weight, training, prepared, task)

    def _wary_maker(self, prepared: list[str], task: Task) -> WaryMaker | None:
        restore = task.profile.find(Restore)
        if restore is None or restore.prices.scope != OTHER_SCRIPTS:
            return None
        return WaryMaker(task.profile, restore.lexicon, self.tfidf_, prepared[:_TYPICAL_POSTS], task.harmful)

    def _solve(
        self, features: Rows, training: Training, task: Task, rows: NDArray[np.int64]
    ) -> tuple[Solution, Solution | None]:
        scales = np.where(self.tfidf_.vocabulary.is_word(), self.word_weight, 1.0)
        fit = partial(fit_svm, features, scales=scales, cost=self.cost, seed=task.seed)
        # Two classes share one column, which is for the second.
        (chosen, weights), first = training.balanced(rows, task.balance, task.seed), int(training.classes == 2)
        classes = fit(
            Examples(chosen, training.targets[chosen, first : training.classes], weights, training.weights[chosen])
        )
        if not task.categories:
            return classes, None
        worth = training.weights[rows]
        categories = Examples(rows, training.targets[rows, training.classes :], worth, worth)
        return classes, fit(categories, balancing=task.balance != "none")

    def rereading(self, task: Task) -> Profile:
        return self.wary_.following(task.profile) if self.wary_ else super().rereading(task)

    def logits(self, texts: Texts, task: Task) -> Scores:
        read = texts.prepared
        if self.windows_:
            margins = self.windows_.margins(self.tfidf_, self.weights_, self.intercept_, task.harmful, read)
        else:
            margins = per_class(self.tfidf_.rows(read).times(self.weights_) + self.intercept_)
        if self.blend_:
            margins += self.blend_.scores(read)
        return np.hstack([margins, self._category_margins(read, *self.categories_)]) if self.categories_ else margins

    def _category_margins(self, read: Packed, weights: Floats, intercept: Scores) -> Scores:
        if self.windows_:
            return self.windows_.highest(self.tfidf_, weights, read) + intercept
        return self.tfidf_.rows(read).times(weights) + intercept

    def internals(self) -> tuple[str, ...]:
        return ("saliency",)

    def saliency(self, text: str, target: int, task: Task) -> tuple[Spans, Scores]:
        spans, weights = word_contributions(self.tfidf_, self.weights_, text, target)
        return spans, task.scale * weights

    def count_parameters(self) -> int:
        blended = [self.blend_.coefficients, self.blend_.table.halves] if self.blend_ else []
        arrays: list[Any] = [
            self.tfidf_.signed_idf,
            self.weights_,
            self.intercept_,
            *(self.categories_ or ()),
            *blended,
        ]
        return sum(array.size for array in arrays)

    def save(self, folder: Path) -> dict[str, Any]:
        arrays: dict[str, NDArray[Any]] = {"hashes": self.tfidf_.vocabulary.hashes, "idf": self.tfidf_.signed_idf}
        if self.wary_ and isinstance(self.wary_.evidence, WordEvidence):
            arrays["sizes"] = self.wary_.evidence.sizes
        if self.categories_:
            arrays["category_weights"], arrays["category_intercept"] = self.categories_
        save_file(arrays | {"weights": self.weights_, "intercept": self.intercept_}, folder / _FILE)
        return {
            "squeeze": self.tfidf_.squeeze,
            "windows": self.windows_._asdict() if self.windows_ else None,
            "wary": self.wary_.save(folder) if self.wary_ else None,
            "blend": self.blend_.save(folder) if self.blend_ else None,
        }

    def load(self, folder: Path, state: dict[str, Any], task: Task) -> None:
        arrays = load_file(folder / _FILE)
        self.tfidf_ = Tfidf(Vocabulary.of(arrays["hashes"]), arrays["idf"], state["squeeze"])
        self.weights_, self.intercept_ = arrays["weights"], arrays["intercept"]
        self.categories_ = (arrays["category_weights"], arrays["category_intercept"]) if task.categories else None
        self.windows_ = Windows(**state["windows"]) if state.get("windows") else None
        self.wary_ = self.blend_ = None
        if state["wary"]:
            evidence = WordEvidence(self.tfidf_, arrays["sizes"], self.weights_, task.harmful, task.profile)
            self.wary_ = replace(Wary.load(folder, state["wary"]), evidence=evidence)
        if state.get("blend"):
            from ghirbal.estimators.linear.blend import Blend

            self.blend_ = Blend.load(folder, state["blend"])
