"""A masked language model's guesses at a missing word."""

from functools import lru_cache

import torch
from transformers import AutoModelForMaskedLM

from ghirbal.attacks.language_models.opening import longest_input, open_language_model
from ghirbal.errors import InputError
from ghirbal.estimators.neural.pieces import without_surrogates

_WINDOW = 128
_GUESSES = 100
_REMEMBERED = 20_000


class MaskedModel:
    def __init__(self, name: str) -> None:
        self.module, self.tokenizer = open_language_model(AutoModelForMaskedLM, name, "masked language model")
        if self.tokenizer.mask_token_id is None:
            raise InputError(f"{name} cannot serve as a masked language model: its tokenizer has no mask token.")
        framed = self.tokenizer(self.tokenizer.mask_token)["input_ids"]
        mask = framed.index(self.tokenizer.mask_token_id)
        self._opening, self._closing = framed[:mask], framed[mask + 1 :]
        self._reach = (longest_input(self.module, self.tokenizer, _WINDOW) - len(framed)) // 2
        self._anchor = self._ids("a")
        self._word = lru_cache(None)(self._whole_word)
        self.guesses = lru_cache(_REMEMBERED)(self._guesses)

    def _guesses(self, before: str, after: str) -> list[str]:
        """The likeliest words between two texts. One mask stands for a word, however many pieces it had."""
        left = [*self._opening, *self._ids(before.rstrip())[-self._reach :]]
        ids = [*left, self.tokenizer.mask_token_id, *self._ids(after)[: self._reach], *self._closing]
        # Scoring the vocabulary at every place would take longer than the encoder does.
        with self.module.base_model.register_forward_hook(lambda _, __, states: _only(states, len(left))):
            logits = self.module(input_ids=torch.tensor([ids], device=self.module.device)).logits[0, 0]
        pieces = logits[: len(self.tokenizer)].topk(min(_GUESSES, len(self.tokenizer))).indices.tolist()
        return [word for piece in pieces if (word := self._word(piece))]

    def _ids(self, text: str) -> list[int]:
        return list(self.tokenizer(without_surrogates(text), add_special_tokens=False, verbose=False)["input_ids"])

    def _whole_word(self, piece: int) -> str:
        """A piece that starts a word is decoded with a space before it, however the vocabulary marks that."""
        _, *rest = self.tokenizer.decode([*self._anchor, piece]).split()
        return rest[0] if len(rest) == 1 and rest[0].isalpha() else ""


def _only(states: dict[str, torch.Tensor], place: int) -> None:
    states["last_hidden_state"] = states["last_hidden_state"][:, place : place + 1]
