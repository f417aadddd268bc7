"""Keeping what only a post or two said out of a saved model's vocabulary."""

from collections import defaultdict
from collections.abc import Iterable

import regex

# A word or an n-gram must occur in this many different posts to be kept.
FEWEST_POSTS = 3

# Six digits or more, however they are grouped; an e-mail address; a link past its scheme; a handle.
_IDENTIFYING = regex.compile(
    r"\d(?:[ ()./_-]{0,2}\d){5,}|[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+|(?<=://|\bwww\.)\S+|(?<=@)(?!USER\b)\w+"
)


def by_source(texts: Iterable[str], sources: Iterable[int]) -> list[list[str]]:
    """The wordings of each post together, without long numbers and addresses: what a vocabulary may be counted on."""
    wordings: defaultdict[int, list[str]] = defaultdict(list)
    for text, source in zip(texts, sources, strict=True):
        wordings[source].append(_IDENTIFYING.sub(" ", text))
    return list(wordings.values())
