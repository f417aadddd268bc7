"""The weights of BERT, DistilBERT, RoBERTa and ELECTRA classifiers under one set of names."""

from dataclasses import dataclass
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from ghirbal.estimators.transformer.reference import Reference

Floats = NDArray[np.float32]


class Affine(NamedTuple):
    """A dense layer or a layer norm."""

    weight: Floats
    bias: Floats


class Layer(NamedTuple):
    query: Affine
    key: Affine
    value: Affine
    mix: Affine
    mix_norm: Affine
    expand: Affine
    contract: Affine
    norm: Affine


@dataclass(frozen=True)
class Shape:
    layers: int
    heads: int
    epsilon: float
    # Whether the head reads every token (E-BERT) or only the first, and the activation after each of its layers.
    pools: bool
    activations: list[str]


@dataclass(frozen=True)
class Layout:
    shape: Shape
    words: Floats
    positions: Floats
    norm: Affine
    layers: list[Layer]
    head: list[Affine]


_BERT_LAYER = attrgetter(
    *("attention.self.query", "attention.self.key", "attention.self.value"),
    *("attention.output.dense", "attention.output.LayerNorm", "intermediate.dense", "output.dense", "output.LayerNorm"),
)
_DISTILBERT_LAYER = attrgetter(
    *("attention.q_lin", "attention.k_lin", "attention.v_lin"),
    *("attention.out_lin", "sa_layer_norm", "ffn.lin1", "ffn.lin2", "output_layer_norm"),
)
_ROBERTA_HEAD = {"classifier.dense": "tanh", "classifier.out_proj": "none"}
_HEADS = {
    "bert": {"bert.pooler.dense": "tanh", "classifier": "none"},
    "distilbert": {"pre_classifier": "relu", "classifier": "none"},
    "electra": {"classifier.dense": "gelu", "classifier.out_proj": "none"},
} | dict.fromkeys(("camembert", "roberta", "xlm-roberta"), _ROBERTA_HEAD)


def layout_of(reference: Reference) -> Layout | None:
    """None for a network that is not a plain stack of BERT layers."""
    module, config, encoder = reference.module, reference.config, reference.module.base_model
    if (
        config.model_type not in _HEADS
        or getattr(config, "is_decoder", False)
        or hasattr(encoder, "embeddings_project")
    ):
        return None
    distilled = config.model_type == "distilbert"
    if (config.activation if distilled else config.hidden_act) != "gelu":
        return None
    blocks = map(_DISTILBERT_LAYER, encoder.transformer.layer) if distilled else map(_BERT_LAYER, encoder.encoder.layer)
    layers = [Layer(*map(_affine, block)) for block in blocks]
    pools = hasattr(config, "ebert_sizes") and hasattr(module, "head")
    head = _ebert_head(len(module.head)) if pools else _HEADS[config.model_type]
    tables = encoder.embeddings
    positions = _array(tables.position_embeddings.weight)[reference.first_position :]
    return Layout(
        Shape(len(layers), config.num_attention_heads, tables.LayerNorm.eps, pools, list(head.values())),
        _array(tables.word_embeddings.weight),
        positions if distilled else positions + _array(tables.token_type_embeddings.weight)[0],
        _affine(tables.LayerNorm),
        layers,
        [_affine(module.get_submodule(name)) for name in head],
    )


def _ebert_head(layers: int) -> dict[str, str]:
    return {f"head.{number}": "relu" if 0 < number < layers - 1 else "none" for number in range(layers)}


def _array(parameter: Any) -> Floats:
    return np.asarray(parameter.detach().cpu().numpy(), np.float32)


def _affine(module: Any) -> Affine:
    return Affine(_array(module.weight), _array(module.bias))


def fused(*parts: Affine) -> Affine:
    """One dense layer that gives the outputs of several side by side."""
    return Affine(*map(np.concatenate, zip(*parts, strict=True)))
