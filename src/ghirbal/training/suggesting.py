"""`suggest`: which posts to label next, or which labels look wrong."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from ghirbal.data import Dataset, DataSource, trainable, write_table
from ghirbal.data.formats.writing import table_layout
from ghirbal.data.names import Column, distinct_names, set_apart
from ghirbal.errors import InputError
from ghirbal.files import StrPath
from ghirbal.models import Model, ModelSource, load
from ghirbal.progress import log
from ghirbal.training.traffic import Traffic

# With `labelled_by`, the moderators' page keeps a file's row numbers and labels.
_OWN_COLUMNS = ("row", "line", "text", "label", "labelled_by", "suggested_label", "doubt")
# A file with fewer labels than this is still being labelled.
_LABELLED_FROM = 0.5


@dataclass(frozen=True, repr=False)
class Suggestions:
    """Posts to look at, the most worthwhile first."""

    texts: list[str]
    # The labels that look wrong. None where the posts are to be labelled.
    labels: list[Any] | None
    suggested_labels: list[str]
    # From 0 to 1: how unsure the model is of the post, or how much the other posts contradict its label.
    doubts: list[float]
    # Where each post is in the source, from 1: its row in a spreadsheet or, with labels, its line.
    rows: list[int]
    # The source's other columns.
    columns: dict[str, list[str]]

    def __len__(self) -> int:
        return len(self.texts)

    def __repr__(self) -> str:
        return f"<{len(self):,} {'posts to label' if self.labels is None else 'labels to check'}>"

    def save(self, output: StrPath | None, as_json: bool = False) -> None:
        """Write a file that the moderators' page opens, and that `train` reads once it has labels."""
        empty = [""] * len(self)
        own: dict[str, Sequence[Any]] = {
            "row" if self.labels is None else "line": self.rows,
            "text": self.texts,
            "label": self.labels or empty,
            "labelled_by": empty,
            "suggested_label": self.suggested_labels,
            "doubt": [round(doubt, 4) for doubt in self.doubts],
        }
        names = distinct_names([*own, *set_apart(self.columns, _OWN_COLUMNS)])
        rows = zip(*own.values(), *self.columns.values(), strict=True)
        write_table(output, names, map(list, rows), ["text", *names[len(own) :]], as_json)


def suggest(
    model: ModelSource,
    data: DataSource,
    n: int = 100,
    *,
    labelled: bool | None = None,
    exclude: Iterable[DataSource] = (),
    text: Column | None = None,
    encoding: str | None = None,
    seed: int = 0,
) -> Suggestions:
    """The unlabelled posts most worth labelling or, where the posts have labels, the labels most likely to be wrong.

    Args:
        model: A model, its folder, or anything else that `load` opens.
        data: Posts with or without labels: a list of texts, or what `read` takes.
        n: How many posts to list.
        labelled: False picks posts to label. True checks labels, which is the default where most rows have one.
        exclude: Files or lists of posts that are done already. Neither they nor their near-repeats are listed.
        text: The column of posts, by its name or by its number from 1. It is found if left out.
        encoding: The encoding of a text file, such as "cp1256". It is found if left out.
        seed: The seed of every random choice.
    """
    if not isinstance(n, int | np.integer) or n < 1:
        raise InputError(f"The number of posts to suggest is a whole number from 1 up, not {n!r}.")
    classifier, done = load(model).with_rules(None), _texts_in(exclude)
    posts = Traffic.or_dataset(data, classifier, labelled, text, encoding, seed, _LABELLED_FROM)
    if isinstance(posts, Dataset):
        return _to_check(trainable(posts), n, done, seed)
    return _to_label(classifier, posts, n, done, seed)


def check_output(output: Path | None, sources: Iterable[str]) -> None:
    """Refuse an unknown format, and a name that would replace the posts with a few of them."""
    table_layout(output, [], (), False)
    if output and output.exists() and any(Path(one).exists() and output.samefile(one) for one in sources):
        raise InputError(f"{output} is also read, and the suggestions would replace it. Give -o another name.")


def _texts_in(sources: Any) -> list[str]:
    is_one = not isinstance(sources, list | tuple)
    return list(
        chain.from_iterable(Traffic.read(one, None, None, 0).texts for one in ([sources] if is_one else sources))
    )


def _to_label(model: Model, posts: Traffic, count: int, done: list[str], seed: int) -> Suggestions:
    # scikit-learn is slow to import, and training does not need it.
    from ghirbal.training.picking import doubts_of, varied_picks

    rows = posts.unlabelled_rows(label_columns := posts.label_columns(model)) or range(len(posts.rows))
    texts = [posts.texts[row] for row in rows]
    if labelled := sorted(set(range(len(posts.rows))).difference(rows)):
        log.info(f"Leaving out the {len(labelled):,} posts that have a label in {', '.join(label_columns)}.")
    found = model.classify(texts)
    doubts = doubts_of(found.probabilities)
    picked = varied_picks(texts, doubts, count, [*done, *(posts.texts[row] for row in labelled)], seed)
    if len(picked) < count:
        log.warning(f"Only {len(picked):,} posts are left once repeats and the posts that are done are set aside.")
    chosen = [rows[at] for at in picked]
    others = {name: cells for name, cells in posts.columns.items() if name != posts.text_name}
    return Suggestions(
        [texts[at] for at in picked],
        None,
        list(map(str, found.labels[picked])),
        doubts[picked].tolist(),
        [posts.rows[row] for row in chosen],
        _filled(others, chosen),
    )


def _to_check(posts: Dataset, count: int, done: list[str], seed: int) -> Suggestions:
    from ghirbal.training.mislabels import label_doubts

    (doubts, labels), checked = label_doubts(posts, seed), set(done)
    rows = [row for row in np.argsort(-doubts, kind="stable").tolist() if posts.texts[row] not in checked][:count]
    chosen = posts.take(rows)
    others = _filled(posts.columns, rows)
    return Suggestions(
        chosen.texts, chosen.labels, [labels[row] for row in rows], doubts[rows].tolist(), list(chosen.lines), others
    )


def _filled(columns: Mapping[str, list[str]], rows: list[int]) -> dict[str, list[str]]:
    return {name: [cells[row] for row in rows] for name, cells in columns.items() if any(cells[row] for row in rows)}
