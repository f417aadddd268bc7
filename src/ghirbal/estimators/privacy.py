"""Keeping what only a post or two said out of a saved model's vocabulary."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import regex

from ghirbal.text import Profile

# A word or an n-gram must occur in this many different posts to be kept.
FEWEST_POSTS = 3

# Six digits or more, however they are grouped, and e-mail addresses.
_NUMBERS_AND_ADDRESSES = regex.compile(r"\d(?:[ ()./_-]{0,2}\d){5,}|[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")
# Where a profile has left them: a link past its scheme, and a handle.
_LINKS_AND_HANDLES = regex.compile(r"(?<=://|\bwww\.)\S+|(?<=@)(?!USER\b)\w+")


def countable(written: Sequence[str], prepared: Sequence[str], profile: Profile) -> list[str]:
    """The prepared texts without long numbers and addresses. These go first, as restoration may respell them."""
    texts, rows = list(prepared), [row for row, text in enumerate(written) if _NUMBERS_AND_ADDRESSES.search(text)]
    for row, text in zip(rows, profile([_NUMBERS_AND_ADDRESSES.sub(" ", written[row]) for row in rows]), strict=True):
        texts[row] = text
    return texts


def by_source(texts: Iterable[str], sources: Iterable[int]) -> list[list[str]]:
    """The wordings of each post together, without numbers, addresses, links and handles."""
    wordings: defaultdict[int, list[str]] = defaultdict(list)
    for text, source in zip(texts, sources, strict=True):
        wordings[source].append(_LINKS_AND_HANDLES.sub(" ", _NUMBERS_AND_ADDRESSES.sub(" ", text)))
    return list(wordings.values())
