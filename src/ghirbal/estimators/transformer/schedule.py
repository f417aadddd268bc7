"""How a transformer is fine-tuned: for how long, at what rate, and on which posts."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from ghirbal.estimators.examples import Training
from ghirbal.estimators.neural.finetuning import FineTuning
from ghirbal.estimators.neural.loop import Examples, History, Schedule, train
from ghirbal.estimators.transformer.reference import Reference
from ghirbal.files import StrPath

# In a narrower network, converting to bfloat16 takes longer than it saves.
_LEAST_HALVED_WIDTH = 256
# A new head needs about this many steps, however few the posts.
_ENOUGH_STEPS = 300
_FEWEST_REPLAYED = 256
# Shares of the first rate, for a few added examples and for a whole epoch in a new profile.
_CONTINUING_RATE, _REREADING_RATE = 0.3, 0.5


def usual_rate(width: int) -> float:
    return 1e-4 if width <= 512 else 3e-5


def usual_epochs(batch_size: int, examples: int) -> int:
    return min(max(3, math.ceil(_ENOUGH_STEPS * batch_size / examples)), 10)


def continued(first: Schedule, new_profile: bool) -> Schedule:
    """One gentler epoch, for a network that has been trained before."""
    share = _REREADING_RATE if new_profile else _CONTINUING_RATE
    return replace(first, epochs=1, learning_rate=first.learning_rate * share, warmup=0.1)


def with_replay(training: Training, rows: Examples, seed: int) -> Examples:
    """The added examples, and as many of the user's posts so that those are not forgotten."""
    rng = np.random.default_rng([seed, len(training.texts)])
    added, originals = rows[rows >= training.originals], rng.permutation(rows[rows < training.originals])
    # Even a rare class is replayed.
    one_of_each = originals[np.unique(training.labels[originals], return_index=True)[1]]
    return np.unique(np.concatenate([added, one_of_each, originals[: max(len(added), _FEWEST_REPLAYED)]]))


def fine_tune(reference: Reference, lesson: FineTuning, schedule: Schedule, checkpoints: StrPath | None) -> History:
    used = {token for row in (*lesson.rows, *lesson.held) for window in lesson.posts[row] for token in window}
    # Elsewhere the table may be hashed, or shared between layers.
    plain_table = reference.pads or reference.config.model_type == "fnet"
    used.add(reference.config.pad_token_id)
    wide = reference.pads and reference.config.hidden_size >= _LEAST_HALVED_WIDTH
    with _only_rows(reference.embeddings, sorted(used)) if plain_table else nullcontext():
        return train(replace(lesson, may_halve=wide), schedule, checkpoints)


@contextmanager
def _only_rows(table: Any, used: list[int]) -> Iterator[None]:
    """Shrink an embedding table to the rows that occur. Most of a multilingual model's weights are other rows."""
    whole, padding = table.weight, table.padding_idx
    table.weight, table.padding_idx = torch.nn.Parameter(whole.detach()[used]), None
    places = torch.zeros(len(whole), dtype=torch.long)
    places[used] = torch.arange(len(used))
    table.register_buffer("places", places, persistent=False)
    with table.register_forward_pre_hook(lambda _, inputs: table.places[inputs[0]]):
        yield
    whole.detach()[used] = table.weight.detach()
    table.weight, table.padding_idx = whole, padding
    del table.places
