"""The default model: a linear classifier over character and word n-grams."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from ghirbal.estimators.scores import Scores, Targets, per_class
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from ghirbal.errors import InputError
from ghirbal.estimators.linear.evidence import WaryMaker, WordEvidence
from ghirbal.estimators.linear.ngrams import Vocabulary
from ghirbal.estimators.linear.svm import Examples, fit_svm
from ghirbal.estimators.linear.tfidf import Floats, Rows, Tfidf
from ghirbal.estimators.linear.windows import Windows
from ghirbal.models.model import AttackBudget, Model
from ghirbal.text import Profile
from ghirbal.text.packed import Packed, pack
from ghirbal.text.restoration.prices import OTHER_SCRIPTS
from ghirbal.text.restoration.step import Restore
from ghirbal.text.restoration.wary import Wary, can_be_wary
from ghirbal.workers import Workers

if TYPE_CHECKING:
    from ghirbal.estimators.examples import HeldOut, Training
    from ghirbal.estimators.linear.blend import Blend, Blender

_FILE = "linear.safetensors"
# Each part is held out in turn, so every post serves for calibration and the final model learns from all.
_PARTS = 5
_TYPICAL_POSTS = 2000


@dataclass(eq=False, kw_only=True)
class Linear(Model):
    kind = "linear"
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

    def resume(self, texts: Iterable[str], targets: Targets, corpus: Iterable[str] = ()) -> Training:
        if not (self.cost > 0 and self.word_weight >= 0):
            raise InputError("The setting cost must be above 0, and word_weight must not be below it.")
        training = super().resume(texts, targets, corpus)
        restore = self.profile_.find(Restore)
        if self.wary and self.policy_.harmful and restore and can_be_wary(self.profile_):
            self.profile_ = self.profile_.with_step(restore.within(OTHER_SCRIPTS))
        return training

    def _learn(self, training: Training, prepared: list[str]) -> HeldOut:
        from ghirbal.estimators.examples import HeldOut

        self.tfidf_ = Tfidf.fit(prepared, training.sources, squeeze=self.defended)
        self.windows_ = Windows() if self.windows and self.defended and self.policy_.harmful else None
        features, make_wary = self.tfidf_.matrix(prepared), self._wary_maker(prepared)
        final = np.arange(len(prepared)), np.arange(0)
        trained, held_out = zip(*(training.split(part, _PARTS) for part in range(_PARTS)), final, strict=True)
        logits, blender = [], self._blender(training, prepared)
        with Workers().running(partial(self._solve, features, training)) as solve:
            for (train, solved), held in zip(solve(trained), held_out, strict=True):
                self.weights_, self.intercept_ = solved
                self.wary_ = make_wary(self.weights_) if make_wary else None
                self.blend_: Blend | None = blender.fit(train) if blender else None
                logits.append(self._logits(self._rereading().apply(pack([prepared[row] for row in held]))))
        return HeldOut(np.concatenate(held_out), np.concatenate(logits))

    def _blender(self, training: Training, prepared: list[str]) -> Blender | None:
        if self.vectors is None:
            return None
        from ghirbal.estimators.linear.blend import Blender

        return Blender(self, training, prepared)

    def _wary_maker(self, prepared: list[str]) -> WaryMaker | None:
        restore = self.profile_.find(Restore)
        if restore is None or restore.prices.scope != OTHER_SCRIPTS:
            return None
        return WaryMaker(self.profile_, restore.lexicon, self.tfidf_, prepared[:_TYPICAL_POSTS], self.policy_.harmful)

    def _solve(self, features: Rows, training: Training, rows: NDArray[np.int64]) -> tuple[Floats, Scores]:
        rows, weights = training.balanced(rows, self.balance, self.seed)
        scales = np.where(self.tfidf_.vocabulary.is_word(), self.word_weight, 1.0)
        examples = Examples(rows, training.targets[rows], weights, training.weights[rows])
        return fit_svm(features, examples, scales, self.cost, self.seed)

    def _rereading(self) -> Profile:
        return self.wary_.following(self.profile_) if self.wary_ else super()._rereading()

    def _logits(self, read: Packed, guessing: bool = True) -> Scores:
        if self.windows_:
            margins = self.windows_.margins(self.tfidf_, self.weights_, self.intercept_, self.policy_.harmful, read)
        else:
            margins = per_class(self.tfidf_.rows(read).times(self.weights_) + self.intercept_)
        return margins + self.blend_.scores(read) if self.blend_ else margins

    def _save(self, folder: Path) -> dict[str, Any]:
        arrays: dict[str, NDArray[Any]] = {"hashes": self.tfidf_.vocabulary.hashes, "idf": self.tfidf_.signed_idf}
        if self.wary_ and isinstance(self.wary_.evidence, WordEvidence):
            arrays["sizes"] = self.wary_.evidence.sizes
        save_file(arrays | {"weights": self.weights_, "intercept": self.intercept_}, folder / _FILE)
        return {
            "squeeze": self.tfidf_.squeeze,
            "windows": self.windows_._asdict() if self.windows_ else None,
            "wary": self.wary_.save(folder) if self.wary_ else None,
            "blend": self.blend_.save(folder) if self.blend_ else None,
        }

    def _load(self, folder: Path, state: dict[str, Any]) -> None:
        arrays = load_file(folder / _FILE)
        self.tfidf_ = Tfidf(Vocabulary.of(arrays["hashes"]), arrays["idf"], state["squeeze"])
        self.weights_, self.intercept_ = arrays["weights"], arrays["intercept"]
        self.windows_ = Windows(**state["windows"]) if state.get("windows") else None
        self.wary_ = self.blend_ = None
        if state["wary"]:
            evidence = WordEvidence(self.tfidf_, arrays["sizes"], self.weights_, self.policy_.harmful, self.profile_)
            self.wary_ = replace(Wary.load(folder, state["wary"]), evidence=evidence)
        if state.get("blend"):
            from ghirbal.estimators.linear.blend import Blend

            self.blend_ = Blend.load(folder, state["blend"])
