"""Disguises that restoration and adversarial training must never read, so that audits can measure the unforeseen."""

from collections.abc import Iterator

from ghirbal.disguises.spelling import LONGEST_WORD, Proposal, letter_places

# Letters that resemble each other without sharing a dotless shape, a sound or a corner of the keyboard.
SIMILAR_LETTERS = {
    "ل": "ك", "ك": "ل", "د": "ر", "ر": "دو", "و": "ر", "ف": "خ", "غ": "خ", "ع": "حء", "ح": "ع", "خ": "غ", "م": "ه",
    "ه": "م", "ص": "ط", "ط": "ص", "ن": "ذ", "ذ": "ن", "ز": "ن",
    "a": "o", "b": "d", "c": "e", "d": "b", "e": "c", "g": "q", "h": "b", "i": "l", "l": "i", "n": "r", "o": "c",
    "q": "g", "t": "f", "u": "v", "v": "u",
}  # fmt: skip

# Sounds of a lisp, a child or a foreign accent, which no dialect table lists.
NEAR_SOUNDS = {
    "ح": "ه", "ه": "ح", "ع": "ا", "خ": "ك", "غ": "رك", "ر": "لغ", "ل": "ن", "ن": "ل", "م": "ب", "ب": "مف", "ش": "ج",
    "ج": "شز", "ط": "د", "د": "ت", "ت": "د", "ز": "س", "س": "ز",
    "c": "k", "k": "c", "s": "c", "z": "s", "i": "y", "y": "i", "v": "w", "d": "t", "t": "d", "p": "b",
}  # fmt: skip


def scrambled(word: str) -> Iterator[Proposal]:
    """The letters backwards, with the inner ones backwards, and with the first one moved to the end."""
    letters = "".join(word[at] for at in letter_places(word))
    if len(letters) >= 3 and len(word) <= LONGEST_WORD:
        for other in (letters[::-1], letters[0] + letters[-2:0:-1] + letters[-1], letters[1:] + letters[0]):
            if other != letters:
                yield 0, len(word), other
