"""`cnn-bilstm`, and the baselines `cnn`, `lstm` and `bilstm`."""

import copy
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import regex
import torch
from ghirbal.estimators.scores import Scores, Targets
from safetensors.torch import load_file, save_file

from ghirbal.errors import InputError
from ghirbal.estimators.neural.pieces import score_posts
from ghirbal.estimators.privacy import FEWEST_POSTS, by_source
from ghirbal.estimators.recurrent.checks import blocks_of, check_network
from ghirbal.estimators.recurrent.network import FIRST_WORD, Network, Shape
from ghirbal.estimators.recurrent.reader import Reader, count_tokens, tokens_of, with_vectors
from ghirbal.files import StrPath
from ghirbal.models.model import Model
from ghirbal.text import Profile
from ghirbal.text.morphology.radar import radar_profile
from ghirbal.text.packed import Packed, as_texts, pack
from ghirbal.text.steps import Spans
from ghirbal.vectors.vocabulary import read_words, write_words

if TYPE_CHECKING:
    from ghirbal.estimators.examples import HeldOut, Training

_FILE = "network.safetensors"


@dataclass(eq=False, kw_only=True)
class CnnBiLstm(Model):
    kind = "cnn-bilstm"
    # The segmenter and the stop words need hamza, ة and ى.
    defence = "defended-spelled"
    default_rounds = 0

    # The steps of the `radar` profile to leave out, the terms to protect from stemming, and builtin or farasa.
    skip: Sequence[str] = ()
    protected: Sequence[str] = ()
    segmenter: str = "builtin"

    vectors: StrPath | None = None
    vector_words: int = 100_000
    dim: int = 200
    vocabulary_size: int = 20_000
    min_count: int = 2
    max_tokens: int = 100

    filters: Sequence[int] = (128, 64, 32)
    kernels: int | Sequence[int] = (3, 4, 5)
    dilations: int | Sequence[int] = (1, 2, 4)
    pool: int = 2
    lstm_units: int = 128
    lstm_layers: int = 1
    bidirectional: bool = True
    attention: str = "additive"
    heads: int = 8
    dense: int = 64

    dropout: float = 0.3
    l2: float = 1e-4
    optimizer: str = "adam"
    learning_rate: float = 0.003
    decay: str = "cosine"
    batch_size: int = 24
    epochs: int = 40
    patience: int = 10
    checkpoints: StrPath | None = None

    def resume(self, texts: Iterable[str], targets: Targets, corpus: Iterable[str] = ()) -> Training:
        check_network(self.get_params())
        texts = as_texts(texts)
        latin, arabic = (sum(bool(regex.search(script, text)) for text in texts) for script in (r"\p{Latin}", "[ء-ي]"))
        # Where Arabic is not the language of the posts, removing Latin words would leave nothing.
        self._keeps_latin = latin > 0 and arabic < 0.9 * len(texts)
        return super().resume(texts, targets, corpus)

    @property
    def attention_weights(self) -> Callable[[str], tuple[Spans, Scores]] | None:
        """Gives each word's characters in a prepared text, and the attention that it gets."""
        return None if self.attention == "none" else lambda text: self.reader_.attention(text, self._searching)

    def gradient_weights(self, prepared_text: str, class_index: int) -> tuple[Spans, Scores]:
        return self.reader_.gradients(prepared_text, class_index, self._searching)

    def save(self, folder: StrPath) -> None:
        portable = copy.copy(self)
        portable.checkpoints, portable.vectors = None, self.vectors and str(Path(self.vectors).resolve())
        Model.save(portable, folder)

    @property
    def _searching(self) -> bool:
        return bool(self.policy_.harmful)

    def _own_profile(self) -> Profile:
        return radar_profile(self.skip, self.protected, self.segmenter, keep_latin=self._keeps_latin)

    def _logits(self, prepared: Packed, guessing: bool = True) -> Scores:
        posts = self.reader_.windows(prepared.texts(), self._searching)
        return score_posts(posts, self.reader_.logits, self.policy_.harmful)

    def _learn(self, training: Training, prepared: list[str]) -> HeldOut:
        from ghirbal.estimators.examples import HeldOut
        from ghirbal.estimators.neural.finetuning import FineTuning
        from ghirbal.estimators.neural.loop import Schedule, seeded, train

        rows, held = training.split()
        with seeded(self.seed):
            reader = self._new_reader([prepared[row] for row in rows], training.sources[rows])
        posts, balanced = reader.windows(prepared, self._searching), training.balanced(rows, self.balance, self.seed)
        lesson = FineTuning(
            cast(Any, reader), posts, training.targets, *balanced, held, self.policy_.harmful, self.batch_size
        )
        schedule = Schedule(
            self.epochs, self.learning_rate, self.l2, 0, self.patience, self.seed, self.optimizer, self.decay
        )
        self.history_: list[dict[str, float]] = train(lesson, schedule, self.checkpoints)
        self.reader_: Reader = reader
        return HeldOut(held, self._logits(pack([prepared[row] for row in held])))

    def _new_reader(self, texts: list[str], sources: Iterable[int]) -> Reader:
        """The commonest words get an embedding. The rare ones teach that of the unknown word."""
        holders = Counter(word for post in by_source(texts, sources) for word in set(tokens_of(" ".join(post))))
        counts = count_tokens(texts).most_common()
        common = [word for word, count in counts if count >= self.min_count and holders[word] >= FEWEST_POSTS]
        learned = common[: self.vocabulary_size]
        if not self.vectors:
            return self._reader(learned, len(learned) + FIRST_WORD, (0, self.dim))
        words, vectors = with_vectors(learned, self.vectors, self.vector_words)
        reader = self._reader(words, len(learned) + FIRST_WORD, vectors.shape)
        reader.module.embeddings.fixed = vectors
        return reader

    def _reader(self, words: list[str], learned: int, fixed: Sequence[int]) -> Reader:
        """`learned` is the number of learned embeddings, and `fixed` the shape of the word vectors."""
        fixed_words, dim = fixed
        blocks, settings = blocks_of(self.get_params()), self.get_params()
        last = blocks[-1][0] if blocks else dim
        width = self.lstm_units * (1 + self.bidirectional) if self.lstm_layers else last
        if self.attention == "multi-head" and width % self.heads:
            raise InputError(f"{self.heads} heads do not divide the {width} features that they read. Change heads.")
        settings |= {"words": learned, "fixed_words": fixed_words, "dim": dim}
        settings |= {"blocks": blocks, "classes": len(self.classes_)}
        return Reader(Network(Shape(*(settings[name] for name in Shape._fields))), words, self.max_tokens)

    def _save(self, folder: Path) -> dict[str, Any]:
        save_file(self.reader_.module.state_dict(), folder / _FILE)
        write_words(folder, self.reader_.words)
        return {"history": self.history_}

    def _load(self, folder: Path, state: dict[str, Any]) -> None:
        weights = load_file(folder / _FILE)
        learned, fixed = len(weights["embeddings.learned.weight"]), weights["embeddings.fixed"].shape
        # Loading leaves the caller's random state alone.
        with torch.random.fork_rng(devices=[]):
            self.reader_ = self._reader(read_words(folder), learned, fixed)
        self.reader_.module.load_state_dict(weights)
        self.reader_.module.eval()
        self.history_ = state["history"]


@dataclass(eq=False, kw_only=True)
class Cnn(CnnBiLstm):
    kind = "cnn"
    lstm_layers: int = 0
    attention: str = "none"


@dataclass(eq=False, kw_only=True)
class BiLstm(CnnBiLstm):
    kind = "bilstm"
    filters: Sequence[int] = ()
    attention: str = "none"


@dataclass(eq=False, kw_only=True)
class Lstm(BiLstm):
    kind = "lstm"
    bidirectional: bool = False
