"""A network with its vocabulary: from prepared text to logits and to weights for words."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import regex
import torch
from torch import Tensor

from ghirbal.estimators.neural.pieces import Frame, Window, by_length
from ghirbal.estimators.pooled.word_table import WordTable
from ghirbal.estimators.recurrent.network import FIRST_WORD, PADDING, UNKNOWN, WordNetwork
from ghirbal.estimators.scores import Scores
from ghirbal.files import StrPath
from ghirbal.text.packed import pack
from ghirbal.text.steps import Spans
from ghirbal.vectors import Vectors

_TOKEN = regex.compile(r"\S+")
_TOKENS_AT_ONCE = 4096
_VECTOR_LENGTH = 4.0


def tokens_of(text: str) -> list[str]:
    return _TOKEN.findall(text.lower())


def count_tokens(texts: Sequence[str]) -> Counter[str]:
    return Counter(token for text in texts for token in tokens_of(text))


def with_vectors(learned: list[str], folder: StrPath, most: int) -> tuple[list[str], Tensor]:
    """The learned words and then the vector set's commonest, with a row for each id: zeros where there is no vector."""
    table = WordTable.of(Vectors.load(folder))
    words = list(dict.fromkeys([*learned, *table.vocabulary.words[:most]]))
    rows, offsets = table.vocabulary.encode(pack(words))
    found = np.flatnonzero(np.diff(offsets) == 1)
    vectors = np.zeros((len(words) + FIRST_WORD, table.halves.shape[1]), np.float16)
    vectors[found + FIRST_WORD] = _VECTOR_LENGTH * table.halves[rows[offsets[found]]]
    return words, torch.from_numpy(vectors)


@dataclass(frozen=True)
class Reader:
    """A `Learner`, so that it learns in the same way as a transformer."""

    module: WordNetwork
    words: list[str]
    max_tokens: int

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words, FIRST_WORD)}

    @property
    def _frame(self) -> Frame:
        # An empty post is read as one unknown word.
        return Frame((), (), UNKNOWN, self.max_tokens)

    @property
    def device(self) -> torch.device:
        return self.module.embeddings.fixed.device

    def encode(self, text: str) -> list[int]:
        return [self._ids.get(token, UNKNOWN) for token in tokens_of(text)]

    def windows(self, texts: Sequence[str], searching: bool) -> list[list[Window]]:
        frame = self._frame
        return [frame.windows(self.encode(text), searching) for text in texts]

    def batches(self, windows: Sequence[Window], cpu_tokens: int) -> Iterator[list[int]]:
        """A training batch is small enough as it is."""
        yield list(range(len(windows)))

    def forward(self, windows: Sequence[Window]) -> Tensor:
        longest = max(map(len, windows))
        ids = np.array([(*window, *[PADDING] * (longest - len(window))) for window in windows])
        logits: Tensor = self.module(torch.as_tensor(ids, device=self.device))
        return logits

    @torch.no_grad()
    def logits(self, windows: Sequence[Window]) -> Scores:
        logits = np.empty((len(windows), int(self.module.head[-1].out_features)))  # type: ignore[arg-type]
        for batch in by_length(list(map(len, windows)), _TOKENS_AT_ONCE):
            logits[batch] = self.forward([windows[place] for place in batch]).float().cpu().numpy()
        return logits

    def attention(self, text: str, searching: bool) -> tuple[Spans, Scores]:
        with torch.no_grad():
            return self._weigh(text, searching, lambda embedded, padding: self.module.read(embedded, padding)[1])

    def gradients(self, text: str, target: int, searching: bool) -> tuple[Spans, Scores]:
        """Each embedding times the gradient of the class's log-odds."""

        def weigh(embedded: Tensor, padding: Tensor) -> Tensor:
            logits = self.module.read(embedded.requires_grad_(), padding)[0][0]
            odds = logits[target] - logits[torch.arange(len(logits)) != target].logsumexp(0)
            return (torch.autograd.grad(odds, embedded)[0] * embedded.detach()).sum(-1)

        with torch.enable_grad():
            return self._weigh(text, searching, weigh)

    def _weigh(
        self, text: str, searching: bool, weigh: Callable[[Tensor, Tensor], Tensor | None]
    ) -> tuple[Spans, Scores]:
        """A word of a long post gets its mean over the windows that hold it."""
        ids = torch.tensor([self.encode(text)], dtype=torch.long)
        totals, counts = np.zeros(ids.shape[1]), np.zeros(ids.shape[1])
        for part in filter(None, self._frame.parts(ids.shape[1], searching)):
            window = ids[:, part.start : part.stop]
            totals[part] += np.asarray(weigh(self.module.embeddings(window).detach(), window == PADDING))[0]
            counts[part] += 1
        return np.array([found.span() for found in _TOKEN.finditer(text)], np.int64).reshape(-1, 2), totals / counts
