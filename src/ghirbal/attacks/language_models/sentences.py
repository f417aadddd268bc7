"""Sentence vectors: the mean of an encoder's last states, as Sentence-BERT pools them."""

from functools import lru_cache

import torch
from transformers import AutoModel

from ghirbal.attacks.language_models.opening import longest_input, open_language_model
from ghirbal.estimators.neural.pieces import without_surrogates

_WINDOW = 128
_REMEMBERED = 20_000


class SentenceEncoder:
    def __init__(self, name: str) -> None:
        self.module, self.tokenizer = open_language_model(AutoModel, name, "sentence encoder", headless=True)
        self.limit = longest_input(self.module, self.tokenizer, _WINDOW)
        self._states = lru_cache(_REMEMBERED)(self._summed_states)

    def __call__(self, first: str, second: str) -> float:
        return float(torch.cosine_similarity(self._vector(first), self._vector(second), dim=0))

    def _vector(self, text: str) -> torch.Tensor:
        """A long post is read a window at a time, so that an edit near its end counts too."""
        windows = self.tokenizer(
            without_surrogates(text), truncation=True, max_length=self.limit, return_overflowing_tokens=True
        )["input_ids"]
        windows = windows if isinstance(windows[0], list) else [windows]
        return torch.stack([self._states(tuple(window)) for window in windows]).sum(0)

    def _summed_states(self, ids: tuple[int, ...]) -> torch.Tensor:
        states: torch.Tensor = self.module(input_ids=torch.tensor([ids], device=self.module.device)).last_hidden_state
        return states[0].sum(0)
