"""Rewriting the whole post, with a sequence-to-sequence model or from a file of rewrites."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from ghirbal.attacks.attack import Attack, Post, Search
from ghirbal.data import open_posts
from ghirbal.data.cells import cell_text
from ghirbal.data.names import LABEL_WORDS, TEXT_WORDS, head_word
from ghirbal.disguises.edits import Draft, Edit
from ghirbal.errors import InputError
from ghirbal.registry import import_object

# The robustness paper's: AraT5, trained to summarise by Bani-Almarjeh and Kurdy (2023).
PAPERS_PARAPHRASER = "malmarjeh/t5-arabic-text-summarization"
_COLUMN_NAMES = frozenset({"paraphrase", "paraphrases", "rewrite", "rewrites", "rewritten", "صياغه"})
_MOST_CHARACTERS = 200_000_000


def post_key(text: str) -> str:
    """Two files seldom agree on a post's spaces."""
    return " ".join(text.split())


@lru_cache(maxsize=1)
def _rewriter(name: str) -> Any:
    return import_object("ghirbal.attacks.language_models.rewriter:Rewriter")(name)


@lru_cache(maxsize=2)
def _read(path: str, checksum: str | None) -> dict[str, list[str]]:
    """Each post's rewrites: from the column `paraphrase`, or else the second of two."""
    rewrites: dict[str, list[str]] = {}
    size = 0
    with open_posts(path, 1) as file:
        text_at, rewrite_at = _columns(path, file.names)
        for row in (row for batch in file.batches for row in batch.rows):
            text, rewrite = post_key(cell_text(row[text_at])), cell_text(row[rewrite_at]).strip()
            if (size := size + len(text) + len(rewrite)) > _MOST_CHARACTERS:
                raise InputError(f"{path} has more than {_MOST_CHARACTERS:,} characters of paraphrases. Split it up.")
            if text and rewrite and rewrite != text and rewrite not in rewrites.setdefault(text, []):
                rewrites[text].append(rewrite)
    if not rewrites:
        raise InputError(f"{path} has no row with both a post and a different paraphrase.")
    return rewrites


def _columns(path: str, names: list[str]) -> tuple[int, int]:
    words = list(map(head_word, names))
    rewrite = next((at for at, word in enumerate(words) if word in _COLUMN_NAMES), None)
    if rewrite is None and len(names) == 2 and LABEL_WORDS.isdisjoint(words):
        rewrite = 1
    texts = [
        at for at, word in enumerate(words) if at != rewrite and (word in TEXT_WORDS or (len(names), at) == (2, 0))
    ]
    if rewrite is None or len(texts) != 1:
        raise InputError(f"{path} needs the columns text and paraphrase, and it has: {', '.join(names[:20])}.")
    return texts[0], rewrite


@dataclass(frozen=True, kw_only=True)
class Paraphrase(Attack):
    """The rewrites do not depend on the model under attack."""

    name: str = "paraphrase"
    family: str = "paraphrase"
    edits: int = 1
    guard: bool = False
    # A file of posts and their rewrites, or else a model and its prompt, in which {} stands for the post.
    paraphrases: str | None = None
    paraphraser: str = PAPERS_PARAPHRASER
    paraphrase_prompt: str = "{}"
    # Of the file, so that a log is not resumed with other rewrites.
    checksum: str | None = None

    def __post_init__(self) -> None:
        if "{}" not in self.paraphrase_prompt:
            raise InputError("The prompt needs {} where the post goes, as in 'Paraphrase: {}'.")
        if self.paraphrases is None:
            return
        if not Path(self.paraphrases).is_file():
            raise InputError(f"There is no file of paraphrases at {self.paraphrases}.")
        with Path(self.paraphrases).open("rb") as file:
            object.__setattr__(self, "checksum", hashlib.file_digest(file, "sha256").hexdigest()[:16])
        object.__setattr__(self, "paraphrases", str(self.paraphrases))

    def load(self) -> None:
        self.listed() if self.paraphrases else _rewriter(str(self.paraphraser))

    def listed(self) -> dict[str, list[str]]:
        """The file's rewrites, by post."""
        return _read(self.paraphrases, self.checksum) if self.paraphrases else {}

    def generate(self, texts: Sequence[str]) -> list[str]:
        return list(_rewriter(str(self.paraphraser))([self.paraphrase_prompt.replace("{}", text) for text in texts]))

    def search(self, post: Post) -> Search:
        text = post.text.strip()
        rewrites = self.listed().get(post_key(text), []) if self.paraphrases else self.generate([text])
        edits = [Edit(0, len(post.text), rewrite, "paraphrase") for rewrite in rewrites if rewrite not in ("", text)]
        yield from post.attempt(map(Draft(post.text).plus, edits))
