"""Any Hugging Face classifier, or encoder to fine-tune, as a Ghirbal model."""

import copy
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from ghirbal.estimators.scores import Scores, Targets
from ghirbal.models.storage import MODEL_FOLDER

from ghirbal.estimators.neural.launch import is_main_process
from ghirbal.estimators.neural.pieces import score_posts
from ghirbal.estimators.neural.settings import check_settings
from ghirbal.estimators.transformer.hub import locate
from ghirbal.estimators.transformer.network import Network
from ghirbal.estimators.transformer.presets import preset_of, profile_of
from ghirbal.files import FolderFormat, StrPath
from ghirbal.models.labels import harmful_classes
from ghirbal.models.model import Model
from ghirbal.models.policy import Policy
from ghirbal.progress import log
from ghirbal.text import Profile, get_profile
from ghirbal.text.packed import Packed, pack
from ghirbal.text.steps import Spans

if TYPE_CHECKING:
    from ghirbal.estimators.examples import HeldOut, Training
    from ghirbal.estimators.transformer.reference import Reference

EXPORT_FOLDER = FolderFormat("export", "export.json", version=1)
_NETWORK = "network"


def encoder_folder(encoder: str) -> Path:
    """The files of a preset, a hub name, a Hugging Face folder or a Ghirbal transformer."""
    preset = preset_of(encoder)
    if preset.notice:
        log.warning(preset.notice)
    return locate(str(Path(preset.hub_name, _NETWORK)) if MODEL_FOLDER.holds(preset.hub_name) else preset.hub_name)


