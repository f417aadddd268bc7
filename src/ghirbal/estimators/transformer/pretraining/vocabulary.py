"""Learning WordPiece pieces, and adding them to a checkpoint that lacks them."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import torch
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors, trainers
from transformers import PreTrainedTokenizerFast

from ghirbal.errors import InputError

_SPECIAL = {
    "pad_token": "[PAD]",
    "unk_token": "[UNK]",
    "cls_token": "[CLS]",
    "sep_token": "[SEP]",
    "mask_token": "[MASK]",
}
_INSIDE = "##"
_MOST_CHARACTERS = 1000
# Anagrams have the same old pieces, and must not start as the same vector.
_NOISE = 0.3


def new_tokenizer(texts: Sequence[str], size: int) -> Any:
    backend = Tokenizer(models.WordPiece(unk_token=_SPECIAL["unk_token"]))
    # Stripping accents would strip hamza too.
    backend.normalizer = normalizers.BertNormalizer(lowercase=True, strip_accents=False)
    backend.pre_tokenizer, backend.decoder = pre_tokenizers.BertPreTokenizer(), decoders.WordPiece()
    backend.post_processor = processors.BertProcessing((_SPECIAL["sep_token"], 3), (_SPECIAL["cls_token"], 2))
    pieces = [*_SPECIAL.values(), *_learn_pieces(backend, texts, size - len(_SPECIAL))]
    return _tokenizer(backend, {piece: number for number, piece in enumerate(pieces)}, _SPECIAL)


def adapted_tokenizer(tokenizer: Any, module: Any, texts: Sequence[str], size: int) -> Any:
    """Add the learned pieces that the checkpoint lacks, other than plain ASCII, to its tokenizer and its embeddings."""
    backend = getattr(tokenizer, "backend_tokenizer", None)
    if backend is None or not isinstance(backend.model, models.WordPiece):
        raise InputError("Pretraining continues from a BERT with a WordPiece tokenizer, such as mbert or camelbert.")
    old = tokenizer.get_vocab()
    added = [piece for piece in _learn_pieces(backend, texts, size) if piece not in old and not piece.isascii()]
    first = max(old.values()) + 1
    _add_embeddings(module, first, [_old_pieces(piece, old) or [tokenizer.unk_token_id] for piece in added])
    vocabulary = old | {piece: first + number for number, piece in enumerate(added)}
    return _tokenizer(backend, vocabulary, {role: getattr(tokenizer, role) for role in _SPECIAL})


def _tokenizer(backend: Tokenizer, vocabulary: dict[str, int], special: dict[str, str]) -> Any:
    description = json.loads(backend.to_str()) | {"truncation": None, "padding": None}
    description["model"]["vocab"] = vocabulary
    return PreTrainedTokenizerFast(tokenizer_object=Tokenizer.from_str(json.dumps(description)), **special)


def _learn_pieces(backend: Tokenizer, texts: Sequence[str], size: int) -> list[str]:
    learner = Tokenizer(models.WordPiece())
    learner.normalizer, learner.pre_tokenizer = backend.normalizer, backend.pre_tokenizer
    alphabet = _alphabet(backend, texts, min(_MOST_CHARACTERS, size // 2))
    # The trainer breaks ties by id, and numbers these in a random order unless it is given them.
    letters = [*alphabet, *(_INSIDE + character for character in alphabet)]
    trainer = trainers.WordPieceTrainer(
        vocab_size=size,
        min_frequency=2,
        special_tokens=letters,
        initial_alphabet=alphabet,
        limit_alphabet=len(alphabet),
        show_progress=False,
    )
    learner.train_from_iterator(texts, trainer)
    learned = learner.get_vocab()
    return sorted(learned, key=learned.__getitem__)


def _alphabet(backend: Tokenizer, texts: Iterable[str], most: int) -> list[str]:
    written: Counter[str] = Counter()
    for text in texts:
        written.update(text)
    seen: Counter[str] = Counter()
    for character, count in written.items():
        normal = backend.normalizer.normalize_str(character) if backend.normalizer else character
        seen.update(dict.fromkeys("".join(normal.split()), count))
    return [character for character, _ in seen.most_common(most)]


def _old_pieces(piece: str, old: dict[str, int]) -> list[int]:
    """The piece as the old vocabulary would cut it, less any character that it cannot write."""
    prefix, rest, found = _INSIDE * piece.startswith(_INSIDE), piece.removeprefix(_INSIDE), []
    while rest:
        end = next((end for end in range(len(rest), 0, -1) if prefix + rest[:end] in old), 0)
        found += [old[prefix + rest[:end]]] if end else []
        prefix, rest = _INSIDE, rest[end or 1 :]
    return found


@torch.no_grad()
def _add_embeddings(module: Any, first: int, sources: list[list[int]]) -> None:
    """Each new row is the mean of its old pieces, plus a little noise, at the usual length of a row."""
    if not sources:
        return
    old = module.get_input_embeddings().weight.clone()
    means = torch.stack([old[ids].mean(0) for ids in sources])
    rows = torch.nn.functional.normalize(means + _NOISE * means.std(1, keepdim=True) * torch.randn_like(means))
    table = module.resize_token_embeddings(first + len(sources), mean_resizing=False)
    table.weight[first:] = rows * old.norm(dim=1).median()
