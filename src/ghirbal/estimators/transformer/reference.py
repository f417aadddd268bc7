"""A classifier as torch runs it: the exact scores, and the module that training changes."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
import transformers
from tokenizers import Tokenizer

from ghirbal.errors import InputError
from ghirbal.estimators.neural.pieces import Frame, Pieces, Window, by_length
from ghirbal.estimators.scores import Scores
from ghirbal.estimators.transformer.ebert_head import EBertModule
from ghirbal.estimators.transformer.loading import MASKED_FAMILIES, open_module, open_tokenizer
from ghirbal.estimators.transformer.multilabel import PROBLEM, Sigmoids

_LONGEST_WINDOW = 2048
_CHARACTERS_PER_PIECE = 4


class Reference:
    def __init__(self, module: Any, tokenizer: Any) -> None:
        self.module, self.tokenizer, self.config = module, tokenizer, module.config
        self.pads = self.config.model_type in MASKED_FAMILIES
        self.reads_characters = self.config.model_type == "canine"
        if getattr(self.config, "pad_token_id", None) is None:
            tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
            self.config.pad_token_id = tokenizer.pad_token_id or 0
        if not self.reads_characters and len(tokenizer) > (rows := self.embeddings.num_embeddings):
            raise InputError(f"The tokenizer has {len(tokenizer):,} pieces and the model {rows:,}: they differ.")

    @classmethod
    def open(cls, folder: Path) -> Self:
        if EBertModule.is_in(folder):
            return cls(EBertModule.open(folder), open_tokenizer(folder))
        module = open_module(transformers.AutoModelForSequenceClassification, folder)
        if module.config.problem_type == "regression":
            raise InputError(
                f"The model in {folder} is for regression: its scores are no probabilities. Give it as module:object, "
                "an object whose predict_proba(texts) turns them into probabilities."
            )
        return cls(module, open_tokenizer(folder))

    @property
    def _output_names(self) -> list[str]:
        return [str(self.config.id2label[index]) for index in sorted(self.config.id2label)]

    @cached_property
    def sigmoids(self) -> Sigmoids | None:
        names = self._output_names
        return Sigmoids(names) if self.config.problem_type == PROBLEM and len(names) > 1 else None

    @property
    def labels(self) -> list[str]:
        names = self.sigmoids.classes if self.sigmoids else self._output_names
        return [f"not {names[0]}", *names] if len(names) == 1 else names

    @property
    def embeddings(self) -> Any:
        encoder = self.module.base_model
        return encoder.char_embeddings if self.reads_characters else encoder.get_input_embeddings()

    @property
    def device(self) -> torch.device:
        return torch.device(next(self.module.parameters()).device)

    @property
    def tokens_per_piece(self) -> int:
        return _CHARACTERS_PER_PIECE if self.reads_characters else 1

    @property
    def first_position(self) -> int:
        """RoBERTa and its kin count positions from after the padding id."""
        table = getattr(getattr(self.module.base_model, "embeddings", None), "position_embeddings", None)
        reserved: int | None = getattr(table, "padding_idx", None)
        return 0 if reserved is None else reserved + 1

    @cached_property
    def backend(self) -> Tokenizer | None:
        """The Rust tokenizer, where there is one, set never to cut a text."""
        if not hasattr(self.tokenizer, "backend_tokenizer"):
            return None
        backend: Tokenizer = Tokenizer.from_str(self.tokenizer.backend_tokenizer.to_str())
        backend.no_truncation()
        backend.no_padding()
        return backend

    @cached_property
    def pieces(self) -> Pieces:
        def encode(texts: list[str]) -> list[list[int]]:
            return list(self.tokenizer(texts, add_special_tokens=False, verbose=False)["input_ids"])

        return Pieces.of(self.backend, self._frame()) if self.backend else Pieces(encode, self._frame())

    @cached_property
    def _example(self) -> Any:
        return self.tokenizer("a", return_special_tokens_mask=True)

    def _frame(self) -> Frame:
        ids, special = self._example["input_ids"], self._example["special_tokens_mask"]
        before, after = ids[: special.index(0)], ids[len(ids) - special[::-1].index(0) :]
        positions = getattr(self.config, "max_position_embeddings", 0) - self.first_position
        limit = min(positions if positions > 0 else 512, self.tokenizer.model_max_length, _LONGEST_WINDOW)
        return Frame(before, after, self.config.pad_token_id, int(limit), self.tokens_per_piece)

    def inputs(self, windows: Sequence[Window]) -> dict[str, torch.Tensor]:
        # CANINE cannot read fewer characters than it pools at once.
        width = max(*map(len, windows), getattr(self.config, "downsampling_rate", 1))
        mask = np.arange(width) < np.array([[len(window)] for window in windows])
        ids = np.full(mask.shape, self.config.pad_token_id)
        ids[mask] = np.concatenate(windows)
        arrays = {"input_ids": ids, "attention_mask": mask.astype(np.int64)}
        # XLNet and Funnel mark their classifying token, at one end, with a type of its own.
        if any(types := self._example.get("token_type_ids", ())):
            arrays["token_type_ids"] = np.zeros_like(ids)
            arrays["token_type_ids"][:, [0, -1]] = types[0], types[-1]
        return {name: torch.as_tensor(array, device=self.device) for name, array in arrays.items()}

    def forward(self, windows: Sequence[Window]) -> torch.Tensor:
        logits: torch.Tensor = self.module(**self.inputs(windows), return_dict=True).logits.float()
        if self.sigmoids:
            logits = self.sigmoids.spread(logits)
        # One logit is a sigmoid's: its class against none.
        return torch.nn.functional.pad(logits, (1, 0)) if logits.shape[1] == 1 else logits

    def batches(self, windows: Sequence[Window], cpu_tokens: int) -> list[list[int]]:
        tokens = 16_384 if self.device.type == "cuda" else cpu_tokens
        return list(by_length([len(window) for window in windows], tokens, self.pads))

    @torch.no_grad()
    def logits(self, windows: Sequence[Window]) -> Scores:
        scores = np.empty((len(windows), len(self.labels) + len(self.sigmoids.categories if self.sigmoids else ())))
        for batch in self.batches(windows, 768):
            scores[batch] = self.forward([windows[position] for position in batch]).cpu().numpy()
        return scores

    def half_precision_logits(self, windows: Sequence[Window]) -> Scores:
        # FNet's Fourier transform has no half precision for most lengths.
        with torch.autocast(self.device.type, torch.float16, enabled=self.pads):
            return self.logits(windows)
