"""Second thoughts on Latin letters that were read as Arabic: names, and the Maghreb's 9."""

import re

import numpy as np

from ghirbal.text.packed import Packed, decode
from ghirbal.text.restoration.certainty import spells
from ghirbal.text.restoration.changes import Change, Changes
from ghirbal.text.restoration.rude import is_rude, rude_words_with_qaf
from ghirbal.text.steps import Mask
from ghirbal.text.telltales import is_arabizi

_WORD = re.compile(r"[A-Za-z0-9]+")
# How many characters on each side of a word are its surroundings.
_AROUND = 24
# A shorter word, such as Kos or tez, is too often a name or a foreign word.
_SHORTEST_ALONE = 4


def from_latin(texts: Packed, changes: Changes) -> Mask:
    """The changes that read a stretch with Latin letters or digits at both ends as Arabic."""
    (starts, ends, _), (letters, offsets) = changes.places.T, changes.words
    arabic = (np.diff(offsets) > 0) & (np.append(letters, 0)[offsets[:-1]] >= ord("ء"))
    latin: Mask = arabic & (texts.characters[starts] < 0x250) & (texts.characters[ends - 1] < 0x250)
    return latin


def reconsidered(texts: Packed, changes: Changes) -> Changes:
    """A capital marks a name, unless the word is rude or stands among Arabizi: phones type capitals by themselves."""
    removed, added, (starts, ends, _) = [], [], changes.places.T
    found = list(changes.each(texts, from_latin(texts, changes)))
    posts = texts.offsets.searchsorted(starts, "right")
    lower_case = {row for row, written, _ in found if written.islower()}
    for row, written, word in found:
        start, end, lower = int(starts[row]), int(ends[row]), written.lower()
        if "9" in written and not is_rude(word):
            rude = next((rude for rude in rude_words_with_qaf(word) if spells(lower, rude)), None)
        else:
            rude = None
        if written.islower() and not rude and len(written) >= _SHORTEST_ALONE:
            continue
        around = slice(
            max(start - _AROUND, texts.offsets[posts[row] - 1]), min(end + _AROUND, texts.offsets[posts[row]])
        )
        among_arabizi = any(map(is_arabizi, _WORD.findall(decode(texts.characters[around]).lower())))
        leads_on = row + 1 in lower_case and starts[row + 1] == end + 1 and posts[row + 1] == posts[row]
        plainly_rude = len(written) >= _SHORTEST_ALONE and is_rude(word) and spells(lower, word)
        removed.append(row)
        if written == lower or among_arabizi or leads_on or plainly_rude:
            # In the Gulf, 97ab is friends.
            either = rude is not None and rude.replace("ق", "ص") == word
            doubtful = either or (len(written) < _SHORTEST_ALONE and not among_arabizi)
            added.append(Change(start, end, rude or word, False if doubtful else None))
    return changes.amended(removed, added)
