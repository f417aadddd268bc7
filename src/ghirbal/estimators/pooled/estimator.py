"""Classical classifiers on pooled word vectors. scikit-learn fits them; they are kept, and scored, as plain arrays."""

from abc import abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from ghirbal.estimators.base import Estimator, Task, Texts
from ghirbal.estimators.examples import HeldOut, Training
from ghirbal.estimators.pooled.logistic import LOGISTIC_COST, fit_logistic, logistic_scores
from ghirbal.estimators.pooled.trees import Arrays, forest_arrays, forest_scores
from ghirbal.estimators.pooled.word_table import WordTable
from ghirbal.estimators.scores import Scores, Targets, per_class
from ghirbal.vectors.kernels import Floats

# A kernel machine's time grows with the square of its posts, so it learns from a sample of no more than this.
MAX_KERNEL_POSTS = 20_000

_FILE = "pooled.safetensors"
_HELD_OUT_PARTS = 5
_KERNEL_ROWS_AT_ONCE = 256


@dataclass(eq=False, kw_only=True)
class Pooled(Estimator):
    # The folder of a vector set. It is read once: the saved model holds what it needs.
    vectors: str | None = None

    @abstractmethod
    def _fit(self, features: Floats, targets: Targets, weights: Scores, task: Task) -> Arrays: ...

    @abstractmethod
    def _scores(self, arrays: Arrays, features: Floats) -> Scores:
        """One column for each class, or a single one for the second of two."""

    def learn(self, training: Training, prepared: list[str], task: Task) -> HeldOut:
        self.table_ = WordTable.named(self.vectors, getattr(self, "table_", None))
        features = self.table_.features(prepared)

        def fitted(rows: NDArray[np.int64]) -> Arrays:
            rows, weights = training.balanced(rows, task.balance, task.seed)
            arrays = self._fit(features[rows], training.labels[rows], weights, task)
            return {name: np.ascontiguousarray(array) for name, array in arrays.items()}

        train, held = training.split(0, _HELD_OUT_PARTS)
        self.arrays_ = fitted(np.arange(len(prepared)))
        # A class that is all in the held-out part could not be learned without it.
        whole = len(np.unique(training.labels[train])) == len(task.classes)
        return HeldOut(held, per_class(self._scores(fitted(train) if whole else self.arrays_, features[held])))

    def logits(self, texts: Texts, task: Task) -> Scores:
        return per_class(self._scores(self.arrays_, self.table_.pool(texts.prepared)))

    def count_parameters(self) -> int:
        return self.table_.halves.size + sum(array.size for array in self.arrays_.values() if array.dtype.kind == "f")

    def save(self, folder: Path) -> dict[str, Any]:
        save_file(self.arrays_, folder / _FILE)
        return {"table": self.table_.save(folder)}

    def load(self, folder: Path, state: dict[str, Any], task: Task) -> None:
        self.arrays_, self.table_ = load_file(folder / _FILE), WordTable.load(folder, state["table"])


@dataclass(eq=False, kw_only=True)
class PooledLogistic(Pooled):
    kind = "vectors-logistic"
    cost: float = LOGISTIC_COST

    def _fit(self, features: Floats, targets: Targets, weights: Scores, task: Task) -> Arrays:
        return {"coefficients": fit_logistic(features, targets, weights, len(task.classes), self.cost)}

    def _scores(self, arrays: Arrays, features: Floats) -> Scores:
        return logistic_scores(arrays["coefficients"], features)


@dataclass(eq=False, kw_only=True)
class PooledSVC(Pooled):
    """A support vector machine with a Gaussian kernel, for each class against the rest."""

    kind = "vectors-svc"
    cost: float = 1.0
    gamma: float = 1.0

    def _fit(self, features: Floats, targets: Targets, weights: Scores, task: Task) -> Arrays:
        from sklearn.svm import SVC

        classes = len(task.classes)
        sample = np.random.default_rng(task.seed).permutation(len(targets))[:MAX_KERNEL_POSTS]
        rows = np.union1d(sample, np.unique(targets, return_index=True)[1])
        features, targets, weights = features[rows], targets[rows], weights[rows]
        wanted = range(1 if classes == 2 else 0, classes)
        machines = [SVC(C=self.cost, gamma=self.gamma).fit(features, targets == one, weights) for one in wanted]
        shares = np.zeros((len(rows), len(machines)))
        for column, machine in enumerate(machines):
            shares[machine.support_, column] = machine.dual_coef_[0]
        used, intercept = shares.any(axis=1), np.concatenate([machine.intercept_ for machine in machines])
        return {
            "support": features[used],
            "shares": shares[used],
            "intercept": intercept,
            "gamma": np.array([self.gamma]),
        }

    def _scores(self, arrays: Arrays, features: Floats) -> Scores:
        support, parts = arrays["support"].astype(np.float64), []
        lengths = np.square(support).sum(axis=1)
        for part in np.array_split(features.astype(np.float64), len(features) // _KERNEL_ROWS_AT_ONCE + 1):
            distances = np.square(part).sum(axis=1, keepdims=True) + lengths - 2 * part @ support.T
            parts.append(np.exp(-arrays["gamma"] * distances) @ arrays["shares"] + arrays["intercept"])
        return np.concatenate(parts)


@dataclass(eq=False, kw_only=True)
class PooledTrees(Pooled):
    trees: int = 200
    depth: int = 3

    def _scores(self, arrays: Arrays, features: Floats) -> Scores:
        return forest_scores(arrays, features)


@dataclass(eq=False, kw_only=True)
class PooledAdaBoost(PooledTrees):
    kind = "vectors-adaboost"
    rate: float = 0.5

    def _fit(self, features: Floats, targets: Targets, weights: Scores, task: Task) -> Arrays:
        from sklearn.ensemble import AdaBoostClassifier
        from sklearn.tree import DecisionTreeClassifier

        learner = DecisionTreeClassifier(max_depth=self.depth, max_features="sqrt")
        boosted = AdaBoostClassifier(learner, n_estimators=self.trees, learning_rate=self.rate, random_state=task.seed)
        trees = [tree.tree_ for tree in boosted.fit(features, targets, weights).estimators_]
        # A leaf gives its tree's weight to the class that it would choose.
        votes = np.eye(len(task.classes))
        says = zip(trees, boosted.estimator_weights_, strict=False)
        return forest_arrays(trees, [weight * votes[tree.value[:, 0].argmax(axis=1)] for tree, weight in says])


@dataclass(eq=False, kw_only=True)
class PooledBoosting(PooledTrees):
    kind = "vectors-boosting"
    rate: float = 0.1

    def _fit(self, features: Floats, targets: Targets, weights: Scores, task: Task) -> Arrays:
        from sklearn.ensemble import GradientBoostingClassifier

        sizes = {
            "n_estimators": self.trees,
            "max_depth": self.depth,
            "max_features": "sqrt",
            "learning_rate": self.rate,
        }
        boosted = GradientBoostingClassifier(**sizes, init="zero", random_state=task.seed)
        stages = boosted.fit(features, targets, weights).estimators_
        # Each stage has one tree for each column of scores.
        trees, steps = [tree.tree_ for tree in stages.flat], self.rate * np.eye(stages.shape[1])
        return forest_arrays(trees, [tree.value[:, 0] * steps[at % len(steps)] for at, tree in enumerate(trees)])
