"""The E-BERT paper's classifier: pooled features, a reduction, then dense layers."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import torch
import transformers
from safetensors.torch import load_file, save_file
from torch import nn
from transformers.modeling_outputs import SequenceClassifierOutput

from ghirbal.estimators.transformer.loading import open_module

_FILE = "ebert-head.safetensors"
# The first token, the mean and the maximum.
_POOLINGS = 3


class EBertModule(nn.Module):
    """Stands in for a Hugging Face classifier. `sizes` are those of the reduction and of each dense layer."""

    def __init__(self, encoder: Any, sizes: Sequence[int]) -> None:
        super().__init__()
        self.base_model, self.config = encoder, encoder.config
        self.config.ebert_sizes = list(sizes)
        widths = [_POOLINGS * self.config.hidden_size, *sizes, self.config.num_labels]
        self.head = nn.ModuleList(nn.Linear(*pair) for pair in pairwise(widths))
        self.dropout = nn.Dropout(0.1)

    def forward(self, attention_mask: torch.Tensor, **inputs: Any) -> SequenceClassifierOutput:
        encoded = self.base_model(attention_mask=attention_mask, **inputs)
        states, real = encoded.last_hidden_state, attention_mask[..., None].bool()
        mean, maximum = (states * real).sum(1) / real.sum(1), states.masked_fill(~real, -torch.inf).amax(1)
        reduction, *dense, output = self.head
        features = reduction(self.dropout(torch.cat([states[:, 0], mean, maximum], dim=1)))
        for layer in dense:
            features = layer(features).relu()
        logits = output(self.dropout(features))
        return SequenceClassifierOutput(logits=logits, attentions=getattr(encoded, "attentions", None))

    def save_pretrained(self, folder: Path) -> None:
        self.base_model.save_pretrained(folder)
        save_file(self.head.state_dict(), folder / _FILE)

    @staticmethod
    def is_in(folder: Path) -> bool:
        return (folder / _FILE).is_file()

    @classmethod
    def open(cls, folder: Path) -> Self:
        encoder = open_module(transformers.AutoModel, folder)
        module = cls(encoder, encoder.config.ebert_sizes)
        module.head.load_state_dict(load_file(folder / _FILE))
        return module.eval()
