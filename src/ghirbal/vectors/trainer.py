"""Training one model on an encoded corpus, on many threads, with checkpoints."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

import numpy as np

from ghirbal.errors import InputError
from ghirbal.files import FolderFormat, end_killed_saves
from ghirbal.progress import log, progress
from ghirbal.vectors.corpus import Corpus, frequent, renumbering
from ghirbal.vectors.kernels import END, Block, Floats, Scratch, train_block
from ghirbal.vectors.sampling import Noise, huffman_links, keep_chances
from ghirbal.vectors.settings import Settings
from ghirbal.vectors.simd import padded_zeros

CHECKPOINT = FolderFormat("checkpoint", "checkpoint.json", 1)
CHECKPOINT_SECONDS = 600.0
FINAL_RATE_SHARE = 0.004
# Vectors start near zero, where they hardly move. A rate that fell from the start would waste a short run.
EPOCHS_AT_FIRST_RATE = 0.5

_SMALLEST_BLOCK, _LARGEST_BLOCK, _BLOCKS = 2_000, 50_000, 64


class Trainer:
    """A step trains one block of the corpus. Its random choices depend on the seed and the step's number alone."""

    def __init__(self, corpus: Corpus, settings: Settings) -> None:
        self._corpus, self._settings = corpus, settings
        kept = frequent(corpus.counts, settings.min_count, corpus.tally)
        counts = corpus.counts[kept]
        self.words = [corpus.words[word] for word in kept.tolist()]
        self._rows = renumbering(kept, len(corpus.words))
        self._keep_chances = np.append(
            keep_chances(counts, settings.sample), np.array([0, 1], np.float32)
        )  # UNKNOWN, END
        self._links, self._noise = huffman_links(counts), Noise(counts)
        self._block_size = min(max(len(corpus) // _BLOCKS, _SMALLEST_BLOCK), _LARGEST_BLOCK)
        # Files are often sorted by topic or date; in order, the last topic would have the last word.
        random = np.random.default_rng(settings.seed)
        self._starts = random.permutation(np.arange(0, len(corpus), self._block_size))
        self.steps, self.done = settings.epochs * len(self._starts), 0
        self._weights = padded_zeros(2 * len(kept), settings.dim)
        for rows in np.array_split(self.vectors, len(kept) // 1024 + 1):
            rows[:] = (random.random(rows.shape, np.float32) - 0.5) * (2 / settings.dim)

    @property
    def vectors(self) -> Floats:
        return self._weights[: len(self.words), : self._settings.dim]

    def run(self, threads: int, checkpoint: Path) -> None:
        """Train to the end, from the checkpoint if there is one. An interrupt saves a checkpoint too."""
        end_killed_saves(checkpoint)
        if CHECKPOINT.holds(checkpoint):
            self.done = CHECKPOINT.open(checkpoint)["done"]
            self._weights[:] = np.load(checkpoint / "weights.npy", mmap_mode="r")
            log.info(f"Resuming from a checkpoint at {self.done / self.steps:.0%}.")
        with progress(f"Training {self._settings.mode}", self.steps) as advance:
            advance(self.done)
            while self.done < self.steps:
                try:
                    self._run_until(time.monotonic() + CHECKPOINT_SECONDS, threads, advance)
                except KeyboardInterrupt:
                    self._save(checkpoint)
                    log.warning("Stopped at a checkpoint. Run the same command to resume.")
                    raise
                if self.done < self.steps:
                    self._save(checkpoint)
        if not max(self.vectors.max(), -self.vectors.min()) < 1e4:
            raise InputError(
                f"Training diverged at a learning rate of {self._settings.first_rate}. Lower --learning-rate."
            )

    def _run_until(self, deadline: float, threads: int, advance: Callable[[float], None]) -> None:
        """Every step that was begun is finished before this returns, so `done` says what the weights hold."""
        lock, stop = threading.Lock(), threading.Event()

        def work() -> None:
            while not stop.is_set():
                with lock:
                    step, self.done = self.done, min(self.done + 1, self.steps)
                if step == self.steps:
                    return
                self._train(step)
                advance(1)
                if time.monotonic() > deadline:
                    stop.set()

        with ThreadPoolExecutor(threads) as pool:
            try:
                for worker in as_completed([pool.submit(work) for _ in range(threads)]):
                    worker.result()
            finally:
                stop.set()

    def _train(self, step: int) -> None:
        settings, random = self._settings, np.random.default_rng([self._settings.seed, 1, step])
        words = self._rows.take(self._corpus.read(int(self._starts[step % len(self._starts)]), self._block_size))
        words = words[random.random(len(words), np.float32) < self._keep_chances.take(words)]
        words = np.pad(words, 1, constant_values=END)
        falling = EPOCHS_AT_FIRST_RATE * len(self._starts), self.steps
        first, last = settings.first_rate * np.interp([step, step + 1], falling, [1, FINAL_RATE_SHARE])
        block = Block(
            words,
            reaches=random.integers(1, settings.window + 1, len(words), np.int32),
            negatives=self._noise.draw(random, len(words), settings.negatives),
            rates=np.linspace(first, last, len(words), dtype=np.float32),
        )
        scratch = Scratch.sized(settings.dim, settings.window, settings.negatives)
        train_block(self._weights, self._links, block, settings.mode == "cbow", scratch)

    def _save(self, checkpoint: Path) -> None:
        with CHECKPOINT.writing(checkpoint, {"done": self.done}) as draft:
            np.save(draft / "weights.npy", self._weights)
