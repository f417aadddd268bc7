"""Reading and splitting files, beside pandas and scikit-learn."""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import pandas as pd
from sklearn.model_selection import StratifiedGroupKFold

from benchmarks.harness import SHARED, Figure, task, timed
from ghirbal.data import fold_numbers, near_repeat_groups, read, stream_texts

PUBLISHED = {"ASTD-Tweets.txt": 10_006, "OSACT2020-sharedTask-train.txt": 7_000, "L-HSAB": 5_846}

# Small files on which a reader can lose or join rows, with the number of rows that each has.
HARD = {
    "an apostrophe opens one post and ends the next": ("text,label\n'tis one,x\nthe boys',y\nmore,y\n", 3),
    "a quote opens one post and ends a later one": ('text\tlabel\n"one two\tx\nthree\ty\nfour"\tx\nfive\ty\n', 4),
    "the first quoted post is row 30,001": ("text,label\n" + "a b,x\n" * 30_000 + '"one, two",y\n', 30_001),
}


def run() -> Iterator[Figure]:
    yield from _row_counts()
    yield _corpus()
    yield from _splitting()


def _row_counts() -> Iterator[Figure]:
    for name, rows in PUBLISHED.items():
        path = SHARED / "data" / "as-published" / name
        peer = pd.read_csv(path, sep="\t", header=0 if name == "L-HSAB" else None)
        yield Figure(f"rows of {name}", f"{len(read(path, 1, 2)):,}", f"pandas {len(peer):,}", f"{rows:,}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "posts.csv")
        for case, (content, rows) in HARD.items():
            path.write_text(content)
            peer = pd.read_csv(path, sep="\t" if "\t" in content else ",")
            yield Figure(f"rows when {case}", f"{len(read(path)):,}", f"pandas {len(peer):,}", f"{rows:,}")


def _best(work: Callable[[], object]) -> float:
    return min(timed(work)[1] for _ in range(3))


def _corpus() -> Figure:
    path = SHARED / "data" / "corpus" / "wikipedia.txt.gz"
    options = {"sep": "\0", "header": None, "quoting": 3, "na_filter": False, "dtype": object, "chunksize": 4096}
    ours = _best(lambda: sum(map(len, stream_texts(path))))
    peer = _best(lambda: sum(map(len, pd.read_csv(path, **options))))
    return Figure("streaming the lines of wikipedia.txt.gz", f"{ours:.2f} s", f"pandas {peer:.2f} s")


def _splitting() -> Iterator[Figure]:
    data = task("covid", "train").take(range(10_000))
    seconds = _best(lambda: near_repeat_groups(data.texts))
    yield Figure("near-repeat groups of 10,000 posts", f"{seconds:.2f} s", target="under 0.5 s")
    groups = near_repeat_groups(data.texts)
    ours = _best(lambda: fold_numbers(data.labels, groups, 5))
    peer = timed(lambda: list(StratifiedGroupKFold(5).split(data.texts, data.labels, groups)))[1]
    yield Figure("5 grouped, stratified folds of them", f"{ours:.2f} s", f"scikit-learn {peer:.2f} s")
