"""The encoder in int8, through CTranslate2."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np

from ghirbal.estimators.neural.pieces import Window, by_length
from ghirbal.estimators.transformer.fast.layout import Affine, Floats, Layer, Layout, fused

_BATCH_TOKENS = 512


class Int8Encoder:
    def __init__(self, folder: Path, threads: int) -> None:
        # The thread that makes an encoder is left with one OpenMP thread, which would halve torch's speed there.
        with ThreadPoolExecutor(1) as aside:
            self._encoder = aside.submit(
                ctranslate2.Encoder, str(folder), inter_threads=threads, intra_threads=1
            ).result()

    @staticmethod
    def convert(layout: Layout, folder: Path) -> None:
        from ctranslate2 import specs

        stack = specs.TransformerEncoderSpec(
            layout.shape.layers,
            layout.shape.heads,
            pre_norm=False,
            activation=specs.Activation.GELU,
            layernorm_embedding=True,
        )
        stack.scale_embeddings = False
        # Copies, because quantising writes into the arrays that it is given.
        stack.embeddings[0].weight, stack.position_encodings.encodings = layout.words.copy(), layout.positions
        stack.layernorm_embedding.gamma, stack.layernorm_embedding.beta = layout.norm
        for target, layer in zip(stack.layer, layout.layers, strict=True):
            _fill(target, layer)
        model = specs.TransformerEncoderModelSpec(stack)
        model.config.layer_norm_epsilon, model.config.unk_token = layout.shape.epsilon, "0"
        model.register_vocabulary([str(number) for number in range(len(layout.words))])
        model.validate()
        model.optimize(quantization="int8")
        model.save(str(folder))

    def batches(self, lengths: Sequence[int]) -> list[list[int]]:
        # Padding changes the last bit of a sum, and rounding to int8 can grow that into 0.05 of a probability.
        return list(by_length(lengths, _BATCH_TOKENS, padded=False))

    def states(self, windows: Sequence[Window]) -> Sequence[Floats]:
        return list(np.array(self._encoder.forward_batch([list(window) for window in windows]).last_hidden_state))


def _fill(target: Any, layer: Layer) -> None:
    attention, feed_forward = target.self_attention, target.ffn
    dense: list[tuple[Any, Affine]] = [
        (attention.linear[0], fused(layer.query, layer.key, layer.value)),
        (attention.linear[1], layer.mix),
        (feed_forward.linear_0, layer.expand),
        (feed_forward.linear_1, layer.contract),
    ]
    for part, source in dense:
        part.weight, part.bias = source.weight.copy(), source.bias
    attention.layer_norm.gamma, attention.layer_norm.beta = layer.mix_norm
    feed_forward.layer_norm.gamma, feed_forward.layer_norm.beta = layer.norm
