"""The models of a comparison: opened, trained or hardened, one at a time."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import regex

from ghirbal import training
from ghirbal.attacks import Attack
from ghirbal.attacks.audit.job import DISGUISED, model_digest
from ghirbal.data import Dataset
from ghirbal.errors import InputError
from ghirbal.estimators.transformer.presets import PRESETS
from ghirbal.evaluation.rates import Mask
from ghirbal.experiments.store import Store, key_of, stamped
from ghirbal.models import MODEL_FOLDER, Model, create, load
from ghirbal.models.ready import ready_model
from ghirbal.models.registry import TRAINABLE
from ghirbal.progress import log
from ghirbal.training.adversarial import is_held_out

HARDENED = "{} hardened"
_PROBES = 200


@dataclass
class Failures:
    """Why each model or attack was left out. Unless `tolerated`, the first failure ends the comparison."""

    tolerated: bool
    reasons: dict[str, str] = field(default_factory=dict)

    @contextmanager
    def of(self, name: str) -> Iterator[None]:
        try:
            yield
        # An outside model can raise anything.
        except Exception as error:
            if not self.tolerated:
                raise
            self.reasons[name] = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
            log.warning(f"Leaving out {name}. {self.reasons[name]}")


def named(models: Sequence[Any] | Mapping[str, Any]) -> dict[str, Any]:
    if isinstance(models, str | PathLike | Model) or not models:
        raise InputError("Give a list of models to compare.")
    if isinstance(models, Mapping):
        return {str(name): model for name, model in models.items()}
    names = [str(m) if isinstance(m, str | PathLike) else getattr(m, "kind", type(m).__name__) for m in models]
    numbered = [name if names.count(name) == 1 else f"{name} ({at})" for at, name in enumerate(names, 1)]
    return dict(zip(numbered, models, strict=True))


def folder_name(name: str, *identity: Any) -> str:
    """Work is found again by what it was made from, so other data or settings never meet an earlier run's results."""
    readable = regex.sub(r"\W+", "-", name)[-40:].strip("-")
    return f"{readable}-{key_of(*identity)[:12]}"


def fingerprint(model: Model, texts: list[str]) -> str:
    return model_digest(model, model.predict_proba([*texts[:_PROBES], *DISGUISED]))


class Maker(NamedTuple):
    make: Callable[[], Model]
    # The model that knows which posts this one will have seen.
    witness: Model | None


def _opened(source: Any) -> Maker:
    model = load(source)
    return Maker(lambda: model, model)


def seen_by(makers: Iterable[Maker], texts: list[str], hardening: bool) -> Mask:
    """The posts that any of the models has seen, or will have once it is trained or hardened."""
    witnesses = [*(maker.witness for maker in makers if maker.witness), *([ready_model()] if hardening else [])]
    return np.any([np.zeros(len(texts), bool), *(model.has_seen(texts) for model in witnesses)], axis=0)


@dataclass
class Workshop:
    """With `output`, the models made here are saved under it, and a rerun finds them."""

    train: Dataset | None
    output: Path | None

    def makers(
        self, sources: dict[str, Any], settings: dict[str, Any], given: set[str], failures: Failures
    ) -> dict[str, Maker]:
        """Saved models are opened, and all settings checked, before anything is trained."""
        kinds = {name: source for name, source in sources.items() if _is_untrained(source)}
        if kinds and self.train is None:
            raise InputError(
                f"{min(kinds.values())} is a kind of model, not a saved one. To train it, add --train FILE."
            )
        recipes = {name: _recipe(kind, settings) for name, kind in kinds.items()}
        if unused := sorted(given.difference(*recipes.values())):
            raise InputError(f"No model that is trained here has the setting {unused[0]!r}.")
        makers: dict[str, Maker] = {}
        for name, source in sources.items():
            with failures.of(name):
                makers[name] = self._to_train(name, recipes[name]) if name in recipes else _opened(source)
        return makers

    def _to_train(self, name: str, recipe: dict[str, Any]) -> Maker:
        builds_on_ready = recipe.get("defended", True) and recipe.get("knowledge", True)
        return Maker(partial(self._trained, name, recipe), ready_model() if builds_on_ready else None)

    def hardened(self, name: str, model: Model, attacks: Sequence[Attack], settings: Mapping[str, Any]) -> Model:
        posts, attacks = self._posts, [attack for attack in attacks if not is_held_out(attack)]
        identity = [fingerprint(model, posts.texts), list(map(asdict, attacks)), settings]
        return self._made(name, model, identity, partial(training.harden, model, posts, attacks=attacks, **settings))

    @property
    def _posts(self) -> Dataset:
        if self.train is None:
            raise InputError("Hardening needs the training posts. Add --train FILE.")
        return self.train

    def _trained(self, name: str, recipe: dict[str, Any]) -> Model:
        return self._made(name, create(recipe["model"]), recipe, partial(training.train, self._posts, **recipe))

    def _made(self, name: str, like: Model, identity: Any, make: Callable[..., Model]) -> Model:
        place = folder_name(name, stamped(identity), self._posts.texts, self._posts.labels)
        folder = self.output and self.output / "models" / place
        if folder and MODEL_FOLDER.holds(folder):
            return load(folder)
        log.info(f"Training {name}")
        with Store(self.output).checkpoints() as kept:
            model = make(**{"checkpoints": str(kept)} if kept and "checkpoints" in like.get_params() else {})
            if folder:
                model.save(folder)
        return model


def _is_untrained(source: Any) -> bool:
    """A saved model that is named like a kind or an encoder is still that saved model."""
    if not (isinstance(source, str) and source in TRAINABLE | PRESETS):
        return False
    return not (MODEL_FOLDER.holds(source) or Path(source, "config.json").is_file())


def _recipe(kind: str, settings: dict[str, Any]) -> dict[str, Any]:
    """An encoder's preset stands for a transformer fine-tuned from it."""
    own = {"model": kind} if kind in TRAINABLE else {"model": "transformer", "encoder": kind}
    known = {*create(own["model"]).get_params(), "rounds"}
    return {name: value for name, value in settings.items() if name.partition(".")[0] in known} | own
