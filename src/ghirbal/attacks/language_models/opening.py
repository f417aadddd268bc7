"""Opening a language model by its preset, hub name or folder."""

from typing import Any

import torch

from ghirbal.errors import InputError
from ghirbal.estimators.transformer.estimator import encoder_folder
from ghirbal.estimators.transformer.loading import open_module, open_tokenizer


def open_language_model(kind: Any, name: str, role: str, headless: bool = False) -> tuple[Any, Any]:
    """The module, on a GPU if there is one, and its tokenizer."""
    folder = encoder_folder(name)
    try:
        module = open_module(kind, folder, new_head=headless)
    except InputError as error:
        # The advice to fine-tune is for classifiers.
        cause = str(error).partition(" Fine-tune it first")[0].replace("is not a text classifier", "lacks the head")
        raise InputError(f"{name} cannot serve as a {role}. {cause}") from error
    return module.requires_grad_(False).to("cuda" if torch.cuda.is_available() else "cpu"), open_tokenizer(folder)


def longest_input(module: Any, tokenizer: Any, wanted: int) -> int:
    """In tokens. RoBERTa and its kin set two positions aside."""
    return int(min(wanted, tokenizer.model_max_length, getattr(module.config, "max_position_embeddings", 514) - 2))
