"""A moderator's files: the posts that they upload, and the labels that they download."""

import re
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from ghirbal import data
from ghirbal.data.cells import cell_text
from ghirbal.errors import InputError
from ghirbal.explainers.display import direction
from ghirbal.serve.classifier import Classifier
from ghirbal.serve.limits import Limits, Refusal
from ghirbal.serve.schemas import Labelled, Post, Upload

_COLUMNS = ["row", "text", "label", "labelled_by"]
# How the reader tells users of the command to choose a column.
_OPTION = "with --text (text= in Python)"
_SUFFIX = re.compile(r"(\.[A-Za-z]{1,8}(\.gz|\.zst)?)?\Z")


def uploaded(classifier: Classifier, content: bytes, name: str, column: str | None, limits: Limits) -> Upload:
    with TemporaryDirectory(prefix="ghirbal-") as folder:
        # Of the client's name for the file, only a plain suffix reaches the disk.
        path = Path(folder, "upload" + next(_SUFFIX.finditer(name))[0])
        path.write_bytes(content)
        try:
            with data.open_posts(path, column) as file:
                rows = list(_posts(file, classifier.classes, limits))
        except InputError as error:
            raise Refusal(422, str(error).replace(str(path), name).replace(_OPTION, "as the text column")) from None
    posts = [post for post in rows if post["text"].strip()]
    return Upload(posts=posts, empty_rows=len(rows) - len(posts))


def _posts(file: data.PostStream, classes: list[str], limits: Limits) -> Iterator[Post]:
    rows = (pair for batch in file.batches for pair in zip(batch.rows, batch.texts, strict=True))
    characters = 0
    for number, (row, text) in enumerate(rows, 1):
        characters += len(text)
        limits.check("file_rows", number)
        limits.check("file_characters", characters)
        # A moderator who brings back a download goes on where they stopped.
        checked = file.names == _COLUMNS and row[3] == "moderator" and cell_text(row[2]) in classes
        yield Post(row=number, text=text, direction=direction(text), label=cell_text(row[2]) if checked else None)


def as_csv(_: Classifier, posts: list[Labelled]) -> bytes:
    with TemporaryDirectory(prefix="ghirbal-") as folder:
        path = Path(folder, "labelled.csv")
        data.write_table(path, _COLUMNS, ([getattr(post, name) for name in _COLUMNS] for post in posts), ["text"])
        return path.read_bytes()
