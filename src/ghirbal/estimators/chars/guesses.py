"""Showing what the network takes disguised words for."""

from collections.abc import Sequence

from ghirbal.disguises.edits import Edit, apply_edits
from ghirbal.estimators.chars.features import AS_ENTRY
from ghirbal.estimators.chars.reader import Reader
from ghirbal.estimators.chars.weights import Weights
from ghirbal.text import Profile
from ghirbal.text.matching.search import DISGUISED
from ghirbal.text.matching.words import cut
from ghirbal.text.packed import pack

# In each post, the guess that the network trusts most is shown if it counts at all, and any other that it trusts well.
_LEAST_TRUSTED, _TRUSTED = 0.1, 0.6


def with_guesses(texts: Sequence[str], profile: Profile, reader: Reader, weights: Weights) -> list[str]:
    """The posts with the entries that the network guessed in the place of their disguises."""
    aligned, edits = list(map(profile.align, texts)), [list[Edit]() for _ in texts]
    words = cut(prepared := pack([one.text for one in aligned]))
    evidence = reader.lists.evidence(words)
    _, doubted, shares = weights.read(reader.bags(words, evidence, True))
    for trust, word in sorted(zip(shares[:, AS_ENTRY].tolist(), doubted.tolist(), strict=True), reverse=True):
        post, match = int(words.posts.searchsorted(word, "right")) - 1, evidence.matches[word, DISGUISED]
        if trust > (_TRUSTED if edits[post] else _LEAST_TRUSTED):
            start, end = words.spans[[word, match["last"]], [0, 1]] - prepared.offsets[post]
            edit = Edit(*aligned[post].source_of(start, end), reader.lists.entries[match["entry"]])
            edits[post] += [] if any(map(edit.overlaps, edits[post])) else [edit]
    return list(map(apply_edits, texts, edits, strict=True))
