"""What the network trains on in each epoch: the posts, random disguises of them, and the worst disguises found."""

import hashlib
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from ghirbal.disguises.spelling import is_arabic
from ghirbal.estimators.base import Task
from ghirbal.estimators.chars.features import AS_WRITTEN, BAGS
from ghirbal.estimators.chars.module import CharsModule
from ghirbal.estimators.chars.opponent import at_random, by_search
from ghirbal.estimators.chars.reader import Bags, Reader, gathered
from ghirbal.estimators.chars.readings import UNSURE, right_readings
from ghirbal.estimators.examples import Training
from ghirbal.estimators.neural.loop import Examples, Part, Validation
from ghirbal.estimators.scores import Scores
from ghirbal.text.matching.words import cut
from ghirbal.text.packed import chunks, pack

# The chance that a word loses the features that name it, so that the word lists are learned, and that any one is lost.
_WORD_DROPOUT, _FEATURE_DROPOUT = 0.15, 0.15
_CATEGORY_WEIGHT = 0.5
# What it costs to misread a word that is as written, an entry, or a common word.
_READING_WEIGHTS = (0.15, 0.6, 0.2)
_SURE, _PLAINLY_HARMLESS, _PADDED = 0.8, 0.05, 0.2
_SEARCHED_TOGETHER = 500
# An epoch against the search keeps this many disguises for each post searched, and has this many plain posts and as
# many random disguises for each of them.
_FOUND_KEPT, _PLAIN_TO_FOUND = 3, 7


@dataclass
class CharsLesson:
    module: CharsModule
    reader: Reader
    training: Training
    prepared: list[str]
    task: Task
    batch_size: int
    # The share of the posts that get a random disguise in an epoch, and the number searched in an epoch of search.
    disguised: float
    searched: int
    searching: bool = False

    def __post_init__(self) -> None:
        rows, self.held = self.training.split()
        self._rows, self._weights = self.training.balanced(rows, self.task.balance, self.task.seed)
        self._plain, self._naming = self._read(self.prepared), self.reader.vocabulary.is_word()
        targets = self.training.targets[self._rows]
        sure = targets[:, list(self.task.harmful)].sum(axis=1) if self.task.harmful else targets.max(axis=1)
        # Arabizi has no fixed spelling, so a gate that was wary of it would doubt every word.
        in_arabic = [not self.task.harmful or is_arabic(self.prepared[row]) for row in self._rows]
        self._worth_hiding = np.flatnonzero((sure >= _SURE) & in_arabic)
        is_padding = (sure < _PLAINLY_HARMLESS) & ~(targets[:, self.training.classes :] > 0.5).any(axis=1)
        self._padding = self._rows[is_padding].tolist()
        self._epochs = 0
        self._found: list[tuple[int, str]] = []

    def identity(self) -> bytes:
        return hashlib.sha256(self._plain.columns.tobytes() + self.training.targets.tobytes()).digest()

    def batches(self, rng: np.random.Generator) -> list[Examples]:
        """An example is a place in `_rows`. Those past its end are this epoch's disguised copies."""
        draws, count, chances = Random(int(rng.integers(2**32))), len(self._rows), self._weights / self._weights.sum()
        plain, wanted, found = np.arange(count), int(self.disguised * count), list[tuple[int, str]]()
        size = (1 + 2 * _PLAIN_TO_FOUND) * _FOUND_KEPT * min(self.searched, len(self._worth_hiding))
        steps = math.ceil((size + 1 if self.searching else count + wanted) / self.batch_size)
        if self.searching:
            self._found += self._search(rng.permutation(self._worth_hiding)[: self.searched], draws)
            found = self._found[-_FOUND_KEPT * self.searched :]
            wanted = _PLAIN_TO_FOUND * len(found) + steps
            plain = rng.choice(count, wanted, p=chances)
        copies = found + [(at, self._varied(at, draws)) for at in rng.choice(count, wanted, p=chances).tolist()]
        self._copies, self._readings = self._read_copies(copies)
        self._places = np.append(np.arange(count), [at for at, _ in copies]).astype(np.int64)
        self._epochs += 1
        examples = rng.permutation(np.append(plain, count + np.arange(len(copies))))
        return [np.sort(batch) for batch in np.array_split(examples, steps)]

    def parts(self, examples: Examples, rng: np.random.Generator) -> Iterator[Part]:
        count, dropout = len(self._rows), (self._naming, _WORD_DROPOUT, _FEATURE_DROPOUT, rng)
        plain = gathered(self._plain, self._rows[examples[examples < count]], *dropout)
        copies, places = examples[examples >= count] - count, self._places[examples]
        bags, starts = Bags.joined([plain, gathered(self._copies, copies, *dropout)]), self._copies.posts // BAGS
        known = (self._readings[starts[copy] : starts[copy + 1]] for copy in copies.tolist())
        readings = np.concatenate([np.full(plain.posts[-1] // BAGS, AS_WRITTEN), *known])
        yield self._part(bags, self._rows[places], self._weights[places], readings)

    def validate(self) -> Validation:
        """Later epochs hold against more disguises, which plain posts cannot show, so the last is kept."""
        bags = gathered(self._plain, self.held, self._naming, 0.0, 0.0, np.random.default_rng(0))
        loss, right, count = self._part(bags, self.held, np.ones(len(self.held)), None)
        return Validation(float(loss) / max(count, 1), right / max(count, 1), self._epochs)

    def _part(self, bags: Bags, rows: NDArray[np.int64], weights: Scores, readings: Examples | None) -> Part:
        (logits, leanings), classes = self.module(bags), self.training.classes
        logits = logits.float()
        targets = logits.new_tensor(self.training.targets[rows])
        loss = functional.cross_entropy(logits[:, :classes], targets[:, :classes], reduction="none")
        wanted = targets[:, classes:]
        each = functional.binary_cross_entropy_with_logits(logits[:, classes:], wanted.nan_to_num(), reduction="none")
        loss = loss + _CATEGORY_WEIGHT * (each * ~wanted.isnan()).sum(dim=1)
        right = torch.eq(logits[:, :classes].argmax(dim=1), targets[:, :classes].argmax(dim=1))
        total = (loss * logits.new_tensor(weights)).sum()
        if readings is not None:
            # Left to the labels alone, the gate learns to distrust every guess.
            words, barred = bags.choices()
            truth = np.where(barred[np.arange(len(words)), readings[words].clip(0)] < 0, UNSURE, readings[words])
            worth = logits.new_tensor(_READING_WEIGHTS)
            total += functional.cross_entropy(
                leanings.float(),
                torch.as_tensor(truth, device=logits.device),
                worth,
                ignore_index=UNSURE,
                reduction="sum",
            )
        return Part(total, int(right.sum()), len(rows))

    def _varied(self, at: int, rng: Random) -> str:
        """A harmless post beside another changes nothing, so that padding hides no harm and length adds none."""
        parts = [self.training.texts[self._rows[at]]]
        if len(self._padding) and rng.random() < _PADDED:
            parts += [self.training.texts[rng.choice(self._padding)] for _ in range(rng.choice((1, 1, 2, 3)))]
            rng.shuffle(parts)
            return " ".join(parts)
        return at_random(parts[0], rng)

    def _read(self, prepared: Sequence[str]) -> Bags:
        return Bags.joined([self.reader(pack(chunk)) for chunk in [*chunks(prepared)] or [[]]])

    def _read_copies(self, copies: list[tuple[int, str]]) -> tuple[Bags, Examples]:
        prepared, parts, readings, done = self.task.profile([text for _, text in copies]), [], [], 0
        for chunk in [*chunks(prepared)] or [[]]:
            words, lists = cut(pack(chunk)), self.reader.lists
            originals = cut(pack([self.prepared[self._rows[at]] for at, _ in copies[done : done + len(chunk)]]))
            evidence, done = lists.evidence(words), done + len(chunk)
            parts.append(self.reader.bags(words, evidence, True))
            readings.append(right_readings(words, evidence, originals, lists))
        return Bags.joined(parts), np.concatenate(readings)

    def _search(self, places: Examples, rng: Random) -> list[tuple[int, str]]:
        weights, found = self.module.weights(), list[tuple[int, str]]()

        def margins(texts: list[str], labels: Sequence[int]) -> Scores:
            logits = weights.logits(self._read(self.task.profile(texts)))[:, : self.training.classes]
            return (logits[np.arange(len(texts)), labels] - logits.mean(axis=1)).astype(np.float64)

        for part in np.array_split(places, len(places) // _SEARCHED_TOGETHER + 1) if len(places) else ():
            rows = self._rows[part]
            disguises = by_search(
                [self.training.texts[row] for row in rows], self.training.labels[rows].tolist(), margins, rng
            )
            found += [(at, text) for at, texts in zip(part.tolist(), disguises, strict=True) for text in texts]
        return found
