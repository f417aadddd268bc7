"""`pretrain`: from a corpus to an encoder's folder."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import torch
from transformers import BertConfig, BertForPreTraining

from ghirbal.data import stream_texts
from ghirbal.data.names import Column
from ghirbal.errors import InputError
from ghirbal.estimators.neural.launch import is_main_process
from ghirbal.estimators.neural.loop import Schedule, seeded, train
from ghirbal.estimators.neural.settings import check_settings
from ghirbal.estimators.transformer.estimator import encoder_folder
from ghirbal.estimators.transformer.loading import open_config, open_module, open_tokenizer, save_pretrained
from ghirbal.estimators.transformer.pretraining.lesson import Pretraining
from ghirbal.estimators.transformer.pretraining.pairs import Passages
from ghirbal.estimators.transformer.pretraining.vocabulary import adapted_tokenizer, new_tokenizer
from ghirbal.files import FolderFormat, StrPath
from ghirbal.progress import log
from ghirbal.text import get_profile

ENCODER_FOLDER = FolderFormat("encoder", "pretraining.json", version=1)

_HEAD_WIDTH = 64
_FEWEST_PASSAGES = 4
# [CLS] and two [SEP].
_MARKERS = 3


@dataclass(frozen=True)
class Settings:
    # A BERT to continue from. Without one, a new BERT of `layers` and `hidden_size` is made.
    encoder: str | None = None
    vocabulary_size: int = 30_000
    layers: int = 4
    hidden_size: int = 256
    epochs: int = 3
    batch_size: int = 64
    learning_rate: float | None = None
    max_tokens: int = 128
    profile: str = "defended-spelled"
    seed: int = 0


def pretrain(
    corpus: StrPath,
    output: StrPath,
    text: Column | None = None,
    checkpoints: StrPath | None = None,
    encoding: str | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Write a Hugging Face folder that `--encoder` takes, and return what was learned. `options` are `Settings`."""
    settings = Settings(**options)
    check_settings(asdict(settings))
    ENCODER_FOLDER.check_target(output)
    profile = get_profile(settings.profile)
    texts = [post for batch in stream_texts(corpus, text, encoding) for post in profile(batch) if post.strip()]
    _check_enough(len(texts))
    with seeded(settings.seed):
        module, tokenizer = _adapted(settings, texts) if settings.encoder else _new(settings, texts)
    tokenizer.model_max_length = module.config.max_position_embeddings
    passages = Passages.of(texts, tokenizer, min(settings.max_tokens, tokenizer.model_max_length) - _MARKERS)
    del texts
    summary = _learn(module, tokenizer, passages, settings, checkpoints)
    if is_main_process():
        with ENCODER_FOLDER.writing(output, summary) as draft:
            save_pretrained(draft, module, tokenizer)
    return summary


def _learn(
    module: Any, tokenizer: Any, passages: Passages, settings: Settings, folder: StrPath | None
) -> dict[str, Any]:
    _check_enough(len(passages.bounds))
    sizes = {"vocabulary": len(tokenizer), "passages": len(passages.bounds), "tokens": len(passages.ids)}
    log.info("Pretraining on %(passages)d passages (%(tokens)d tokens) with %(vocabulary)d pieces.", sizes)
    _start_from_frequencies(module, passages)
    lesson = Pretraining(module, tokenizer, passages, settings.batch_size, settings.seed)
    rate = settings.learning_rate or (5e-4 if module.config.hidden_size <= 512 else 1e-4)
    history = train(lesson, Schedule(settings.epochs, rate, patience=3, seed=settings.seed), folder)
    best = min(history, key=lambda record: record["validation_loss"])
    accuracy = {
        "masked_word_accuracy": best["validation_accuracy"],
        "next_sentence_accuracy": lesson.next_sentence_accuracy(),
    }
    return sizes | accuracy | {"history": history}


def _check_enough(count: int) -> None:
    if count < _FEWEST_PASSAGES:
        raise InputError(f"Pretraining needs at least {_FEWEST_PASSAGES} texts of two words or more, one to a line.")


def _new(settings: Settings, texts: list[str]) -> tuple[Any, Any]:
    width = settings.hidden_size
    if width > _HEAD_WIDTH and width % _HEAD_WIDTH:
        raise InputError(f"hidden_size must be a multiple of {_HEAD_WIDTH}, the width of an attention head.")
    tokenizer = new_tokenizer(texts, settings.vocabulary_size)
    sizes: dict[str, Any] = {"hidden_size": width, "intermediate_size": 4 * width, "vocab_size": len(tokenizer)}
    sizes |= {"num_hidden_layers": settings.layers, "num_attention_heads": max(width // _HEAD_WIDTH, 1)}
    return BertForPreTraining(BertConfig(**sizes)), tokenizer


def _adapted(settings: Settings, texts: list[str]) -> tuple[Any, Any]:
    folder = encoder_folder(str(settings.encoder))
    config = open_config(folder)
    if config.model_type != "bert" or config.type_vocab_size < 2:
        raise InputError(
            f"Next-sentence training needs a BERT that reads pairs; {settings.encoder} is {config.model_type}."
        )
    module = open_module(BertForPreTraining, folder, new_head=True)
    return module, adapted_tokenizer(open_tokenizer(folder), module, texts, settings.vocabulary_size)


@torch.no_grad()
def _start_from_frequencies(module: Any, passages: Passages) -> None:
    """A piece whose output bias was never trained starts at its frequency, which saves the steps to learn that."""
    bias = module.get_output_embeddings().bias
    counts = np.log(np.bincount(passages.ids, minlength=len(bias)) + 0.1)
    bias.copy_(torch.where(bias == 0, torch.from_numpy(counts - counts.mean()).float(), bias))
