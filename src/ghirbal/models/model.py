"""A classifier is a profile, an estimator and a policy."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ghirbal import __version__
from ghirbal.data import check_trainable, label_key
from ghirbal.errors import InputError
from ghirbal.estimators.base import Estimator, Task, Texts
from ghirbal.estimators.examples import HeldOut, Training
from ghirbal.estimators.scores import Scores
from ghirbal.estimators.settings import assign
from ghirbal.files import StrPath
from ghirbal.models.labels import harmful_classes
from ghirbal.models.policy import Category, Policy, Validation
from ghirbal.models.predictions import Assessment, Predictions, classify
from ghirbal.models.prior import Prior
from ghirbal.models.rules.deciding import check_rules, classify_by_rules
from ghirbal.models.rules.file import read_rules
from ghirbal.models.rules.masking import mask
from ghirbal.models.rules.rules import Rules
from ghirbal.models.seen import SEEN_FILE, Fingerprints, among
from ghirbal.models.storage import MODEL_FOLDER
from ghirbal.models.targets import check_category_classes, checked_weights, target_matrix
from ghirbal.text import Profile, get_profile
from ghirbal.text.languages import usual_languages
from ghirbal.text.packed import Packed, as_texts, chunks, pack
from ghirbal.text.steps import Reading
from ghirbal.text.writing_systems import usual_scripts


@dataclass(eq=False)
class Model:
    """A classifier of raw posts, with scikit-learn's conventions. `ghirbal.train` and `ghirbal.load` give one.

    The profile prepares text, the estimator turns it into logits, and the policy turns those into labels and decisions.
    """

    estimator: Estimator
    defended: bool = True
    profile: str | None = None
    harmful: Sequence[str] | None = None
    balance: str = "weights"
    false_positive_budget: float = 0.01
    review_budget: float = 0.1
    seed: int = 0
    # A post is labelled harmful from this risk up. If None, training chooses the threshold with the best macro-F1.
    threshold: float | None = None
    # Whether `ghirbal.train` builds on the ready model, for a defended model with harmful classes.
    knowledge: bool = True

    classes_: NDArray[Any] = field(init=False, repr=False)
    profile_: Profile = field(init=False, repr=False)
    policy_: Policy = field(init=False, repr=False)
    # Kinds of harm, of which a post may have several. A model that has any has the classes harmful and harmless.
    categories_: Sequence[str] = field(default=(), init=False, repr=False)
    # Whether the model's maker gave each class its number. Ghirbal's own classes are merely sorted.
    numbered_: bool = field(default=False, init=False, repr=False)
    # The scripts and the languages that training saw, commonest first. An outside model has none on record.
    scripts_: list[str] | None = field(default=None, init=False, repr=False)
    languages_: list[str] | None = field(default=None, init=False, repr=False)
    prior_: Prior | None = field(default=None, init=False, repr=False)
    # Of the public posts that it learned from. Only the ready model and those built on it have any.
    seen_: Fingerprints | None = field(default=None, init=False, repr=False)
    # Not saved. An ensemble weighs this model by it.
    held_out_: HeldOut | None = field(default=None, init=False, repr=False)
    # Set by `ghirbal.train` and `harden`, which counts the first training too.
    training_seconds_: float | None = field(default=None, init=False, repr=False)
    validation_: Validation | None = field(default=None, init=False, repr=False)
    # Not saved: `with_rules` and `ghirbal.load` set it.
    rules: Rules | None = field(default=None, init=False, repr=False)

    @classmethod
    def around(
        cls, estimator: Estimator, classes: Iterable[Any], numbered: bool = False, categories: Sequence[str] = ()
    ) -> Self:
        """An estimator that came trained, as it is: no defence, no calibration, and the likeliest class as label."""
        model = cls(estimator, defended=False)
        model.classes_, model.numbered_ = np.array(list(classes)), numbered
        model.profile_, model.categories_ = get_profile("none"), list(categories)
        model.policy_ = Policy(harmful_classes(model.classes_), categories=(Category(),) * len(categories))
        return model

    @property
    def kind(self) -> str:
        return self.estimator.kind

    @property
    def harmful_(self) -> list[str]:
        return [str(self.classes_[position]) for position in self.policy_.harmful]

    @property
    def history_(self) -> list[dict[str, float]]:
        return self.estimator.history()

    @property
    def is_fitted(self) -> bool:
        return hasattr(self, "profile_")

    @property
    def task(self) -> Task:
        self.check_fitted()
        classes, policy = list(map(str, self.classes_.tolist())), self.policy_
        return Task(
            classes,
            self.categories_,
            policy.harmful,
            self.profile_,
            self.defended,
            self.balance,
            self.seed,
            policy.scale,
        )

    @property
    def reads_written(self) -> bool:
        """Whether two posts with the same prepared text may get different answers."""
        return self.estimator.reads_written or self.prior_ is not None

    @property
    def guesses(self) -> bool:
        """Whether more than the profile guesses at disguises."""
        return self.estimator.guesses or self.prior_ is not None

    def with_guesses(self, texts: Sequence[str]) -> list[str]:
        """`texts` with the network's guesses in the place of the words that it took for disguises."""
        return (self.prior_.network if self.prior_ else self.estimator).with_guesses(texts)

    def has_seen(self, texts: Iterable[str]) -> NDArray[np.bool_]:
        """Whether each of `texts` is a public post that the ready model learned from, if this model rests on that."""
        texts = as_texts(texts)
        return np.zeros(len(texts), bool) if self.seen_ is None else among(texts, self.seen_)

    def check_fitted(self) -> None:
        if not self.is_fitted:
            raise InputError("This model has not been trained. Call fit first, or use ghirbal.train.")

    def classify(self, texts: Iterable[str], readings: bool = False) -> Predictions:
        """Labels, probabilities, risks, decisions, reasons and categories for a list of posts.

        `readings` adds the text that decided each post.
        """
        self.check_fitted()
        answer = partial(classify_by_rules, self, self.rules) if self.rules else partial(classify, self)
        return Predictions.joined([answer(chunk, readings) for chunk in [*chunks(as_texts(texts))] or [[]]])

    def mask(self, texts: Iterable[str]) -> list[str]:
        """The posts with a star for each character of their abusive words, disguised or not. Nothing else changes."""
        return [text for chunk in chunks(as_texts(texts)) for text in mask(self, chunk, self.classify(chunk))]

    def with_rules(self, rules: StrPath | Rules | None) -> Self:
        """A copy that obeys this rules file in place of any other. None gives a copy with no rules."""
        other = copy.copy(self)
        other.rules = rules if rules is None or isinstance(rules, Rules) else read_rules(rules)
        if other.rules:
            self.check_fitted()
            check_rules(other, other.rules)
        return other

    def predict(self, texts: Iterable[str]) -> NDArray[Any]:
        """Labels, by the threshold chosen on validation data: not always the likeliest class."""
        probabilities = self.predict_proba(texts)
        return self.classes_[self.policy_.choose(probabilities)]

    def predict_proba(self, texts: Iterable[str]) -> Scores:
        """Calibrated probabilities, one column for each of `classes_`. A post that a rule blocks has a risk of 1."""
        if self.rules:
            return self.classify(texts).probabilities
        reader = self.reader()
        return self._probabilities(Texts(packed, reader.read(packed)) for packed in map(pack, chunks(as_texts(texts))))

    def predict_prepared(self, prepared: Sequence[str]) -> Scores:
        """`predict_proba` for texts that have already been through `profile_`."""
        rereading = self.estimator.rereading(self.task)
        return self._probabilities(Texts.of(chunk, rereading) for chunk in chunks(prepared))

    def decide(self, texts: Iterable[str]) -> NDArray[np.str_]:
        """`allow`, `review` or `block` for each post."""
        decisions = self.classify(texts).decisions
        if decisions is None:
            raise InputError("This model has no harmful classes, so it makes no decisions. Train with --harmful LABEL.")
        return decisions

    def score(self, texts: Iterable[str], labels: Iterable[Any], sample_weight: ArrayLike | None = None) -> float:
        """Accuracy on posts with these `labels`. `sample_weight` says how much each post counts."""
        pairs = zip(self.predict(texts).tolist(), labels, strict=True)
        right = [ours == theirs or label_key(ours) == label_key(theirs) for ours, theirs in pairs]
        return float(np.average(right, weights=checked_weights(sample_weight, len(right))))

    def reader(self, guessing: bool = True) -> Profile:
        """Every step between a raw post and the model's features; without `guessing`, only the certain ones."""
        rereading = self.estimator.rereading(self.task)
        return self.profile_.then(rereading) if guessing else self.profile_.then(rereading).certain()

    def assess(self, texts: Packed, guessing: bool = True) -> Assessment:
        """The probabilities of one chunk of raw posts, and the reading that they rest on."""
        reading, logits = self.reader(guessing).read(texts), np.empty((0, len(self.classes_) + len(self.categories_)))
        if len(reading.unfinished):
            logits, reading = self._logits(Texts(texts, reading, guessing))
        return Assessment(self.policy_.probabilities(logits), self.policy_.category_probabilities(logits), reading)

    def _logits(self, texts: Texts) -> tuple[Scores, Reading]:
        logits, reading = self.estimator.assess(texts, self.task)
        return self.prior_.blended(logits, texts, self.task) if self.prior_ else logits, reading

    def _probabilities(self, parts: Iterable[Texts]) -> Scores:
        found = (self.policy_.probabilities(self._logits(part)[0]) for part in parts)
        return np.concatenate([np.empty((0, len(self.classes_))), *found])

    def fit(self, texts: Iterable[str], labels: Iterable[Any], sample_weight: ArrayLike | None = None) -> Self:
        """Train once on posts and their `labels`, with no adversarial training; `ghirbal.train` adds that.

        `sample_weight` says how much each post counts, before the classes are balanced. A weight of 0 leaves it out.
        """
        texts, labels = as_texts(texts), list(labels)
        _check_lengths(texts, len(labels))
        weights = checked_weights(sample_weight, len(texts))
        kept = np.flatnonzero(weights)
        return self.learn(self.start([texts[at] for at in kept], [labels[at] for at in kept], weights=weights[kept]))

    def start(
        self,
        texts: Iterable[str],
        labels: Iterable[Any],
        corpus: Iterable[str] = (),
        *,
        weights: Scores | None = None,
        harm: Scores | None = None,
        categories: Mapping[str, Scores] | None = None,
    ) -> Training:
        """Forget any earlier training, find the classes, then `resume`. `harm` and `categories` are a `Dataset`'s."""
        labels, categories = list(labels), categories or {}
        self._check_trainable(categories)
        check_trainable([str(label) for label in labels])
        classes, positions = np.unique(labels, return_inverse=True)
        check_category_classes(classes, categories)
        targets = target_matrix(classes, positions, harm, categories.values())
        if self.estimator.learns_on or self.estimator.parts():
            self.estimator = replace(self.estimator)
        self.profile_ = get_profile("none")
        self.classes_, self.categories_, self.numbered_ = classes, list(categories), False
        self.policy_ = Policy(harmful_classes(classes, self.harmful))
        self.scripts_ = self.languages_ = self.seen_ = self.prior_ = self.validation_ = self.training_seconds_ = None
        return replace(self.resume(texts, targets, corpus, weights), new_profile=False)

    def resume(
        self, texts: Iterable[str], targets: Scores, corpus: Iterable[str] = (), weights: Scores | None = None
    ) -> Training:
        """Keep the classes, fit the profile to the texts and any unlabelled corpus, and draw the validation folds."""
        texts, corpus = as_texts(texts), list(corpus)
        _check_lengths(texts, len(targets))
        self._check_trainable(self.categories_)
        self.check_policy_settings()
        earlier = self.profile_.name
        profile = get_profile(self.profile or (self.estimator.defence if self.defended else "none"))
        self.profile_ = profile.then(self.estimator.own_profile(texts)).fit([*texts, *corpus])
        self.scripts_ = list(dict.fromkeys([*usual_scripts(texts), *(self.scripts_ or ())]))
        self.languages_ = list(dict.fromkeys([*usual_languages(texts), *(self.languages_ or ())]))
        training = Training.of(texts, targets, len(self.classes_), self.seed, weights)
        self.profile_ = self.estimator.begin(training, corpus, self.task)
        return replace(training, new_profile=self.profile is not None and earlier != self.profile_.name)

    def learn(self, training: Training) -> Self:
        """Learn the weights, then the calibration and thresholds from the posts held out."""
        self.prior_ = self.seen_ = None
        return self.settle(self.estimator.learn(training, self.profile_(training.texts), self.task), training)

    def settle(self, held_out: HeldOut, training: Training) -> Self:
        """Fit the policy."""
        # SciPy is slow to import, and scoring does not need it.
        from ghirbal.models.calibration import fit_categories, fit_policy

        (rows, logits), classes, budgets = held_out, training.classes, (self.review_budget, self.false_positive_budget)
        policy = fit_policy(
            logits[:, :classes],
            training.labels[rows],
            self.policy_.harmful,
            *budgets,
            self.estimator.needs_calibration,
            self.threshold,
        )
        self.policy_ = replace(policy, categories=fit_categories(logits[:, classes:], training.targets[rows, classes:]))
        self.held_out_ = held_out
        return self

    def check_policy_settings(self) -> None:
        if not (0 <= self.false_positive_budget < 1 and 0 <= self.review_budget < 1):
            raise InputError("A false-positive budget is a share from 0 up to 1, such as 0.01 for 1%.")
        if self.threshold is None:
            return
        if not (isinstance(self.threshold, float | np.floating) and 0 < self.threshold < 1):
            raise InputError(f"The threshold is a risk between 0 and 1, such as 0.3, not {self.threshold!r}.")
        if not self.policy_.harmful:
            raise InputError("A threshold needs a harmful class. Name one with --harmful LABEL.")

    def _check_trainable(self, categories: Iterable[str]) -> None:
        if categories and not self.estimator.learns_categories:
            raise InputError(f"The {self.kind} model learns one label a post. Give one --label, or use --model linear.")
        self.estimator.check()

    def copy(self) -> Self:
        """A copy that can be changed, or go on learning, without changing this model."""
        return self._with(self.estimator.copy())

    def exact(self) -> Self:
        """This model without approximations such as int8; most have none."""
        exact = self.estimator.exact()
        return self if exact is self.estimator else self._with(exact)

    def _with(self, estimator: Estimator) -> Self:
        other = copy.copy(self)
        other.estimator = estimator
        return other

    def save(self, folder: StrPath) -> None:
        """Write the model in `folder`, which must be new, empty or an earlier model. `ghirbal.load` opens it."""
        self.check_fitted()
        if not self.estimator.is_writer():
            return
        details: dict[str, Any] = {
            "ghirbal": __version__,
            "kind": self.kind,
            "settings": self._own_settings() | self.estimator.saved_settings(),
            "classes": self.classes_,
            "categories": list(self.categories_),
            "numbered": self.numbered_,
            "policy": self.policy_.to_dict(),
            "validation": self.validation_ and self.validation_._asdict(),
            "training_seconds": self.training_seconds_,
            "scripts": self.scripts_,
            "languages": self.languages_,
        }
        with MODEL_FOLDER.writing(folder, details) as draft:
            details |= {"profile": self.profile_.save(draft), "state": self.estimator.save(draft)}
            details["prior"] = self.prior_ and self.prior_.save(draft)
            if self.seen_ is not None:
                np.save(draft / SEEN_FILE, self.seen_)

    @classmethod
    def from_folder(cls, folder: Path, manifest: dict[str, Any], estimator: Estimator) -> Self:
        model = cls(estimator).set_params(**manifest["settings"])
        model.classes_, model.categories_ = np.array(manifest["classes"]), manifest.get("categories") or []
        model.numbered_, model.policy_ = bool(manifest.get("numbered")), Policy.from_dict(manifest["policy"])
        model.validation_ = Validation(**manifest["validation"]) if manifest.get("validation") else None
        model.training_seconds_, model.scripts_ = manifest.get("training_seconds"), manifest.get("scripts")
        model.languages_ = manifest.get("languages", model.scripts_)
        model.profile_ = Profile.load(folder, manifest["profile"])
        estimator.load(folder, manifest["state"], model.task)
        model.prior_ = Prior.load(folder, manifest["prior"], model.task) if manifest.get("prior") else None
        model.seen_ = np.load(folder / SEEN_FILE) if SEEN_FILE in manifest["files"] else None
        return model

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The model's settings and its estimator's, side by side."""
        return self._own_settings() | self.estimator.settings()

    def set_params(self, **settings: Any) -> Self:
        # A part's setting, such as `cnn.dim`, goes after the whole's.
        for name in sorted(settings, key=lambda name: "." in name):
            if name in self._own_settings():
                assign(self, name, settings[name])
            elif self.estimator.takes(name):
                self.estimator.set(name, settings[name])
            else:
                known = ", ".join(self.get_params())
                raise InputError(f"The {self.kind} model has no setting {name!r}. It has: {known}.")
        return self

    def _own_settings(self) -> dict[str, Any]:
        return {one.name: getattr(self, one.name) for one in fields(self) if one.init and one.name != "estimator"}

    def __sklearn_clone__(self) -> Self:
        return type(self)(replace(self.estimator), **self._own_settings())

    def __sklearn_is_fitted__(self) -> bool:
        return self.is_fitted

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        return Tags(
            estimator_type="classifier",
            target_tags=TargetTags(required=True),
            classifier_tags=ClassifierTags(),
            input_tags=InputTags(one_d_array=True, two_d_array=False, string=True),
        )


def _check_lengths(texts: list[str], labels: int) -> None:
    if len(texts) != labels:
        raise InputError(f"There are {len(texts):,} texts and {labels:,} labels. Give one label a text.")
