"""A model's whole answer about a post."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, cast

from ghirbal import __version__
from ghirbal.explainers import methods_of
from ghirbal.models import Model, load
from ghirbal.models.storage import MODEL_FOLDER, READY, READY_FOLDER, version_of
from ghirbal.registry import choose
from ghirbal.serve.limits import Limits
from ghirbal.serve.schemas import Details, FiredRule, Result
from ghirbal.text.restoration.step import Restore
from ghirbal.text.spotting import disguises_in
from ghirbal.text.writing_systems import SCRIPTS, main_scripts

_VERSION_DIGITS, _RULES_DIGITS = 12, 8
# Each kind of post builds its own tables when it first comes.
_WARM_UP = ["يا غ ب ي", "sba7 el 5eir", "ٮا عٮى اٮٮ حمار", "يا ك*ب", "good morning to you all"]


@dataclass(frozen=True)
class ModelAddress:
    """Enough to open the same model in another process."""

    model: str
    exact: bool = False
    # The scripts of the training posts, for a model that has no record of them.
    scripts: tuple[str, ...] = ()
    rules: str | None = None
    # The name of the folder that `model` is a copy of.
    name: str = ""


class Classifier:
    def __init__(self, source: ModelAddress, limits: Limits) -> None:
        named = [choose("script", name.title(), {script: script for script in SCRIPTS}) for name in source.scripts]
        self.source, self.model = source, load(source.model, source.exact, rules=source.rules)
        self.version = _version(source.model, self.model)
        if self.model.rules:
            self.version += f"+{self.model.rules.digest[:_RULES_DIGITS]}"
        self.classes = [str(name) for name in self.model.classes_]
        self.scripts: list[str] | None = named or self.model.scripts_
        self.model.languages_ = named or self.model.languages_
        self._restores = self.model.profile_.find(Restore) is not None or self.model.guesses
        # Compiles and converts now, so that the first request does not wait for it.
        self(_WARM_UP)
        self.details = self._details(limits)

    def __call__(self, texts: list[str]) -> list[Result]:
        found = self.model.classify(texts, readings=True)
        restored, nothing = found.readings or [], [None] * len(texts)
        columns = (found.risks, found.decisions, found.reasons)
        risks, decisions, reasons = (cast(list[Any], nothing if each is None else each.tolist()) for each in columns)
        # A defended model reads Arabizi as Arabic; another sees Latin letters.
        scripts = main_scripts(restored if self._restores else texts)
        labels, scores = found.labels.tolist(), found.probabilities.tolist()
        categories = {name: shares.tolist() for name, shares in found.categories.items()}
        return [
            Result(
                label=str(labels[at]),
                scores=dict(zip(self.classes, scores[at], strict=True)),
                risk=risks[at],
                decision=decisions[at],
                reason=reasons[at] or None,
                categories={name: shares[at] for name, shares in categories.items()},
                rules=[cast(FiredRule, match._asdict()) for match in found.rules[at]],
                masked=None,
                model_version=self.version,
                restored=restored[at],
                disguises=disguises_in(text, restored[at]),
                script=scripts[at],
                unfamiliar_script=scripts[at] not in (None, *self.scripts) if self.scripts else None,
            )
            for at, text in enumerate(texts)
        ]

    def mask(self, texts: list[str]) -> list[str]:
        return self.model.mask(texts)

    def _details(self, limits: Limits) -> Details:
        policy = self.model.policy_
        return Details(
            name=self.source.name,
            kind=self.model.kind,
            model_version=self.version,
            ghirbal_version=__version__,
            classes=self.classes,
            harmful=self.model.harmful_,
            categories={name: policy.category_threshold(at) for at, name in enumerate(self.model.categories_)},
            review_above=policy.review_above,
            block_above=policy.block_above,
            profile=self.model.profile_.name,
            scripts=self.scripts,
            languages=self.model.languages_,
            methods=methods_of(self.model),
            limits=asdict(limits),
        )


def _version(source: str, model: Model) -> str:
    """A hash of the model's files. A `module:object` has no files, so it goes by its name."""
    folder = READY_FOLDER if source == READY and not Path(source).is_dir() else Path(source).expanduser()
    digest = version_of(folder) if MODEL_FOLDER.holds(folder) else model.estimator.digest()
    return digest[:_VERSION_DIGITS] if digest else source
