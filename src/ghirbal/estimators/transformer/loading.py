"""Opening Hugging Face folders without running their code, and refusing those that would give random answers."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers
from transformers.utils import logging

from ghirbal.errors import InputError
from ghirbal.estimators.transformer.hub import first_line

# In these families padding changes no score. The others are batched by equal length.
MASKED_FAMILIES = frozenset({"bert", "camembert", "distilbert", "electra", "gpt2", "roberta", "xlm-roberta"})


@contextmanager
def quietly() -> Iterator[None]:
    """Without the library's bars and load reports: the checks here replace them."""
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()


def _open(kind: Any, folder: Path, **settings: Any) -> Any:
    try:
        with quietly():
            return kind.from_pretrained(folder, trust_remote_code=False, local_files_only=True, **settings)
    except Exception as error:
        if "trust_remote_code" in str(error):
            raise InputError(f"The model in {folder} needs its own code, and Ghirbal never runs that.") from error
        raise InputError(f"Cannot open the model in {folder}: {first_line(error)}") from error


def open_config(folder: Path) -> Any:
    return _open(transformers.AutoConfig, folder)


def open_tokenizer(folder: Path) -> Any:
    tokenizer = _open(transformers.AutoTokenizer, folder)
    # With no files to read, the library makes a tokenizer that knows only its special tokens.
    if tokenizer.vocab_size <= len(tokenizer.all_special_ids) + 1:
        raise InputError(f"The model in {folder} has no tokenizer. Save one there with tokenizer.save_pretrained.")
    return tokenizer


def open_module(kind: Any, folder: Path, new_head: bool = False, **settings: Any) -> Any:
    """A float32 module. Only with `new_head` may the layers above the encoder start from random weights."""
    # Naming the attention keeps a config from asking for a kernel from the hub.
    attention = "sdpa" if open_config(folder).model_type in MASKED_FAMILIES else "eager"
    settings |= {"dtype": torch.float32, "attn_implementation": attention, "ignore_mismatched_sizes": True}
    module, report = _open(kind, folder, output_loading_info=True, **settings)
    unset = sorted({*report["missing_keys"], *(key for key, *_ in report["mismatched_keys"])})
    prefix = "" if module.base_model is module else f"{module.base_model_prefix}."
    if in_encoder := [key for key in unset if key.startswith(prefix) and "pooler" not in key]:
        raise InputError(
            f"The weights in {folder} do not match its config.json: {in_encoder[0]} is missing or misshapen."
        )
    if unset and not new_head:
        raise InputError(
            f"The model in {folder} is not a text classifier: it has no weights for {unset[0]}. "
            "Fine-tune it first: ghirbal train DATA --model transformer --encoder NAME"
        )
    return module.eval()


def save_pretrained(folder: Path, module: Any, tokenizer: Any) -> None:
    # Of several training processes the library lets only the first write, but each has a folder of its own.
    module.should_save_on_this_rank = module.base_model.should_save_on_this_rank = lambda _: True
    with quietly():
        module.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
