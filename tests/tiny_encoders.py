"""Tiny random classifiers of every family, built here so that nothing is downloaded."""

from functools import cache

import pytest

SIZES = {"hidden_size": 24, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 40}
SHAPES = {
    "bert": SIZES,
    "distilbert": {"dim": 24, "n_layers": 2, "n_heads": 2, "hidden_dim": 40},
    "roberta": SIZES,
    "xlm-roberta": SIZES,
    "electra": SIZES | {"embedding_size": 24},
    "gpt2": {"n_embd": 24, "n_layer": 2, "n_head": 2, "pad_token_id": None, "bos_token_id": 3, "eos_token_id": 3},
    "canine": SIZES | {"hidden_size": 32, "num_hash_buckets": 128, "local_transformer_stride": 32},
    "fnet": {"hidden_size": 24, "num_hidden_layers": 2, "intermediate_size": 40},
}
HARMLESS = ["صباح", "الخير", "يوم", "جميل", "شكرا", "كتاب", "بيت", "سلام", "قهوة", "بحر"]
INSULT = "حمار"


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


def _tokenizer(family):
    import transformers
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

    if family == "canine":
        return transformers.CanineTokenizer()
    letters = [*map(chr, range(0x621, 0x64B)), *"abcdefghijklmnopqrstuvwxyz"]
    special = ["[UNK]", "[PAD]", "[CLS]", "[SEP]", "[MASK]"]
    pieces = [*special, *HARMLESS, INSULT, *letters, *(f"##{letter}" for letter in letters), *".!؟"]
    backend = Tokenizer(models.WordPiece({piece: n for n, piece in enumerate(pieces)}, unk_token="[UNK]"))
    backend.normalizer, backend.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.BertPreTokenizer()
    # Published tokenizers often come set to cut their input.
    backend.enable_truncation(20)
    if family == "gpt2":
        return transformers.PreTrainedTokenizerFast(tokenizer_object=backend, unk_token="[UNK]", eos_token="[SEP]")
    backend.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    roles = {f"{token[1:-1].lower()}_token": token for token in special}
    return transformers.PreTrainedTokenizerFast(tokenizer_object=backend, **roles)


@pytest.fixture(scope="session")
def _one_canine_vocabulary():
    """The library lists all of Unicode twice each time that it opens CANINE's tokenizer, which takes half a second."""
    pytest.importorskip("transformers", reason="the neural extra is not installed")
    from transformers import CanineTokenizer

    listed, known = CanineTokenizer.get_vocab, {}

    def get_vocab(tokenizer):
        if (added := tuple(tokenizer.added_tokens_encoder.items())) not in known:
            known[added] = listed(tokenizer)
        return known[added]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(CanineTokenizer, "get_vocab", get_vocab)
        yield


@pytest.fixture(scope="session")
def tiny(tmp_path_factory, _one_canine_vocabulary):
    """A function from a family's name to the folder of a random classifier."""
    import torch
    import transformers

    @cache
    def build(family="bert", labels=("clean", "offensive"), kind="AutoModelForSequenceClassification", **changes):
        folder, tokenizer = tmp_path_factory.mktemp(family), _tokenizer(family)
        settings = {} if family == "canine" else {"vocab_size": len(tokenizer), "pad_token_id": 1}
        settings |= {"max_position_embeddings": 128 if family == "canine" else 66, "initializer_range": 0.2}
        settings |= {"id2label": dict(enumerate(labels))} | SHAPES[family] | changes
        torch.manual_seed(0)
        module = getattr(transformers, kind).from_config(transformers.AutoConfig.for_model(family, **settings))
        for name, parameter in module.named_parameters():
            # Biases start at 0 and norms at 1, which would hide a conversion that forgot them.
            if parameter.ndim == 1 and not name.startswith("classifier.bias"):
                parameter.data += 0.1 * torch.randn_like(parameter)
        module.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        return folder

    return build


@pytest.fixture(scope="session")
def tiny_rewriter(tmp_path_factory):
    """The folder of a random sequence-to-sequence model."""
    pytest.importorskip("transformers", reason="the neural extra is not installed")
    import torch
    import transformers

    folder, tokenizer = tmp_path_factory.mktemp("t5"), _tokenizer("t5")
    sizes = {"vocab_size": len(tokenizer), "d_model": 16, "d_kv": 8, "d_ff": 24, "num_layers": 1, "num_heads": 2}
    torch.manual_seed(0)
    config = transformers.T5Config(**sizes, pad_token_id=1, decoder_start_token_id=1, eos_token_id=3)
    transformers.T5ForConditionalGeneration(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder
