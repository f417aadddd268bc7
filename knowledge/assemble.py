"""Joins the labels kept here with the open posts that they are for, into the files that the ready model trains on."""

import csv
import gzip
import hashlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ghirbal.data.abuse import abusive_entries, innocent_entries

HERE = Path(__file__).parent
CODES = {"i": "insult", "h": "hate", "o": "obscene", "t": "threat", "s": "spam"}
# The open sets, and how much their own labels count beside a model-made one.
SETS = {
    "tasks/osact4/train.csv": 0.5,
    "tasks/mpold/train.csv": 0.4,
    "open/darija.csv": 0.25,
    "open/mlma.csv": 0.2,
    "open/narabizi.csv": 0.3,
    "open/spam.csv": 0.0,
    "model-labelled/posts.csv": 0.25,
}
CORPORA = ("corpus/posts-open.txt.gz", "corpus/maghrebi-open.txt.gz")
# Users train on these sets too, and their thresholds need posts that the ready model has not seen: one in three.
PARTLY_UNSEEN = ("tasks/osact4/train.csv", "tasks/mpold/train.csv")
# People call about this share of the posts marked `?` offensive.
BORDERLINE = 0.65
_MARKS = re.compile(r"<LF>|\\n|:[a-z_]{3,}:|\*[^*]{3,40}\*|^RT\b")


class Post(NamedTuple):
    text: str
    harm: float
    # None where no model has read the post.
    codes: str | None

    def row(self) -> list[str | float]:
        if self.codes is None:
            return [tidy(self.text), self.harm, *(0 if self.harm == 0 and code != "s" else "" for code in CODES)]
        share = BORDERLINE if "?" in self.codes else 1
        return [tidy(self.text), round(self.harm, 3), *(share * (code in self.codes) for code in CODES)]


def tidy(text: str) -> str:
    """Without the marks that the sets' makers put for line breaks and emoji."""
    return _MARKS.sub(" ", text).strip() or text


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def is_unseen(text: str) -> bool:
    return int(digest(text), 16) % 3 == 0


def harm_of(codes: str) -> float:
    return (BORDERLINE if "?" in codes else 1) * any(code in codes for code in "ihot")


def read_labels() -> dict[str, str]:
    return dict(line.split("\t") for line in (HERE / "labels.tsv").read_text().splitlines())


def open_set(file: Path) -> Iterator[tuple[str, str]]:
    with file.open(encoding="utf-8", newline="") as rows:
        yield from ((text, label) for text, label, *_ in list(csv.reader(rows))[1:])


def labelled_posts(data: Path, labels: dict[str, str]) -> Iterator[Post]:
    for name, weight in SETS.items():
        for text, label in open_set(data / name):
            theirs = 0 if label in ("clean", "normal", "ham", "spam") else 0.5 if "normal" in label else 1
            codes = labels.get(digest(text))
            if name in PARTLY_UNSEEN and is_unseen(text):
                continue
            if codes is not None:
                yield Post(text, weight * theirs + (1 - weight) * harm_of(codes), codes)
            elif label != "spam":
                yield Post(text, theirs, "-" if label == "ham" else None)
    for text in corpus_posts(data):
        if codes := labels.get(digest(text)):
            yield Post(text, harm_of(codes), codes)


def corpus_posts(data: Path) -> list[str]:
    return [
        text for name in CORPORA for text in gzip.decompress((data / name).read_bytes()).decode().split("\n") if text
    ]


def written_posts() -> Iterator[Post]:
    for file in sorted((HERE / "written").glob("*.tsv")):
        for line in file.read_text(encoding="utf-8").splitlines():
            codes, text = line.split("\t", 1)
            yield Post(text, harm_of(codes), codes)
    # An entry that is nearly always abusive is an example by itself, and so is an innocent one.
    yield from (Post(entry.text, 1, entry.category[0]) for entry in abusive_entries() if entry.severity == 3)
    yield from (Post(text, 0, "-") for text in innocent_entries())


def assemble(data: Path, out: Path) -> list[str]:
    """Write `posts.csv` and `corpus.txt`, and give the public posts in them as they were published."""
    public = list(labelled_posts(data, read_labels()))
    posts = {post.text: post for post in [*written_posts(), *public]}
    out.mkdir(parents=True, exist_ok=True)
    with (out / "posts.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["text", "harmful", *CODES.values()], *(post.row() for post in posts.values())])
    unlabelled = [text for text in corpus_posts(data) if text not in posts]
    (out / "corpus.txt").write_text("\n".join(map(tidy, unlabelled)), encoding="utf-8")
    return [post.text for post in public] + unlabelled
