"""Weights for a text's tokens from inside the network: gradients and attention."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from ghirbal.errors import InputError
from ghirbal.estimators.neural.pieces import Window, without_surrogates
from ghirbal.estimators.scores import Scores
from ghirbal.estimators.transformer.reference import Reference
from ghirbal.text.steps import Spans, unchanged


def gradient_weights(reference: Reference, text: str, target: int, searching: bool) -> tuple[Spans, Scores]:
    """Each embedding times the gradient of the class's log-odds."""

    def weigh(window: Window) -> torch.Tensor:
        embedded: list[torch.Tensor] = []

        def track(_module: Any, _inputs: Any, output: torch.Tensor) -> torch.Tensor:
            embedded.append(output.detach().requires_grad_())
            return embedded[-1].clone()

        with torch.enable_grad(), reference.embeddings.register_forward_hook(track):
            logits = reference.forward([window])[0, : len(reference.labels)]
            odds = logits[target] - torch.cat([logits[:target], logits[target + 1 :]]).logsumexp(0)
            (gradient,) = torch.autograd.grad(odds, embedded[0])
        return (gradient * embedded[0].detach()).sum(-1).flatten()

    return _over_windows(reference, text, weigh, searching)


def attention_weights(reference: Reference, text: str, searching: bool) -> tuple[Spans, Scores]:
    """The attention that the classifying token pays to each token, averaged over layers and heads."""
    family = reference.config.model_type
    if family in ("canine", "fnet"):
        raise InputError(f"A {family} model has no attention between tokens. Explain it with another method.")
    encoder, usual = reference.module.base_model, reference.config._attn_implementation
    reader = 0 if reference.pieces.frame.before and family != "gpt2" else -1

    @torch.no_grad()
    def weigh(window: Window) -> torch.Tensor:
        layers = encoder(**reference.inputs([window]), output_attentions=True, return_dict=True).attentions
        return torch.stack([layer[0, :, reader] for layer in layers]).mean((0, 1))

    encoder.set_attn_implementation("eager")
    try:
        return _over_windows(reference, text, weigh, searching)
    finally:
        encoder.set_attn_implementation(usual)


def _over_windows(
    reference: Reference, text: str, weigh: Callable[[Window], torch.Tensor], searching: bool
) -> tuple[Spans, Scores]:
    """A token of a long post gets its mean over the windows that hold it."""
    ids, spans = _tokens(reference, without_surrogates(text))
    frame, totals, counts = reference.pieces.frame, np.zeros(len(ids)), np.zeros(len(ids))
    for part, window in zip(frame.parts(len(ids), searching), frame.windows(ids, searching), strict=True):
        totals[part.start : part.stop] += weigh(window)[len(frame.before) :][: len(part)].cpu().numpy()
        counts[part.start : part.stop] += 1
    return spans, totals / counts


def _tokens(reference: Reference, text: str) -> tuple[list[int], Spans]:
    if reference.reads_characters:
        return list(map(ord, text)), unchanged(text).spans
    if not reference.backend:
        raise InputError("This model's tokenizer gives no offsets. Explain it with shap, lime or occlusion.")
    encoding = reference.backend.encode(text, add_special_tokens=False)
    # Some tokenizers count the space before a word as part of it.
    spans = [(start + (end - start > 1 and text[start].isspace()), end) for start, end in encoding.offsets]
    return encoding.ids, np.array(spans, np.int64).reshape(-1, 2)
