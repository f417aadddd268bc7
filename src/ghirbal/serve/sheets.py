"""A moderator's files: the posts that they upload, and the labels that they download."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from ghirbal.data.cells import cell_text
from ghirbal.data.formats.layouts import Layout, columns_of
from ghirbal.data.formats.opening import open_table, open_unlabelled
from ghirbal.data.formats.table import Table
from ghirbal.data.labels import label_key
from ghirbal.data.names import distinct_names, set_apart
from ghirbal.errors import InputError
from ghirbal.explainers.display import direction
from ghirbal.limits import check_post_length
from ghirbal.serve.classifier import Classifier
from ghirbal.serve.file_problems import file_refusal
from ghirbal.serve.limits import Limits
from ghirbal.serve.schemas import LabelledPosts, Post, Upload

_OWN_COLUMNS = ["row", "text", "label", "labelled_by", "model_label"]
# These mark a download, whatever columns were added, moved or deleted since.
_MARKS = {"text", "label", "labelled_by"}
_SUFFIX = re.compile(r"(\.[A-Za-z]{1,8}(\.gz|\.zst)?)?\Z")
_is_row = re.compile("[1-9][0-9]{0,8}").fullmatch


def uploaded(classifier: Classifier, content: bytes, name: str, column: str | None, limits: Limits) -> Upload:
    names: list[str] = []
    with TemporaryDirectory(prefix="ghirbal-") as folder:
        # Of the client's name for the file, only a plain suffix reaches the disk.
        path = Path(folder, "upload" + next(_SUFFIX.finditer(name))[0])
        path.write_bytes(content)
        try:
            with open_table(path, [], labelled=False) as table:
                names = table.names
            is_download = {name.casefold() for name in names} >= _MARKS
            with open_unlabelled(path, "text" if is_download else column) as (table, text_at):
                return _read(table, text_at, is_download, classifier.classes, limits)
        except InputError as error:
            raise file_refusal(str(error).replace(str(path), "{file}"), name, names) from None


def _read(table: Table, text_at: int, is_download: bool, classes: list[str], limits: Limits) -> Upload:
    own = {name.casefold(): at for at, name in enumerate(table.names) if is_download}
    own = {name: at for name, at in own.items() if name in _OWN_COLUMNS}
    left_out = {text_at, *own.values(), *map(table.names.index, table.schema.objects)}
    others = [at for at in range(len(table.names)) if at not in left_out]
    spellings = {label_key(name): name for name in classes}
    posts, empty = [], 0
    for number, cells in _rows(table, text_at, limits):
        if not (text := cells[text_at]).strip():
            empty += 1
            continue
        kept = {name: cells[at].strip() for name, at in own.items()}
        row = int(kept["row"]) if _is_row(kept.get("row", "")) else number
        label = _moderators_label(kept) if is_download else None
        posts.append(
            Post(
                # A spreadsheet may change a post's line breaks.
                id=hashlib.blake2b(ascii((row, text.split())).encode(), digest_size=9).hexdigest(),
                row=row,
                text=text,
                direction=direction(text),
                label=label and spellings.get(label_key(label), label),
                cells=[cells[at] for at in others],
            )
        )
    columns = [table.names[at] for at in others]
    return Upload(
        posts=posts, empty_rows=empty, columns=columns, text_column=table.names[text_at], is_download=is_download
    )


def _rows(table: Table, text_at: int, limits: Limits) -> Iterator[tuple[int, list[str]]]:
    characters = size = 0
    for count, (number, row) in enumerate(table.sheet_rows(text_at), 1):
        cells = list(map(cell_text, row))
        characters, size = characters + len(cells[text_at]), size + sum(map(len, cells)) + len(cells)
        check_post_length(len(cells[text_at]))
        limits.check("file_rows", count)
        limits.check("file_characters", characters)
        # A compressed file may hold far more than its size.
        limits.check("file_bytes", size)
        yield number, cells


def _moderators_label(row: dict[str, str]) -> str | None:
    """A label that differs from the model's was changed in a spreadsheet, whatever `labelled_by` says."""
    is_changed = label_key(row["label"]) != label_key(row.get("model_label") or row["label"])
    return (row["label"] or None) if is_changed or row["labelled_by"].casefold() != "model" else None


def as_csv(_: Classifier, asked: LabelledPosts) -> bytes:
    own = _OWN_COLUMNS if any(post.model_label is not None for post in asked.posts) else _OWN_COLUMNS[:-1]
    names = distinct_names([*own, *set_apart(asked.columns, _OWN_COLUMNS)])
    rows = [[*(getattr(post, name) for name in own), *post.cells] for post in asked.posts]
    layout = Layout(".csv", names, [name == "text" for name in names], marked=True)
    return layout.block(columns_of(rows, len(names)), asked.header)
