"""`cnn-bilstm`, and the baselines `cnn`, `lstm` and `bilstm`."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import regex
import torch
from safetensors.torch import load_file, save_file

from ghirbal.errors import InputError
from ghirbal.estimators.base import Estimator, Expense, Task, Texts
from ghirbal.estimators.examples import HeldOut, Training
from ghirbal.estimators.neural.pieces import score_posts
from ghirbal.estimators.privacy import FEWEST_POSTS, by_source, countable
from ghirbal.estimators.recurrent.checks import blocks_of, check_network
from ghirbal.estimators.recurrent.network import FIRST_WORD, Shape, WordNetwork
from ghirbal.estimators.recurrent.reader import Reader, count_tokens, tokens_of, with_vectors
from ghirbal.estimators.scores import Scores
from ghirbal.files import StrPath
from ghirbal.text import Profile
from ghirbal.text.morphology.radar import radar_profile
from ghirbal.text.steps import Spans
from ghirbal.vectors.vocabulary import read_words, write_words

_FILE = "network.safetensors"
# A draft is only attacked and then dropped, and the best epoch is among the first few.
_DRAFT_EPOCHS = 3


@dataclass(eq=False, kw_only=True)
class CnnBiLstm(Estimator):
    kind = "cnn-bilstm"
    # The segmenter and the stop words need hamza, ة and ى.
    defence = "defended-spelled"
    expense = Expense.HEAVY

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

    def check(self) -> None:
        check_network(self.settings())

    def own_profile(self, texts: Sequence[str]) -> Profile:
        latin, arabic = (sum(bool(regex.search(script, text)) for text in texts) for script in (r"\p{Latin}", "[ء-ي]"))
        # Where Arabic is not the language of the posts, removing Latin words would leave nothing.
        keep_latin = latin > 0 and arabic < 0.9 * len(texts)
        return radar_profile(self.skip, self.protected, self.segmenter, keep_latin=keep_latin)

    def saved_settings(self) -> dict[str, Any]:
        return super().saved_settings() | {"vectors": self.vectors and str(Path(self.vectors).resolve())}

    def internals(self) -> tuple[str, ...]:
        return ("saliency",) if self.attention == "none" else ("saliency", "attention")

    def saliency(self, text: str, target: int, task: Task) -> tuple[Spans, Scores]:
        return self.reader_.gradients(text, target, bool(task.harmful))

    def attention_weights(self, text: str, task: Task) -> tuple[Spans, Scores]:
        return self.reader_.attention(text, bool(task.harmful))

    def count_parameters(self) -> int:
        return sum(array.numel() for array in self.reader_.module.state_dict().values() if array.is_floating_point())

    def history(self) -> list[dict[str, float]]:
        return self.history_

    def logits(self, texts: Texts, task: Task) -> Scores:
        posts = self.reader_.windows(texts.prepared.texts(), bool(task.harmful))
        return score_posts(posts, self.reader_.logits, task.harmful)

    def learn(self, training: Training, prepared: list[str], task: Task) -> HeldOut:
        # Slow to import, and scoring does without them.
        from ghirbal.estimators.neural.finetuning import FineTuning
        from ghirbal.estimators.neural.loop import Schedule, seeded, train

        (rows, held), counted = training.split(), countable(training.texts, prepared, task.profile)
        with seeded(task.seed):
            reader = self._new_reader([counted[row] for row in rows], training.sources[rows], task)
        posts, balanced = reader.windows(prepared, bool(task.harmful)), training.balanced(rows, task.balance, task.seed)
        lesson = FineTuning(reader, posts, training.targets, *balanced, held, task.harmful, self.batch_size)
        # A draft's checkpoint would replace that of the training which follows it.
        epochs, folder = (
            (min(self.epochs, _DRAFT_EPOCHS), None) if training.is_draft else (self.epochs, self.checkpoints)
        )
        schedule = Schedule(
            epochs, self.learning_rate, self.l2, 0, self.patience, task.seed, self.optimizer, self.decay
        )
        self.history_: list[dict[str, float]] = train(lesson, schedule, folder)
        self.reader_: Reader = reader
        return HeldOut(held, self.logits(Texts.of([prepared[row] for row in held]), task))

    def _new_reader(self, texts: list[str], sources: Iterable[int], task: Task) -> Reader:
        """The commonest words get an embedding. The rare ones teach that of the unknown word."""
        holders = Counter(word for post in by_source(texts, sources) for word in set(tokens_of(" ".join(post))))
        counts = count_tokens(texts).most_common()
        common = [word for word, count in counts if count >= self.min_count and holders[word] >= FEWEST_POSTS]
        learned = common[: self.vocabulary_size]
        if not self.vectors:
            return self._reader(learned, len(learned) + FIRST_WORD, (0, self.dim), task)
        words, vectors = with_vectors(learned, self.vectors, self.vector_words)
        reader = self._reader(words, len(learned) + FIRST_WORD, vectors.shape, task)
        reader.module.embeddings.fixed = vectors
        return reader

    def _reader(self, words: list[str], learned: int, fixed: Sequence[int], task: Task) -> Reader:
        """`learned` is the number of learned embeddings, and `fixed` the shape of the word vectors."""
        fixed_words, dim = fixed
        blocks, settings = blocks_of(self.settings()), self.settings()
        last = blocks[-1][0] if blocks else dim
        width = self.lstm_units * (1 + self.bidirectional) if self.lstm_layers else last
        if self.attention == "multi-head" and width % self.heads:
            raise InputError(f"{self.heads} heads do not divide the {width} features that they read. Change heads.")
        settings |= {"words": learned, "fixed_words": fixed_words, "dim": dim}
        settings |= {"blocks": blocks, "classes": len(task.classes)}
        return Reader(WordNetwork(Shape(*(settings[name] for name in Shape._fields))), words, self.max_tokens)

    def save(self, folder: Path) -> dict[str, Any]:
        save_file(self.reader_.module.state_dict(), folder / _FILE)
        write_words(folder, self.reader_.words)
        return {"history": self.history_}

    def load(self, folder: Path, state: dict[str, Any], task: Task) -> None:
        weights = load_file(folder / _FILE)
        learned, fixed = len(weights["embeddings.learned.weight"]), weights["embeddings.fixed"].shape
        # Loading leaves the caller's random state alone.
        with torch.random.fork_rng(devices=[]):
            self.reader_ = self._reader(read_words(folder), learned, fixed, task)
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