@dataclass(eq=False, kw_only=True)
class Transformer(Model):
    kind = "transformer"
    defence = "defended-spelled"
    _is_exact: ClassVar[bool] = False
    rereads_: ClassVar[bool] = False

    encoder: str = "camelbert"
    # None: 3 epochs, or up to 10 for a small file; and a rate that suits the encoder's width.
    epochs: int | None = None
    learning_rate: float | None = None
    batch_size: int = 32
    weight_decay: float = 0.01
    warmup: float = 0.1
    patience: int = 2
    max_tokens: int = 128
    checkpoints: StrPath | None = None

    if TYPE_CHECKING:

        def __post_init__(self) -> None:
            self.network_: Network
            self.history_: list[dict[str, float]]

    @classmethod
    def from_hugging_face(cls, name: str) -> Self:
        """A classifier as it is: no defence, no calibration, and the likeliest class as its label."""
        model = cls(encoder=Path(name).name if Path(name).exists() else name, defended=False)
        model.network_ = Network(locate(name))
        model.classes_, model.history_, model.numbered_ = np.array(model.network_.labels), [], True
        model.profile_, model.policy_ = get_profile("none"), Policy(harmful_classes(model.classes_))
        return model

    def exact(self) -> Self:
        exact = copy.copy(self)
        vars(exact)["_is_exact"] = True
        return exact

    def start(self, texts: Iterable[str], labels: Iterable[Any], corpus: Iterable[str] = ()) -> Training:
        """New classes mean a new network. After `resume`, learning continues from the weights at hand."""
        vars(self).pop("network_", None)
        return super().start(texts, labels, corpus)

    def resume(self, texts: Iterable[str], targets: Targets, corpus: Iterable[str] = ()) -> Training:
        """A newly chosen profile may change any word, so the network then reads every post again, not just a few."""
        check_settings(self.get_params())
        before = self.profile_.name if hasattr(self, "network_") else None
        training = super().resume(texts, targets, corpus)
        vars(self)["rereads_"] = self.profile is not None and before not in (None, self.profile_.name)
        return training

    def gradient_weights(self, prepared_text: str, class_index: int) -> tuple[Spans, Scores]:
        """Each token's characters in the prepared text, and its gradient times input for that class."""
        from ghirbal.estimators.transformer.attributions import gradient_weights

        return gradient_weights(self.network_.reference, prepared_text, class_index, bool(self._watched))

    def attention_weights(self, prepared_text: str) -> tuple[Spans, Scores]:
        """Each token's characters in the prepared text, and the attention that it gets."""
        from ghirbal.estimators.transformer.attributions import attention_weights

        return attention_weights(self.network_.reference, prepared_text, bool(self._watched))

    def save(self, folder: StrPath) -> None:
        portable = copy.copy(self)
        portable.checkpoints = None
        portable.encoder = Path(self.encoder).name if Path(self.encoder).is_absolute() else str(self.encoder)
        if is_main_process():
            Model.save(portable, folder)

    def export(self, folder: StrPath) -> None:
        """Write the network and its tokenizer as a plain Hugging Face folder, without the profile and the policy."""
        self._check_fitted()
        with EXPORT_FOLDER.writing(folder, {"left_behind": {"profile": self.profile_.name}}) as draft:
            self.network_.copy_to(draft)

    @property
    def _watched(self) -> tuple[int, ...]:
        """The classes that one window of a long post can decide. Of two that are only numbered, that is class 1."""
        numbered = [str(name).removeprefix("LABEL_") for name in self.classes_] == ["0", "1"]
        return self.policy_.harmful or ((1,) if numbered else ())

    def _own_profile(self) -> Profile:
        return profile_of(str(self.encoder))

    def _logits(self, prepared: Packed, guessing: bool = True) -> Scores:
        score = self.network_.reference.logits if self._is_exact else self.network_.fast_logits
        return score_posts(self.network_.pieces.windows(prepared.texts(), bool(self._watched)), score, self._watched)

    def _learn(self, training: Training, prepared: list[str]) -> HeldOut:
        from ghirbal.estimators.examples import HeldOut
        from ghirbal.estimators.neural.finetuning import FineTuning, schedule_for, with_replay

        continuing, (rows, held) = hasattr(self, "network_"), training.split()
        chosen = with_replay(training, rows, self.seed) if continuing and not self.rereads_ else rows
        rows, weights = training.balanced(chosen, self.balance, self.seed)
        reference = self.network_.open_copy() if continuing else self._open_encoder()
        posts = reference.pieces.windows(prepared, bool(self._watched))
        lesson = FineTuning(reference, posts, training.targets, rows, weights, held, self._watched, self.batch_size)
        history = lesson.run(schedule_for(self, len(rows), reference.config.hidden_size, continuing), self.checkpoints)
        earlier = self.history_ if continuing else []
        self.history_ = [*earlier, *(record | {"epoch": record["epoch"] + len(earlier)} for record in history)]
        self.network_, vars(self)["rereads_"] = Network.of(reference), False
        return HeldOut(held, self._logits(pack([prepared[row] for row in held])))

    def _open_encoder(self) -> Reference:
        from ghirbal.estimators.neural.loop import seeded
        from ghirbal.estimators.transformer.loading import open_tokenizer
        from ghirbal.estimators.transformer.reference import Reference

        folder, names = encoder_folder(str(self.encoder)), dict(enumerate(map(str, self.classes_)))
        labels = {"id2label": names, "label2id": {name: index for index, name in names.items()}}
        with seeded(self.seed):
            module = self._new_module(folder, labels | {"problem_type": "single_label_classification"})
        reference = Reference(module, tokenizer := open_tokenizer(folder))
        # The limit is saved with the tokenizer, and is never more than the encoder's positions.
        tokenizer.model_max_length = self.max_tokens * reference.tokens_per_piece
        tokenizer.model_max_length = reference.pieces.frame.limit
        return reference

    def _new_module(self, folder: Path, labels: dict[str, Any]) -> Any:
        from transformers import AutoModelForSequenceClassification

        from ghirbal.estimators.transformer.loading import open_module

        return open_module(AutoModelForSequenceClassification, folder, new_head=True, **labels)

    def _save(self, folder: Path) -> dict[str, Any]:
        self.network_.copy_to(folder / _NETWORK)
        return {"digest": self.network_.digest, "history": self.history_}

    def _load(self, folder: Path, state: dict[str, Any]) -> None:
        self.network_ = Network(folder / _NETWORK, state["digest"])
        self.history_ = state["history"]
