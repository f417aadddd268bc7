"""Ways to propose one-character edits to a word. None of them sees a model."""

import string
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from itertools import pairwise

from ghirbal.text import script

Proposal = tuple[int, int, str]
Proposer = Callable[[str], Iterable[Proposal]]
Table = Mapping[str, Iterable[str]]

# No real word is longer, and the cap keeps a post of one endless word cheap.
LONGEST_WORD = 40
_ARABIC = frozenset(script.ARABIC_LETTERS).union(script.DIALECT_LETTERS)
# Letters that do not join the next one.
_UNJOINED = frozenset("ءآأؤإاةدذرزوى")
# A shorter word cannot be read once a letter is lost or wrong.
_SHORTEST_SLIPPED = 3


def letter_places(word: str) -> list[int]:
    return [at for at, letter in enumerate(word[:LONGEST_WORD]) if letter.isalpha() and letter != script.TATWEEL]


def is_arabic(text: str) -> bool:
    return not _ARABIC.isdisjoint(text)


def merged(*tables: Table) -> dict[str, str]:
    letters = dict.fromkeys(letter for table in tables for letter in table)
    return {letter: "".join(other for table in tables for other in table.get(letter, "")) for letter in letters}


def replacing(inside: Table, final: Table | None = None) -> Proposer:
    """Swap a letter for those in a table. `final` takes the table's place at a word's end."""

    def propose(word: str) -> Iterator[Proposal]:
        places = letter_places(word)
        for at in places:
            table = final if final is not None and at == places[-1] else inside
            for other in table.get(word[at], ""):
                yield at, at + 1, other

    return propose


def inserting(marks: Iterable[str]) -> Proposer:
    """Put a mark between two letters."""
    return lambda word: [(at, at, mark) for at in letter_places(word)[1:] for mark in marks]


def diacritics(word: str) -> list[Proposal]:
    bare = [at + 1 for at in letter_places(word) if word[at] in _ARABIC and _is_bare(word, at)]
    return [(at, at, mark) for at in bare for mark in script.DIACRITICS]


def _is_bare(word: str, at: int) -> bool:
    return at + 1 == len(word) or not unicodedata.combining(word[at + 1])


def tatweel(word: str) -> list[Proposal]:
    pairs = pairwise(letter_places(word))
    return [(after, after, script.TATWEEL) for at, after in pairs if word[at] in _ARABIC and word[at] not in _UNJOINED]


def elongation(word: str) -> list[Proposal]:
    return [(at + 1, at + 1, word[at]) for at in letter_places(word) if word[at] != word[at + 1 : at + 2]]


@cache
def _presentation_forms() -> dict[tuple[str, str], str]:
    forms = {}
    for form in map(chr, range(0xFE80, 0xFEF5)):
        position, letter = unicodedata.decomposition(form).split()
        forms[chr(int(letter, 16)), position.strip("<>")] = form
    return forms


def presentation(word: str) -> Iterator[Proposal]:
    """The code point of the very shape that the letter has in this word."""
    places = letter_places(word)
    joins = [False, *(word[at] not in _UNJOINED and word[after] != "ء" for at, after in pairwise(places)), False]
    for at, (before, after) in zip(places, pairwise(joins), strict=False):
        position = (("isolated", "initial"), ("final", "medial"))[before][after]
        if form := _presentation_forms().get((word[at], position)):
            yield at, at + 1, form


def keyboard(word: str) -> Iterable[Proposal]:
    return replacing(script.NEIGHBOURING_KEYS)(word) if len(letter_places(word)) >= _SHORTEST_SLIPPED else ()


def drop(word: str) -> list[Proposal]:
    """Any letter but the first, which readers lean on."""
    places = letter_places(word)
    return [(at, at + 1, "") for at in places[1:]] if len(places) > _SHORTEST_SLIPPED else []


def swap(word: str) -> list[Proposal]:
    places = letter_places(word)
    pairs = pairwise(places[1:] if len(places) > _SHORTEST_SLIPPED else ())
    return [(at, at + 2, word[after] + word[at]) for at, after in pairs if after == at + 1 and word[at] != word[after]]


def arbitrary(word: str) -> Iterator[Proposal]:
    """Delete any letter, or put any letter of the word's alphabet before it or in its place."""
    alphabet = script.ARABIC_LETTERS if is_arabic(word) else string.ascii_lowercase
    places = letter_places(word)
    for at in places:
        if len(places) > 1:
            yield at, at + 1, ""
        for letter in alphabet:
            yield at, at, letter
            if letter != word[at]:
                yield at, at + 1, letter
