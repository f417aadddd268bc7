"""RADAR#'s filters for training posts. Nothing that scores posts uses them."""

from collections.abc import Callable, Sequence

import regex

from ghirbal.data.datasets.dataset import Dataset
from ghirbal.data.datasets.reading import DataSource, read
from ghirbal.errors import InputError
from ghirbal.progress import log
from ghirbal.registry import choose
from ghirbal.text import normalize, tokenize
from ghirbal.text.normalizer import LINK, MENTION

FEWEST_WORDS = 7

_HASHTAG = regex.compile(r"#\w+")
_ARABIC = regex.compile(r"\p{Arabic}")


def _words(text: str) -> list[str]:
    return [token.text for token in tokenize(text) if token.kind == "word" and token.text != LINK]


def _not_arabic(data: Dataset) -> list[bool]:
    """Fewer than half of the words are in Arabic script."""
    posts = ([word for word in _words(text) if not word.isdigit()] for text in data.texts)
    return [2 * sum(bool(_ARABIC.match(word)) for word in words) < max(len(words), 1) for words in posts]


def _duplicate(data: Dataset) -> list[bool]:
    """An earlier post has the same label and, but for links and mentions, the same normalised text."""
    keys = (" ".join(word for word in text.split() if word not in (LINK, MENTION)) for text in normalize(data.texts))
    first: dict[tuple[str, str], int] = {}
    return [first.setdefault(key, row) != row for row, key in enumerate(zip(keys, data.labels, strict=True))]


def _short(data: Dataset) -> list[bool]:
    """As in the paper, hashtags and mentions are not counted."""
    return [len(_words(_HASHTAG.sub(" ", text))) < FEWEST_WORDS for text in data.texts]


FILTERS: dict[str, Callable[[Dataset], list[bool]]] = {
    "not-arabic": _not_arabic,
    "duplicate": _duplicate,
    "short": _short,
}


def drop_posts(data: DataSource, filters: Sequence[str]) -> Dataset:
    """The posts that none of the named filters drops."""
    kept = data = read(data)
    for name, drops in {name: choose("filter", name, FILTERS) for name in filters}.items():
        rows = [row for row, dropped in enumerate(drops(kept)) if not dropped]
        log.info(f"Training posts dropped as {name}: {len(kept) - len(rows):,}")
        kept = kept.take(rows)
    if lost := sorted(set(data.labels) - set(kept.labels)):
        raise InputError(f"The filters ({', '.join(filters)}) leave no post of the class {lost[0]!r}. Use fewer.")
    return kept
