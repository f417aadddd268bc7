"""The masked-word and next-sentence losses."""

import hashlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence

from ghirbal.estimators.neural.loop import Examples, Part, Validation, batches_by_length
from ghirbal.estimators.neural.pieces import by_length
from ghirbal.estimators.transformer.pretraining.pairs import Ids, Passages, masked

_MOST_HELD_OUT = 1000


class Example(NamedTuple):
    shown: Ids
    types: Ids
    # Where a piece is to be predicted it stands here; elsewhere, -1.
    wanted: Ids
    follows: bool


class Pretraining:
    def __init__(self, module: Any, tokenizer: Any, passages: Passages, batch_size: int, seed: int) -> None:
        self.module, self._tokenizer, self._passages, self._batch_size = module, tokenizer, passages, batch_size
        self._ordinary = np.setdiff1d(np.arange(len(tokenizer)), tokenizer.all_special_ids)
        order = np.random.default_rng(seed).permutation(len(passages.bounds))
        self._held, self._rows = np.split(order, [min(len(order) // 20 + 1, _MOST_HELD_OUT)])

    def identity(self) -> bytes:
        arrays = self._passages.ids, self._passages.bounds, np.array([self._batch_size])
        return b"".join(hashlib.sha256(array.data).digest() for array in arrays)

    def batches(self, rng: np.random.Generator) -> list[Examples]:
        lengths = np.ptp(self._passages.bounds[self._rows], axis=1)
        return [self._rows[batch] for batch in batches_by_length(lengths, self._batch_size, rng)]

    def parts(self, examples: Examples, rng: np.random.Generator) -> Iterator[Part]:
        return (part for part, _ in self._scored(examples, rng))

    def validate(self) -> Validation:
        parts = list(self.parts(self._held, np.random.default_rng(0)))
        loss = sum(part.loss.item() for part in parts) / len(self._held)
        return Validation(loss, sum(part.right for part in parts) / sum(part.predictions for part in parts), -loss)

    @torch.no_grad()
    def next_sentence_accuracy(self) -> float:
        return sum(right for _, right in self._scored(self._held, np.random.default_rng(0))) / len(self._held)

    def example(self, number: int, rng: np.random.Generator) -> Example:
        first, second, follows = self._passages.pair(number, rng)
        begin, end = [self._tokenizer.cls_token_id], [self._tokenizer.sep_token_id]
        ids = np.concatenate([begin, first, end, second, end]).astype(np.int64)
        maskable = np.delete(np.arange(len(ids)), [0, len(first) + 1, -1])
        shown, places = masked(ids, maskable, self._tokenizer.mask_token_id, self._ordinary, rng)
        wanted = np.full_like(ids, -1)
        wanted[places] = ids[places]
        return Example(shown, (np.arange(len(ids)) > len(first) + 1).astype(np.int64), wanted, follows)

    def _scored(self, numbers: Examples, rng: np.random.Generator) -> Iterator[tuple[Part, int]]:
        examples = [self.example(number, rng) for number in numbers]
        tokens = 16_384 if self.module.device.type == "cuda" else 2048
        for part in by_length([len(example.shown) for example in examples], tokens):
            yield self._score([examples[position] for position in part])

    def _score(self, examples: list[Example]) -> tuple[Part, int]:
        *columns, follows = zip(*examples, strict=True)
        shown, types, wanted = (
            pad_sequence([torch.from_numpy(row) for row in rows], True, -1).to(self.module.device) for rows in columns
        )
        encoded = self.module.bert(shown.clamp(min=0), attention_mask=shown >= 0, token_type_ids=types.clamp(min=0))
        # Scoring the whole vocabulary costs more than the encoder, so it is done at the chosen places alone.
        words = self.module.cls.predictions(encoded.last_hidden_state[wanted >= 0]).float()
        orders = self.module.cls.seq_relationship(encoded.pooler_output).float()
        pieces, random = wanted[wanted >= 0], (~torch.tensor(follows, device=orders.device)).long()
        loss = (cross_entropy(words, pieces) + cross_entropy(orders, random)) * len(examples)
        return Part(loss, int((words.argmax(1) == pieces).sum()), len(pieces)), int((orders.argmax(1) == random).sum())
