"""`predict` over a file or folder."""

from dataclasses import dataclass, replace
from itertools import chain, compress, islice
from typing import Any

from ghirbal.bulk.cleaning import RESTORED
from ghirbal.bulk.extending import write_extended
from ghirbal.data import PostStream, open_posts
from ghirbal.data.datasets.streaming import BATCH_ROWS
from ghirbal.data.names import Column
from ghirbal.estimators.base import Expense
from ghirbal.files import StrPath
from ghirbal.models import Model, ModelSource, load
from ghirbal.models.portable import Portable
from ghirbal.models.rules.masking import mask
from ghirbal.progress import log
from ghirbal.text.languages import likely_cause, unreadable
from ghirbal.text.packed import pack
from ghirbal.workers import Workers

RULES, MASKED = "rules", "masked"
_DECIMALS = 8
_CHECKED_ROWS = 500
# A network's batch takes seconds, and is the most that a stopped job loses on each worker.
_SLOW_BATCH_ROWS = 1024


def predict_file(
    model: ModelSource,
    source: StrPath,
    output: StrPath | None = None,
    *,
    text: Column | None = None,
    encoding: str | None = None,
    restored: bool = False,
    mask: bool = False,
    exact: bool = False,
    as_json: bool = False,
    threads: int | None = None,
    ray: str | None = None,
) -> int:
    """Write each row of a file or folder with its label, class probabilities, decision and reason, and count the rows.

    Args:
        model: A model, its folder, or anything else that `load` opens.
        source: A file of posts, a folder of such files, or "-" for standard input.
        output: The file to write, which lets a stopped job resume. Without it, rows go to standard output.
        text: The column of posts, by its name or by its number from 1. It is found if left out.
        encoding: The encoding of a text file, such as "cp1256". It is found if left out.
        restored: Add each post with its disguises undone.
        mask: Add each post with its abusive words starred.
        exact: Run a transformer in float32.
        as_json: Write JSON lines to standard output.
        threads: How many threads work. By default there is one for each core.
        ray: A Ray cluster to work on: HOST:PORT, or "local".
    """
    workers, model = Workers(threads, ray), load(model, exact)
    # Networks use every core themselves, and an outside model may not bear being called from two threads.
    is_light = model.estimator.expense == Expense.LIGHT
    with open_posts(source, text, BATCH_ROWS if is_light else _SLOW_BATCH_ROWS, encoding) as posts:
        added = [
            "predicted_label" if "label" in map(str.casefold, posts.names) else "label",
            *(f"p_{name}" for name in (*model.classes_, *model.categories_)),
            *(["decision"] if model.policy_.harmful else []),
            *([RESTORED] if restored else []),
            *(["reason"] if model.policy_.harmful else []),
            *([RULES] if model.rules else []),
            *([MASKED] if mask else []),
        ]
        compute, texts = _Scores(Portable(model), restored, mask), [RESTORED, RULES, MASKED]
        settings = (model.kind, model.policy_, exact, model.rules and model.rules.digest)
        if not is_light:
            # Scoring is then nearly all of the work, and batches share it out better than files do.
            workers, posts = Workers(1, ray), replace(posts, folder=None)
        return write_extended(_checked(posts, model), output, added, compute, texts, as_json, workers, settings)


def _checked(posts: PostStream, model: Model) -> PostStream:
    """The same posts, after a warning if the model cannot read most of the first of them."""
    first = list(islice(posts.batches, 1))
    texts = [text for batch in first for text in batch.texts[:_CHECKED_ROWS] if text.strip()]
    written = pack(texts)
    illegible = unreadable(written, model.reader().read(written), model.languages_, model.profile_)
    if 2 * illegible.sum() > len(texts):
        cause = likely_cause([*compress(texts, illegible)], model.languages_)
        log.warning(f"The model cannot read {illegible.sum():,} of the first {len(texts):,} posts. {cause}")
    return replace(posts, batches=chain(first, posts.batches))


@dataclass(frozen=True)
class _Scores:
    portable: Portable
    restored: bool
    mask: bool

    def __call__(self, texts: list[str]) -> list[list[Any]]:
        model = self.portable.model
        found = model.classify(texts, self.restored)
        return [
            found.labels.tolist(),
            *found.probabilities.round(_DECIMALS).T.tolist(),
            *(probabilities.round(_DECIMALS).tolist() for probabilities in found.categories.values()),
            *([] if found.decisions is None else [found.decisions.tolist()]),
            *([] if found.readings is None else [found.readings]),
            *([] if found.reasons is None else [found.reasons.tolist()]),
            *([["; ".join(map(str, fired)) for fired in found.rules]] if model.rules else []),
            *([mask(model, texts, found)] if self.mask else []),
        ]
