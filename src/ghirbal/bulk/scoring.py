"""`predict` over a file or folder."""

from dataclasses import dataclass
from typing import Any

from ghirbal.bulk.cleaning import RESTORED
from ghirbal.data import open_posts, write_extended
from ghirbal.data.names import Column
from ghirbal.data.streaming import BATCH_ROWS
from ghirbal.files import StrPath
from ghirbal.models import load
from ghirbal.models.portable import Portable
from ghirbal.text import restore
from ghirbal.workers import Workers

_DECIMALS = 8
# A network's batch takes seconds, and is the most that a stopped job loses on each worker.
_SLOW_BATCH_ROWS = 1024


def predict_file(
    model: Any,
    source: StrPath,
    output: StrPath | None = None,
    *,
    text: Column | None = None,
    encoding: str | None = None,
    restored: bool = False,
    exact: bool = False,
    as_json: bool = False,
    threads: int | None = None,
    ray: str | None = None,
) -> int:
    """Write each row of a file or folder with its label, class probabilities and decision. Counts the rows.

    Without `output`, rows go to standard output. With it, a job that was stopped resumes.
    """
    workers, model = Workers(threads, ray), load(model, exact)
    # Networks use every core themselves, and an outside model may not bear being called from two threads.
    is_linear = model.kind == "linear"
    with open_posts(source, text, BATCH_ROWS if is_linear else _SLOW_BATCH_ROWS, encoding) as posts:
        added = [
            "predicted_label" if "label" in map(str.casefold, posts.names) else "label",
            *(f"p_{name}" for name in model.classes_),
            *(["decision"] if model.policy_.harmful else []),
            *([RESTORED] if restored else []),
        ]
        compute, settings = _Scores(Portable(model), restored), (model.kind, model.policy_, exact)
        workers = workers if is_linear else Workers(1, ray)
        return write_extended(posts, output, added, compute, [RESTORED], as_json, workers, settings)


@dataclass(frozen=True)
class _Scores:
    portable: Portable
    restored: bool

    def __call__(self, texts: list[str]) -> list[list[Any]]:
        model = self.portable.model
        probabilities, policy = model.predict_proba(texts), model.policy_
        return [
            model.classes_[policy.choose(probabilities)].tolist(),
            *probabilities.round(_DECIMALS).T.tolist(),
            *([policy.decide(probabilities).tolist()] if policy.harmful else []),
            *([restore(texts, model.profile_)] if self.restored else []),
        ]
