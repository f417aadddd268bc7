"""Showing what the network takes disguised words for."""

import numpy as np

from ghirbal.disguises.edits import Edit, apply_edits
from ghirbal.estimators.chars.reader import Reader
from ghirbal.estimators.chars.weights import Weights
from ghirbal.text import Profile
from ghirbal.text.matching.search import DISGUISED
from ghirbal.text.matching.words import cut
from ghirbal.text.packed import pack

# The guess that the network trusts most is shown, and any other that it trusts this much.
_TRUSTED = 0.6


def with_guesses(text: str, profile: Profile, reader: Reader, weights: Weights) -> str:
    """The post with the entries that the network guessed in the place of their disguises."""
    aligned = profile.align(text)
    words = cut(pack([aligned.text]))
    evidence = reader.lists.evidence(words)
    trust, edits = weights.trust(reader.bags(words, evidence, True)), list[Edit]()
    for word in np.argsort(-trust, kind="stable").tolist():
        if trust[word] <= (_TRUSTED if edits else 0):
            break
        match = evidence.matches[word, DISGUISED]
        start, end = aligned.source_of(words.spans[word, 0], words.spans[match["last"], 1])
        edit = Edit(start, end, reader.lists.entries[match["entry"]])
        if not any(map(edit.overlaps, edits)):
            edits.append(edit)
    return apply_edits(text, edits)
