"""The spellings of a list's entries, indexed so that all of one length are compared with a word at once."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ghirbal.text import script
from ghirbal.text.hashing import Hashes, Vocabulary
from ghirbal.text.matching.words import Bytes, cut, text_keys
from ghirbal.text.normalizer import Normalize
from ghirbal.text.packed import Offsets, pack
from ghirbal.text.restoration.alphabet import LATIN, LETTER_COUNT, SIGN, SIGNS, signs
from ghirbal.text.restoration.channel import ENGLISH, PLAIN, disguise_costs
from ghirbal.text.restoration.prices import NAT

# Longer entries are found only as they are written.
LONGEST_FORM = 14
# A sign that costs more than this for a letter is a slip, and a word stays readable through one slip.
READABLE = 7 * NAT
ANY_SLIP = 10 * NAT
_OTHER_VOWEL = 4 * NAT


def letter_costs() -> Bytes:
    """What it costs to read one sign as another."""
    channel = disguise_costs(True)[[PLAIN, ENGLISH], :, :LETTER_COUNT].min(axis=0)
    costs = np.full((len(SIGNS), len(SIGNS)), ANY_SLIP, np.uint8)
    costs[:, :LETTER_COUNT] = np.minimum(channel, ANY_SLIP)
    # Arabizi has no fixed spelling: any vowel passes for another, and a letter has several signs.
    for spellings in (script.ARABIZI_VOWELS + "y", *script.ARABIZI.values()):
        alike = [SIGN[one] for one in spellings if len(one) == 1 and (one in LATIN or one.isdigit())]
        costs[np.ix_(alike, alike)] = np.minimum(costs[np.ix_(alike, alike)], _OTHER_VOWEL)
    costs[SIGN["ٯ"], SIGN["ف"]] = costs[SIGN["ٯ"], SIGN["ق"]] + NAT
    named = np.arange(SIGN["space"])
    costs[named, named] = 0
    return costs


class Forms(NamedTuple):
    """Sorted by length. Those of `n` letters start at row `firsts[n]`, which is a multiple of 64."""

    entries: NDArray[np.int32]
    letters: Bytes
    firsts: Offsets
    # For each place and sign, a bit for each form whose letter there the sign can readably stand for.
    fitting: Hashes
    costs: Bytes
    # The forms as they are written, and the entry of each.
    written: Hashes
    written_entries: NDArray[np.int32]

    @classmethod
    def of(cls, entries: Sequence[str], costs: Bytes) -> Self:
        plain = Normalize(emoji_joiners=False).apply(pack(entries)).texts()
        spelled = [*enumerate(plain), *((at, form) for at, entry in enumerate(plain) for form in _bound_forms(entry))]
        owners, texts = np.array([at for at, _ in spelled], np.int32), [form for _, form in spelled]
        keys, first = np.unique(text_keys(cut(pack(texts))), return_index=True)
        words = cut(pack(["".join(letter for letter, _ in groupby(text)) for text in texts]))
        starts = words.bounds[words.posts]
        lengths = np.diff(starts)
        sizes = -(-np.bincount(lengths, minlength=LONGEST_FORM + 1)[: LONGEST_FORM + 1] // 64) * 64
        firsts = np.append(0, sizes.cumsum())
        rows, letters = np.full(firsts[-1], -1, np.int32), np.full((firsts[-1], LONGEST_FORM), SIGN["space"], np.uint8)
        for length in range(LONGEST_FORM + 1):
            forms = np.flatnonzero(lengths == length)
            place = slice(firsts[length], firsts[length] + len(forms))
            rows[place] = owners[forms]
            letters[place, :length] = signs()[words.letters[starts[forms, None] + np.arange(length)]]
        fits = [np.packbits((costs <= READABLE).take(place, axis=1), axis=1, bitorder="little") for place in letters.T]
        fitting = np.ascontiguousarray(fits).view(np.uint64)
        return cls(
            rows,
            letters,
            firsts,
            fitting,
            costs,
            Vocabulary.of(keys).slots,
            np.append(-1, owners[first]).astype(np.int32),
        )


def _bound_forms(entry: str) -> list[str]:
    """A final ة is written ت before a pronoun, and gives way to the plural's ات."""
    return [entry[:-1] + "ت", entry[:-1] + "ات"] if len(entry) > 3 and entry.endswith("ه") and " " not in entry else []
