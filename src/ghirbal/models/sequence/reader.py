"""A network with its vocabulary: from prepared text to logits and to weights for words."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import regex
import torch
from torch import Tensor

from ghirbal.models.neural.pieces import Frame, Window, by_length
from ghirbal.models.policy import Scores
from ghirbal.models.sequence.network import PADDING, UNKNOWN, Network
from ghirbal.text.steps import Spans

_TOKEN = regex.compile(r"\S+")
_TOKENS_AT_ONCE = 4096


def tokens_of(text: str) -> list[str]:
    return _TOKEN.findall(text.lower())


def count_tokens(texts: Sequence[str]) -> Counter[str]:
    return Counter(token for text in texts for token in tokens_of(text))


@dataclass(frozen=True)
class Reader:
    """Offers what `FineTuning` asks of a transformer's `Reference`, so that both learn in the same way."""

    module: Network
    words: list[str]
    max_tokens: int

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words, UNKNOWN + 1)}

    @property
    def _frame(self) -> Frame:
        # An empty post is read as one unknown word.
        return Frame((), (), UNKNOWN, self.max_tokens)

    @property
    def device(self) -> torch.device:
        return self.module.embeddings.weight.device

    def encode(self, text: str) -> list[int]:
        return [self._ids.get(token, UNKNOWN) for token in tokens_of(text)]

    def windows(self, texts: Sequence[str], searching: bool) -> list[list[Window]]:
        frame = self._frame
        return [frame.windows(self.encode(text), searching) for text in texts]

    def batches(self, windows: Sequence[Window], tokens: int) -> Iterator[list[int]]:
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
