"""Showing what the network takes disguised words for."""

from ghirbal.disguises.edits import Edit, apply_edits
from ghirbal.estimators.chars.features import AS_ENTRY
from ghirbal.estimators.chars.reader import Reader
from ghirbal.estimators.chars.weights import Weights
from ghirbal.text import Profile
from ghirbal.text.matching.search import DISGUISED
from ghirbal.text.matching.words import cut
from ghirbal.text.packed import pack

# The guess that the network trusts most is shown if it counts at all, and any other that it trusts well.
_LEAST_TRUSTED, _TRUSTED = 0.05, 0.6


def with_guesses(text: str, profile: Profile, reader: Reader, weights: Weights) -> str:
    """The post with the entries that the network guessed in the place of their disguises."""
    aligned = profile.align(text)
    words = cut(pack([aligned.text]))
    evidence = reader.lists.evidence(words)
    (_, doubted, shares), edits = weights.read(reader.bags(words, evidence, True)), list[Edit]()
    for trust, word in sorted(zip(shares[:, AS_ENTRY].tolist(), doubted.tolist(), strict=True), reverse=True):
        if trust <= (_TRUSTED if edits else _LEAST_TRUSTED):
            break
        match = evidence.matches[word, DISGUISED]
        start, end = aligned.source_of(words.spans[word, 0], words.spans[match["last"], 1])
        edit = Edit(start, end, reader.lists.entries[match["entry"]])
        if not any(map(edit.overlaps, edits)):
            edits.append(edit)
    return apply_edits(text, edits)
