"""What each disguise costs: minus the log of how often a writer puts that sign for that letter."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ghirbal.text import script
from ghirbal.text.restoration.alphabet import ARABIC, LATIN, LETTER_COUNT, SIGN, SIGNS, Signs, digraphs
from ghirbal.text.restoration.prices import IMPOSSIBLE, NAT
from ghirbal.text.restoration.trie import Costs

# How a fragment of text is written. Each way has its own costs.
PLAIN, DOTLESS, ARABIZI, ENGLISH = range(4)
# The column for a sign that stands for no letter.
NO_LETTER = LETTER_COUNT

# In nats.
_REPEAT, _SHAPE, _SOUND, _SPELLING, _SWAP, _SLIP, _STRAY = 3.0, 5.0, 5.5, 7.0, 7.5, 8.5, 9.5

# A sign, the letter that it stands for ("" for none) and the cost.
Rule = tuple[str, str, float]


class Channel(NamedTuple):
    """The first three arrays are indexed by the way of writing, then by the sign seen."""

    costs: Costs
    # A mask of the letters that have a cost.
    letters: NDArray[np.uint64]
    # The least that the sign can cost, to bound the search.
    least: Costs
    digraphs: Signs

    @classmethod
    def of(cls, costs: Costs) -> Channel:
        possible = np.packbits(costs[..., :LETTER_COUNT] < IMPOSSIBLE, axis=2, bitorder="little")
        return cls(costs, np.ascontiguousarray(possible.view(np.uint64)[..., 0]), costs.min(axis=2), digraphs())


def _written_as(table: Mapping[str, Iterable[str]], cost: float) -> Iterator[Rule]:
    for letter, written in table.items():
        for sign in written:
            yield script.FOLDS.get(sign, sign), script.FOLDS.get(letter, letter), cost


def _any_script(letters: str) -> Iterator[Rule]:
    yield "repeated", "", _REPEAT
    for letter in letters:
        yield from ((letter, letter, 0), (f"~{letter}", letter, 1))
        yield from ((sign, letter, 5) for sign in ("symbol", "foreign", "@", "$"))
        yield from ((digit, letter, 7) for digit in "0123456789")
    yield from ((sign, "", 7) for sign in (*"ٮڡٯ0123456789", "foreign"))


def _slips(letters: str, extra: float) -> Iterator[Rule]:
    keys = {key: around for key, around in script.NEIGHBOURING_KEYS.items() if script.FOLDS.get(key, key) in letters}
    yield from _written_as(keys, _SLIP + extra)
    yield "swapped", "", _SWAP + extra
    for letter in letters:
        yield from (("nothing", letter, _SLIP + extra), (letter, "", _STRAY + extra))


def _plain() -> Iterator[Rule]:
    yield from _any_script(ARABIC)
    yield from _slips(ARABIC, 0)
    for table in (script.SHAPE_SWAPS_INSIDE, script.SHAPE_SWAPS_FINAL):
        yield from _written_as(table, _SHAPE)
        yield from ((f"~{sign}", letter, 2) for sign, letter, _ in _written_as(table, 0))
    for table in (script.SAME_SOUND, script.SAME_SOUND_FINAL):
        yield from _written_as(table, _SOUND)
    yield from ((sign, letter, 3) for sign, letters in script.DIALECT_LETTERS.items() for letter in letters)
    for table in (script.HAMZA_MISSPELLINGS, script.ENDING_MISSPELLINGS):
        yield from _written_as(table, _SPELLING)
    yield from ((sign, "", _SLIP) for sign in "اويء")
    for table in (script.DOTLESS, script.DOTLESS_FINAL):
        yield from (rule for rule in _written_as(table, 0.5) if rule[0] in "ٮڡٯ")
    yield from _written_as(script.DIGIT_LETTERS, 1)
    yield from _written_as(script.ARABIZI, 2)
    yield from ((letter, "", 5) for letter in LATIN)


def _dotless() -> Iterator[Rule]:
    yield from (rule for rule in _plain() if rule[2] < _SHAPE and rule[1])
    yield "repeated", "", _SLIP
    yield from _written_as(script.DOTLESS, 0.125)
    # Some writers use ى and ں for every tooth.
    yield from _written_as(dict.fromkeys("بتثن", "ين") | {"ي": "ن", "ف": "ٯ"}, 4)


def _arabizi() -> Iterator[Rule]:
    yield "repeated", "", 0.5
    for letter, spellings in script.ARABIZI.items():
        for rank, spelling in enumerate(spellings):
            yield (
                spelling,
                letter,
                0.125
                if rank == 0 or spelling[0].isdigit()
                else 0.5 + rank * (0.125 if letter in "اويه" and (letter, spelling) != ("ي", "a") else 0.5),
            )
    yield from ((vowel, "", 0.875) for vowel in script.ARABIZI_VOWELS)
    yield from (("nothing", letter, 2.5 if letter == "ا" else 4) for letter in "الءعهي")
    yield from _written_as(script.DIGIT_LETTERS, 2)


def _english(slips: bool) -> Iterator[Rule]:
    yield from _any_script(LATIN)
    yield from _written_as(script.LEET, 2)
    if slips:
        yield from _slips(LATIN, -1)


@cache
def disguise_costs(arabic: bool) -> Costs:
    """A lexicon that knows little English cannot tell a slip from a new word; one that does has no use for Arabizi."""
    ways = (_plain(), _dotless(), _arabizi() if arabic else (), _english(slips=not arabic))
    costs = np.full((len(ways), len(SIGNS), NO_LETTER + 1), IMPOSSIBLE, np.uint8)
    for way, rules in enumerate(ways):
        for sign, letter, cost in rules:
            if sign in SIGN:
                place = way, SIGN[sign], SIGN.get(letter, NO_LETTER)
                costs[place] = min(costs[place], round(cost * NAT))
    return costs
