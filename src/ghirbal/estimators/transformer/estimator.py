"""Any Hugging Face classifier, or encoder to fine-tune, as an estimator."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from ghirbal.data.meanings import HARMFUL
from ghirbal.estimators.base import Estimator, Expense, Task, Texts
from ghirbal.estimators.examples import HeldOut, Training
from ghirbal.estimators.neural.launch import is_main_process
from ghirbal.estimators.neural.pieces import score_posts
from ghirbal.estimators.neural.settings import check_settings
from ghirbal.estimators.scores import Scores
from ghirbal.estimators.transformer.hub import locate
from ghirbal.estimators.transformer.multilabel import PROBLEM
from ghirbal.estimators.transformer.network import SavedNetwork
from ghirbal.estimators.transformer.presets import preset_of, profile_of
from ghirbal.files import FolderFormat, StrPath
from ghirbal.progress import log
from ghirbal.text import Profile
from ghirbal.text.arabert import keeping_bracketed_arabic
from ghirbal.text.steps import Spans

if TYPE_CHECKING:
    from ghirbal.estimators.transformer.reference import Reference

EXPORT_FOLDER = FolderFormat("export", "export.json", version=1)
_NETWORK = "network"


def encoder_folder(encoder: str) -> Path:
    """The files of a preset, a hub name, a Hugging Face folder or a Ghirbal transformer."""
    preset = preset_of(encoder)
    if preset.notice:
        log.warning(preset.notice)
    inside = Path(preset.hub_name, _NETWORK)
    return locate(str(inside) if (inside / "config.json").is_file() else preset.hub_name)


@dataclass(eq=False, kw_only=True)
class Transformer(Estimator):
    kind = "transformer"
    defence = "defended-spelled"
    expense = Expense.HEAVY
    learns_on = True
    learns_categories = True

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
            self.network_: SavedNetwork
            self.history_: list[dict[str, float]]

    @classmethod
    def from_hugging_face(cls, name: str) -> Self:
        estimator = cls(encoder=Path(name).name if Path(name).exists() else name)
        estimator.network_, estimator.history_ = SavedNetwork(locate(name)), []
        return estimator

    def check(self) -> None:
        check_settings(self.settings())

    def own_profile(self, texts: Sequence[str]) -> Profile:
        return profile_of(str(self.encoder))

    def begin(self, training: Training, corpus: Sequence[str], task: Task) -> Profile:
        return keeping_bracketed_arabic(task.profile) if task.defended else task.profile

    def saved_settings(self) -> dict[str, Any]:
        encoder = Path(self.encoder).name if Path(self.encoder).is_absolute() else str(self.encoder)
        return super().saved_settings() | {"encoder": encoder}

    def exact(self) -> Self:
        exact = self.copy()
        exact.is_exact = True
        return exact

    def internals(self) -> tuple[str, ...]:
        return ("saliency", "attention")

    def saliency(self, text: str, target: int, task: Task) -> tuple[Spans, Scores]:
        from ghirbal.estimators.transformer.attributions import gradient_weights

        return gradient_weights(self.network_.reference, text, target, bool(_watched(task)))

    def attention_weights(self, text: str, task: Task) -> tuple[Spans, Scores]:
        from ghirbal.estimators.transformer.attributions import attention_weights

        return attention_weights(self.network_.reference, text, bool(_watched(task)))

    def count_parameters(self) -> int:
        return sum(parameter.numel() for parameter in self.network_.reference.module.parameters())

    def history(self) -> list[dict[str, float]]:
        return self.history_

    def digest(self) -> str:
        return self.network_.digest

    def is_writer(self) -> bool:
        return is_main_process()

    def export(self, folder: StrPath, task: Task) -> None:
        """Write the network and its tokenizer as a plain Hugging Face folder, without the profile and the policy."""
        with EXPORT_FOLDER.writing(folder, {"left_behind": {"profile": task.profile.name}}) as draft:
            self.network_.copy_to(draft)

    def logits(self, texts: Texts, task: Task) -> Scores:
        score, watched = self.network_.reference.logits if self.is_exact else self.network_.fast_logits, _watched(task)
        return score_posts(
            self.network_.pieces.windows(texts.prepared.texts(), bool(watched)), score, watched, len(task.categories)
        )

    def learn(self, training: Training, prepared: list[str], task: Task) -> HeldOut:
        """Under a new profile any word may change, so the network then reads every post again, not just a few."""
        # These import torch, which scoring does without.
        from ghirbal.estimators.neural.finetuning import FineTuning
        from ghirbal.estimators.neural.loop import Schedule
        from ghirbal.estimators.transformer.schedule import continued, fine_tune, usual_epochs, usual_rate, with_replay

        continuing, (rows, held), watched = hasattr(self, "network_"), training.split(), _watched(task)
        chosen = with_replay(training, rows, task.seed) if continuing and not training.new_profile else rows
        rows, weights = training.balanced(chosen, task.balance, task.seed)
        reference = self.network_.open_copy() if continuing else self._open_encoder(task)
        posts = reference.pieces.windows(prepared, bool(watched))
        lesson = FineTuning(
            reference, posts, training.targets, rows, weights, held, watched, self.batch_size, len(task.categories)
        )
        epochs = self.epochs or usual_epochs(self.batch_size, len(rows))
        rate = self.learning_rate or usual_rate(reference.config.hidden_size)
        first = Schedule(epochs, rate, self.weight_decay, self.warmup, self.patience, task.seed)
        schedule = continued(first, training.new_profile) if continuing else first
        history, earlier = fine_tune(reference, lesson, schedule, self.checkpoints), self.history_ if continuing else []
        self.history_ = [*earlier, *(record | {"epoch": record["epoch"] + len(earlier)} for record in history)]
        self.network_ = SavedNetwork.of(reference)
        return HeldOut(held, self.logits(Texts.of([prepared[row] for row in held]), task))

    def _open_encoder(self, task: Task) -> Reference:
        from ghirbal.estimators.neural.loop import seeded
        from ghirbal.estimators.transformer.loading import open_tokenizer
        from ghirbal.estimators.transformer.reference import Reference

        folder, names = (
            encoder_folder(str(self.encoder)),
            dict(enumerate([HARMFUL, *task.categories] if task.categories else task.classes)),
        )
        labels = {"id2label": names, "label2id": {name: index for index, name in names.items()}}
        with seeded(task.seed):
            module = self._new_module(
                folder, labels | {"problem_type": PROBLEM if task.categories else "single_label_classification"}
            )
        reference = Reference(module, tokenizer := open_tokenizer(folder))
        # The limit is saved with the tokenizer, and is never more than the encoder's positions.
        tokenizer.model_max_length = self.max_tokens * reference.tokens_per_piece
        tokenizer.model_max_length = reference.pieces.frame.limit
        return reference

    def _new_module(self, folder: Path, labels: dict[str, Any]) -> Any:
        from transformers import AutoModelForSequenceClassification

        from ghirbal.estimators.transformer.loading import open_module

        return open_module(AutoModelForSequenceClassification, folder, new_head=True, **labels)

    def save(self, folder: Path) -> dict[str, Any]:
        self.network_.copy_to(folder / _NETWORK)
        return {"digest": self.network_.digest, "history": self.history_}

    def load(self, folder: Path, state: dict[str, Any], task: Task) -> None:
        self.network_ = SavedNetwork(folder / _NETWORK, state["digest"])
        self.history_ = state["history"]


def _watched(task: Task) -> tuple[int, ...]:
    """The classes that one window of a long post can decide. Of two that are only numbered, that is class 1."""
    numbered = [name.removeprefix("LABEL_") for name in task.classes] == ["0", "1"]
    return task.harmful or ((1,) if numbered else ())
