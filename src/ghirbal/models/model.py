"""The contract that every model keeps: raw strings in, probabilities out, scikit-learn's conventions."""

import copy
import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, fields
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self, cast

import numpy as np
from numpy.typing import NDArray

from ghirbal import __version__
from ghirbal.data import check_trainable, label_key
from ghirbal.errors import InputError
from ghirbal.estimators.scores import Scores, Targets
from ghirbal.files import FolderFormat, StrPath
from ghirbal.models.labels import harmful_classes
from ghirbal.models.policy import Policy
from ghirbal.models.predictions import Predictions, classify
from ghirbal.text import Profile, get_profile
from ghirbal.text.languages import usual_languages
from ghirbal.text.packed import Packed, as_texts, chunks, pack
from ghirbal.text.steps import Reading
from ghirbal.text.writing_systems import usual_scripts

if TYPE_CHECKING:
    from ghirbal.estimators.examples import HeldOut, Training

MODEL_FOLDER = FolderFormat("model", "ghirbal.json", version=1)


class AttackBudget(NamedTuple):
    """What one round of adversarial training may spend: posts attacked, and queries for each."""

    posts: int
    queries: int


@dataclass(eq=False, kw_only=True)
class Model(ABC):
    """A subclass is a dataclass of settings that JSON can hold. It writes `_learn`, `_logits`, `_save` and `_load`."""

    # The name in `registry.KINDS`.
    kind: ClassVar[str]
    # The profile of the defence, and the rounds of adversarial training that `ghirbal.train` gives by default.
    defence: ClassVar[str] = "defended"
    default_rounds: ClassVar[int] = 1
    attack_budget: ClassVar[AttackBudget] = AttackBudget(posts=200, queries=50)
    needs_calibration: ClassVar[bool] = True
    # Whether `_logits` itself guesses at disguises, and so can answer differently when it is told not to.
    guesses: ClassVar[bool] = False
    # What the model can read, for `text.languages`. An outside model has none on record.
    languages_ = cast("list[str] | None", None)

    # Whether the model's maker gave each class its number. Ghirbal's own classes are merely sorted.
    numbered_ = False

    defended: bool = True
    profile: str | None = None
    harmful: Sequence[str] | None = None
    balance: str = "weights"
    false_positive_budget: float = 0.01
    review_budget: float = 0.1
    seed: int = 0

    if TYPE_CHECKING:

        def __post_init__(self) -> None:
            self.classes_: NDArray[Any]
            self.profile_: Profile
            self.policy_: Policy
            # The scripts that training saw, commonest first. An outside model has none on record.
            self.scripts_: list[str] | None
            # Set by `ghirbal.train` and `harden`, which counts the first training too.
            self.training_seconds_: float | None

    @abstractmethod
    def _learn(self, training: Training, prepared: list[str]) -> HeldOut:
        """Learn from the texts as the profile left them. Hardening calls this again, with examples added."""

    @abstractmethod
    def _logits(self, prepared: Packed, /, guessing: bool = True) -> Scores:
        """One uncalibrated score for each text, as `reader` left it, and class.

        Without `guessing`, only written words and disguises with no innocent reading may count.
        """

    @abstractmethod
    def _save(self, folder: Path) -> dict[str, Any]:
        """Write the learned arrays, and return any small state for the manifest."""

    @abstractmethod
    def _load(self, folder: Path, state: dict[str, Any]) -> None: ...

    def _own_profile(self) -> Profile:
        """Preparation that this model needs after the defence."""
        return get_profile("none")

    def _rereading(self) -> Profile:
        """Steps that were learned with the weights, and so follow the profile."""
        return get_profile("none")

    def reader(self, guessing: bool = True) -> Profile:
        """Every step between a raw post and the model's features; without `guessing`, only the certain ones."""
        reader = self.profile_.then(self._rereading())
        return reader if guessing else reader.certain()

    def fit(self, texts: Iterable[str], labels: Iterable[Any]) -> Self:
        """Train once, with no adversarial training; `ghirbal.train` adds that."""
        return self.learn(self.start(texts, labels))

    def start(self, texts: Iterable[str], labels: Iterable[Any], corpus: Iterable[str] = ()) -> Training:
        """Find the classes, then `resume`."""
        labels = list(labels)
        check_trainable([str(label) for label in labels])
        self.classes_, targets = np.unique(labels, return_inverse=True)
        self.policy_, self.scripts_ = Policy(harmful_classes(self.classes_, self.harmful)), None
        self.numbered_ = False
        self.languages_ = None
        return self.resume(texts, targets, corpus)

    def resume(self, texts: Iterable[str], targets: Targets, corpus: Iterable[str] = ()) -> Training:
        """Keep the classes, fit the profile to the texts and any unlabelled corpus, and draw the validation folds."""
        from ghirbal.estimators.examples import Training

        texts = as_texts(texts)
        if len(texts) != len(targets):
            raise InputError(f"There are {len(texts):,} texts and {len(targets):,} labels. Give one label a text.")
        if not (0 <= self.false_positive_budget < 1 and 0 <= self.review_budget < 1):
            raise InputError("A false-positive budget is a share from 0 up to 1, such as 0.01 for 1%.")
        profile = get_profile(self.profile or (self.defence if self.defended else "none"))
        self.profile_ = profile.then(self._own_profile()).fit([*texts, *corpus])
        self.scripts_ = list(dict.fromkeys([*usual_scripts(texts), *(getattr(self, "scripts_", None) or ())]))
        self.languages_ = list(dict.fromkeys([*usual_languages(texts), *(self.languages_ or ())]))
        return Training.of(texts, targets, self.seed)

    def learn(self, training: Training) -> Self:
        """Learn the weights, then the calibration and thresholds from the posts held out."""
        return self.settle(self._learn(training, self.profile_(training.texts)), training.targets)

    def settle(self, held_out: HeldOut, targets: Targets) -> Self:
        """Fit the policy. `held_out_` is kept, though not saved, so that an ensemble can weigh this model."""
        from ghirbal.models.calibration import fit_policy

        self.held_out_, budgets = held_out, (self.review_budget, self.false_positive_budget)
        self.policy_ = fit_policy(
            held_out.logits, targets[held_out.rows], self.policy_.harmful, *budgets, self.needs_calibration
        )
        return self

    def assess(self, texts: Packed, guessing: bool = True) -> tuple[Scores, Reading]:
        """The probabilities of one chunk of raw posts, and the reading that they rest on."""
        reading = self.reader(guessing).read(texts)
        return self._stack([self._logits(reading.texts, guessing)] if len(reading.unfinished) else []), reading

    def classify(self, texts: Iterable[str], readings: bool = False) -> Predictions:
        """Labels, probabilities, risks, decisions and reasons for posts. `readings` adds the text that decided each."""
        self._check_fitted()
        return Predictions.joined([classify(self, chunk, readings) for chunk in [*chunks(as_texts(texts))] or [[]]])

    def predict_proba(self, texts: Iterable[str]) -> Scores:
        """Calibrated probabilities, one column for each of `classes_`."""
        self._check_fitted()
        return self._stack(self._logits(self.reader().apply(pack(chunk))) for chunk in chunks(as_texts(texts)))

    def predict_prepared(self, prepared: Sequence[str]) -> Scores:
        """`predict_proba` for texts that have already been through `profile_`."""
        return self._stack(self._logits(self._rereading().apply(pack(chunk))) for chunk in chunks(prepared))

    def predict(self, texts: Iterable[str]) -> NDArray[Any]:
        """Labels, by the threshold chosen on validation data: not always the likeliest class."""
        return self.classify(texts).labels

    def decide(self, texts: Iterable[str]) -> NDArray[np.str_]:
        """`allow`, `review` or `block` for each post."""
        decisions = self.classify(texts).decisions
        if decisions is None:
            raise InputError("This model has no harmful classes, so it makes no decisions. Train with --harmful LABEL.")
        return decisions

    def score(self, texts: Iterable[str], labels: Iterable[Any]) -> float:
        """Accuracy."""
        pairs = zip(self.predict(texts).tolist(), labels, strict=True)
        return float(np.mean([ours == theirs or label_key(ours) == label_key(theirs) for ours, theirs in pairs]))

    def exact(self) -> Model:
        """This model without approximations such as int8; most have none."""
        return self

    def trainable_copy(self) -> Self:
        """A copy that can go on learning without changing this model. Learning in place needs an override."""
        return copy.copy(self)

    @property
    def harmful_(self) -> list[str]:
        return [str(self.classes_[position]) for position in self.policy_.harmful]

    def save(self, folder: StrPath) -> None:
        self._check_fitted()
        details: dict[str, Any] = {"ghirbal": __version__, "kind": self.kind, "settings": self.get_params()}
        with MODEL_FOLDER.writing(folder, details) as draft:
            details |= {"classes": self.classes_, "policy": asdict(self.policy_)}
            details["training_seconds"] = getattr(self, "training_seconds_", None)
            details["numbered"] = self.numbered_
            details["scripts"] = getattr(self, "scripts_", None)
            details["languages"] = self.languages_
            details |= {"profile": self.profile_.save(draft), "state": self._save(draft)}

    @classmethod
    def from_folder(cls, folder: Path, manifest: dict[str, Any]) -> Self:
        model = cls(**manifest["settings"])
        model.classes_ = np.array(manifest["classes"])
        policy: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value for name, value in manifest["policy"].items()
        }
        model.policy_ = Policy(**policy)
        model.profile_ = Profile.load(folder, manifest["profile"])
        model.training_seconds_ = manifest.get("training_seconds")
        model.scripts_, model.numbered_ = manifest.get("scripts"), manifest.get("numbered", False)
        model.languages_ = manifest.get("languages", model.scripts_)
        model._load(folder, manifest["state"])
        return model

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {setting.name: getattr(self, setting.name) for setting in fields(self)}

    def set_params(self, **settings: Any) -> Self:
        for name, value in settings.items():
            if name not in self.get_params():
                raise InputError(
                    f"The {self.kind} model has no setting {name!r}. It has: {', '.join(self.get_params())}."
                )
            usual = getattr(type(self), name, None)
            if isinstance(usual, Real) and not isinstance(value, Real | np.bool_):
                raise InputError(f"The setting {name} takes a value like {json.dumps(usual)}, not {value!r}.")
            setattr(self, name, value)
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        return Tags(
            estimator_type="classifier",
            target_tags=TargetTags(required=True),
            classifier_tags=ClassifierTags(),
            input_tags=InputTags(one_d_array=True, two_d_array=False, string=True),
        )

    def _stack(self, logits: Iterable[Scores]) -> Scores:
        return np.concatenate([np.empty((0, len(self.classes_))), *map(self.policy_.probabilities, logits)])

    def _check_fitted(self) -> None:
        if not hasattr(self, "classes_"):
            raise InputError("This model has not been trained. Call fit first, or use ghirbal.train.")
